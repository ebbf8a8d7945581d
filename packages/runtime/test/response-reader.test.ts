import { once } from 'node:events';
import { get } from 'node:http';
import { PassThrough, Duplex } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeUtf8 } from '../src/cluster/http/bytes.js';
import { ResponseReader } from '../src/cluster/http/response-reader.js';

function read(pieces: string[], { closed = false } = {}) {
  const seen: any = { content: '' };
  const reader = new ResponseReader({
    onHead: (code, retryAfter) => Object.assign(seen, { code, retryAfter }),
    onContent: (content) => (seen.content += content),
  });
  for (const piece of pieces) reader.read(piece);
  if (closed) reader.readEnd();
  const { code, retryAfter, content } = seen;
  return { code, retryAfter, text: decodeUtf8(content), complete: reader.isComplete, reusable: reader.reusable };
}

async function readWithNode(bytes: string) {
  const readable = new PassThrough().end(bytes, 'latin1');
  const socket = Duplex.from({ readable, writable: new PassThrough().resume() });
  const request = get({ createConnection: () => socket, headers: { connection: 'keep-alive' } });
  const [response] = await once(request, 'response');
  const text = Buffer.concat(await response.toArray()).toString();
  return { code: response.statusCode, retryAfter: response.headers['retry-after'], text };
}

const cut = (bytes: string, places: number[]) =>
  [0, ...places.map((place) => place % (bytes.length + 1)).sort((a, b) => a - b)].map((from, index, all) =>
    bytes.slice(from, all[index + 1]),
  );
const places = fc.array(fc.nat(), { maxLength: 30 });
const framing = fc.constantFrom('\r\n', '\r\n\r\n', '0\r\n\r\n', 'HTTP/1.1 200 OK\r\n');

const responses = fc
  .record({
    interim: fc.constantFrom('', 'HTTP/1.1 100 Continue\r\n\r\n', 'HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n'),
    status: fc.constantFrom('200 OK', '201 Created', '404 Not Found', '429 ', '503 Try again'),
    fields: fc.shuffledSubarray(['Retry-After:  7 ', 'X-Content-Length: 1', 'Warning: 299 - "content-length: 2"']),
    spelling: fc.constantFrom<(name: string) => string>(String, (name) => name.toUpperCase()),
    length: fc.constantFrom('stated', 'chunked', 'until close'),
    body: fc.array(fc.oneof(fc.string({ unit: 'binary' }), framing)).map((parts) => Buffer.from(parts.join(''))),
    chunks: places,
    extension: fc.constantFrom('', ';a=b'),
    trailer: fc.constantFrom('', 'Digest: x\r\n'),
  })
  .map(({ interim, status, fields, spelling, length, body, chunks, extension, trailer }) => {
    const head = (...more) => interim + [`HTTP/1.1 ${status}`, ...fields, ...more.map(spelling), '', ''].join('\r\n');
    const content = body.toString('latin1');
    const chunked = cut(content, chunks)
      .filter(Boolean)
      .map((chunk) => `${spelling(chunk.length.toString(16))}${extension}\r\n${chunk}\r\n`);
    const bytes = {
      stated: head(`content-length: ${body.length}`) + content,
      chunked: `${head('transfer-encoding: chunked')}${chunked.join('')}0\r\n${trailer}\r\n`,
      'until close': head() + content,
    }[length];
    return { bytes, delimited: length !== 'until close' };
  });

describe('a response', () => {
  it('reads as node:http reads it, wherever the network cuts it', async () => {
    const agrees = fc.asyncProperty(responses, places, async ({ bytes, delimited }, cuts) => {
      const expected = { ...(await readWithNode(bytes)), complete: true, reusable: delimited };
      expect(read(cut(bytes, cuts), { closed: !delimited })).toEqual(expected);
      expect(read([...bytes], { closed: !delimited })).toEqual(expected);
    });
    await fc.assert(agrees, { seed: 9112, numRuns: 300 });
  });

  it('is never complete when its end is missing', () => {
    const delimited = responses.filter((response) => response.delimited);
    const staysOpen = fc.property(delimited, fc.nat(), ({ bytes }, length) => {
      expect(read([bytes.slice(0, length % bytes.length)], { closed: true }).complete).toBe(false);
      expect(read([bytes.slice(0, -1)], { closed: true }).complete).toBe(false);
    });
    fc.assert(staysOpen, { seed: 9112, numRuns: 300 });
  });

  it.each(['204 No Content', '304 Not Modified\r\nContent-Length: 5'])('%j has no body', (status) => {
    expect(read([`HTTP/1.1 ${status}\r\n\r\n`])).toMatchObject({ text: '', complete: true, reusable: true });
  });

  it.each([
    ['asks for that', 'HTTP/1.1 200 OK\r\nConnection: Upgrade, Close\r\nContent-Length: 2\r\n\r\n{}'],
    ['is HTTP/1.0', 'HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\n{}'],
    ['is followed by more', 'HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}HTTP/1.1'],
  ])('ends its connection if it %s', (_why, bytes) => {
    expect(read([bytes])).toMatchObject({ text: '{}', complete: true, reusable: false });
  });

  const ok = 'HTTP/1.1 200 OK\r\n';
  const chunked = `${ok}Transfer-Encoding: chunked\r\n\r\n`;
  it.each([
    ['it has no status line', 'SSH-2.0-sesame\r\n\r\n'],
    ['it has no status line', 'HTTP/1.1 2000 sesame\r\n\r\n'],
    ['its length is no number', `${ok}Content-Length: -1\r\n\r\n`],
    ['its length is no number', `${ok}Content-Length: 1\r\nContent-Length: 2\r\n\r\n`],
    ['its encoding is unusable', `${ok}Transfer-Encoding: gzip, chunked\r\n\r\n`],
    ['its encoding is unusable', `${ok}Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n`],
    ['a chunk has no size', `${chunked}2sesame\r\n`],
    ['a chunk has no size', `${chunked}${'f'.repeat(20)}\r\n`],
    ['a chunk is longer than it says', `${chunked}1\r\nsesame\r\n`],
    ['its head is too long', ok + 'x'.repeat(70_000)],
    ['its chunk size is too long', chunked + '0'.repeat(70_000)],
  ])('is refused, unquoted, when %s (%#)', (why, bytes) => {
    expect(() => read(bytes.match(/.{1,1000}/gs)!)).toThrow(new RegExp(`^the answer is not valid HTTP/1.1: ${why}$`));
  });
});
