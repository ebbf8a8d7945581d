// The transport against a bare socket, which can misbehave in ways that an API server does not.
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { eventually } from '@telltale/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Transport, systemClock } from '../src/index.js';

const OK = 'HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}';
const chunk = (text) => `${Buffer.byteLength(text).toString(16)}\r\n${text}\r\n`;

async function serve(answer: (socket: Socket) => unknown = (socket) => socket.write(OK), { token = 't' } = {}) {
  const sockets: Socket[] = [];
  const received: string[] = [];
  const counted: unknown[] = [];
  const server = createServer((socket) => {
    sockets.push(socket.setNoDelay().on('error', () => undefined));
    socket.on('data', (bytes) => (received.push(bytes.toString()), answer(socket)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const time = { skipped: 0 };
  const clock = { ...systemClock, monotonic: () => systemClock.monotonic() + time.skipped };
  const access: any = { cluster: { server: `http://${host}/prefix/` }, user: { token } };
  const transport = new Transport(access, clock, (method, code) => counted.push([method, code]));
  onTestFinished(() => (transport.close(), void server.close()));
  const send = (request = {}) =>
    transport.send({ method: 'GET', path: '/a', signal: new AbortController().signal, ...request });
  const isClosed = (index) => eventually(() => expect(sockets[index].destroyed).toBe(true));
  return { send, transport, server, sockets, received, counted, host, time, isClosed };
}

describe('a request', () => {
  it('states its host, and its length in bytes', async () => {
    const { send, received, host } = await serve();
    await send({ method: 'PATCH', body: { a: 'é' } });
    expect(received.join('').split('\r\n')).toEqual([
      'PATCH /prefix/a HTTP/1.1',
      `host: ${host}`,
      'accept: application/json',
      'user-agent: telltale',
      'Authorization: Bearer t',
      'content-type: application/merge-patch+json',
      'content-length: 10',
      '',
      '{"a":"é"}',
    ]);
  });

  it('is not sent with a line break in its path or token', async () => {
    const plain = await serve();
    await expect(plain.send({ path: '/a\r\nb' })).rejects.toThrow(/the path is not escaped$/);
    const broken = await serve(undefined, { token: 'sesame\r\nsesame' });
    await expect(broken.send()).rejects.toThrow(/^[^:]+: the header Authorization has a control character$/);
    expect([...plain.sockets, ...broken.sockets]).toEqual([]);
  });

  it('is neither sent nor counted if the last check fails, on a new connection or a used one', async () => {
    const { send, received, counted, isClosed } = await serve();
    const beforeSend = () => {
      throw new Error('no Lease');
    };
    await expect(send({ beforeSend })).rejects.toThrow('no Lease');
    await send();
    await expect(send({ beforeSend })).rejects.toThrow('no Lease');
    await Promise.all([isClosed(0), isClosed(1)]);
    expect(received).toHaveLength(1);
    expect(counted).toEqual([['GET', 200]]);
  });

  it.each([
    ['closes without an answer', (socket) => socket.end(), 'ECONNRESET', undefined],
    ['resets the connection', (socket) => socket.resetAndDestroy(), 'ECONNRESET', undefined],
    ['closes in the middle of the body', (socket) => socket.end(OK.slice(0, -1)), 'ECONNRESET', 200],
    ['speaks something else', (socket) => socket.write('hello\r\n\r\n'), 'EPROTO', undefined],
  ])('fails, and counts once, if the server %s', async (_what, answer, code, status) => {
    const { send, counted } = await serve(answer);
    await expect(send()).rejects.toMatchObject({ code });
    expect(counted).toEqual([['GET', status]]);
  });

  it('takes an answer that ends with the connection', async () => {
    const { send } = await serve((socket) => socket.end('HTTP/1.0 502 Bad Gateway\r\n\r\nno upstream ✗'));
    expect(await send()).toMatchObject({ code: 502, body: 'no upstream ✗' });
  });

  it('fails when the transport is closed', async () => {
    const { send, transport } = await serve(() => transport.close());
    await expect(send()).rejects.toMatchObject({ code: 'ECONNRESET' });
  });
});

describe('a connection', () => {
  it('serves one request after another, and requests at one time get one each', async () => {
    const { send, sockets } = await serve();
    for (let round = 0; round < 3; round++) await Promise.all([send(), send()]);
    expect(sockets).toHaveLength(2);
  });

  it.each([
    ['the server has closed it', ({ sockets, isClosed }) => (sockets[0].end(), isClosed(0))],
    ['the server has spoken unasked', ({ sockets, isClosed }) => (sockets[0].write(OK), isClosed(0))],
    ['it has been idle for half a minute', ({ time }) => (time.skipped = 30_001)],
  ])('is not used again once %s', async (_what, spoil) => {
    const served = await serve();
    await served.send();
    await spoil(served);
    expect((await served.send()).code).toBe(200);
    expect(served.sockets).toHaveLength(2);
    await served.isClosed(0);
  });

  it('is given up a second before the server says that it will', async () => {
    const { send, sockets, time } = await serve((socket) =>
      socket.write(OK.replace('OK', 'OK\r\nKeep-Alive: timeout=20')),
    );
    await send();
    time.skipped += 19_000;
    await send();
    expect(sockets).toHaveLength(2);
  });

  it('is closed with a request that was given up, whose late answer so reaches no other', async () => {
    const abort = new AbortController();
    const { send, isClosed } = await serve(() => abort.abort(new Error('stopped')));
    await expect(send({ signal: abort.signal })).rejects.toThrow('stopped');
    await isClosed(0);
    await expect(send({ timeout: 200 })).rejects.toMatchObject({ code: 'ETIMEDOUT' });
    await isClosed(1);
  });
});

describe('a watch', () => {
  const head = 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n';

  it('gets whole lines, however chunks and reads cut them', async () => {
    const long = '€'.repeat(100_000);
    const { send } = await serve((socket) => socket.write(head + [`a\n\n${long}`, 'b\nc\n', ''].map(chunk).join('')));
    const lines: string[] = [];
    await send({ onLine: (line) => lines.push(line) });
    expect(lines).toEqual(['a', `${long}b`, 'c']);
  });

  it('gets no line after the one that it threw at', async () => {
    const { send, isClosed } = await serve((socket) => socket.write(head + ['a\nb\n', 'c\n'].map(chunk).join('')));
    const lines: string[] = [];
    const onLine = (line) => {
      lines.push(line);
      throw new Error('too old');
    };
    await expect(send({ onLine })).rejects.toThrow('too old');
    await isClosed(0);
    expect(lines).toEqual(['a']);
  });
});
