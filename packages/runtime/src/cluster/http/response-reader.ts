import type { Bytes } from './bytes.js';

export interface ResponseListener {
  onHead(code: number, retryAfter: string | undefined): void;
  /** The next piece of the body. */
  onContent(content: Bytes): void;
}

type Part = 'head' | 'body' | 'chunk size' | 'chunk' | 'chunk end' | 'trailer' | 'nothing';

/** For a head, a chunk's size or a trailer. Without a limit, a peer that is no HTTP server could fill the memory. */
const LONGEST_FRAMING = 64 * 1024;
const STATUS_LINE = /^HTTP\/1\.([01]) ([1-5]\d\d)(?:[ \r]|$)/;
const FIELDS_OF_INTEREST = /\r\n(connection|content-length|keep-alive|retry-after|transfer-encoding):([^\r]*)/gi;
const CHUNK_SIZE = /^[\da-f]{1,12}(?:[ \t]*;|$)/i;

/** Takes one HTTP/1.1 response apart (RFC 9112), as its bytes arrive. It throws where the framing is in doubt. */
export class ResponseReader {
  /** Once the response is complete: whether its connection can carry another. */
  reusable = false;
  /** How long the server says that it keeps an idle connection. */
  keepAliveSeconds = Infinity;
  private expected: Part = 'head';
  /** Bytes that are left of the body or the chunk. */
  private remaining = 0;
  /** Framing whose end has yet to arrive. */
  private unfinished: Bytes = '';

  constructor(private readonly listener: ResponseListener) {}

  get isComplete(): boolean {
    return this.expected === 'nothing';
  }

  read(received: Bytes): void {
    const bytes = this.unfinished + received;
    this.unfinished = '';
    let at = 0;
    while (at < bytes.length && this.expected !== 'nothing') {
      at = this.remaining > 0 ? this.readContent(bytes, at) : this.readFraming(bytes, at);
    }
    // Whatever follows the response would be taken for the next one.
    if (at < bytes.length) this.reusable = false;
  }

  /** The server has closed the connection in good order, which ends a body of no stated length. */
  readEnd(): void {
    if (this.remaining === Infinity) this.expected = 'nothing';
  }

  private readContent(bytes: Bytes, from: number): number {
    const content = bytes.slice(from, from + this.remaining);
    this.remaining -= content.length;
    if (this.remaining === 0) this.expected = this.expected === 'chunk' ? 'chunk end' : 'nothing';
    this.listener.onContent(content);
    return from + content.length;
  }

  private readFraming(bytes: Bytes, from: number): number {
    const terminator = this.expected === 'head' ? '\r\n\r\n' : '\r\n';
    const to = bytes.indexOf(terminator, from);
    const text = bytes.slice(from, to === -1 ? bytes.length : to);
    if (text.length > LONGEST_FRAMING) throw malformed(`its ${this.expected} is too long`);
    if (to === -1) {
      this.unfinished = text;
      return bytes.length;
    }
    if (this.expected === 'head') this.takeHead(text);
    else if (this.expected === 'chunk size') this.takeChunkSize(text);
    else if (this.expected === 'chunk end') this.takeChunkEnd(text);
    else if (text === '') this.expected = 'nothing';
    return to + terminator.length;
  }

  private takeHead(head: string): void {
    const [, minorVersion, status] = STATUS_LINE.exec(head) ?? [];
    if (status === undefined) throw malformed('it has no status line');
    const code = Number(status);
    // An interim response, which the real one follows.
    if (code < 200) return;
    const fields = fieldsOf(head);
    this.reusable = minorVersion === '1' && !/\bclose\b/i.test(fields.get('connection') ?? '');
    this.keepAliveSeconds = Number(/\btimeout=(\d+)/.exec(fields.get('keep-alive') ?? '')?.[1] ?? Infinity);
    if (code === 204 || code === 304) this.expected = 'nothing';
    else this.expectBody(fields.get('transfer-encoding'), fields.get('content-length'));
    this.listener.onHead(code, fields.get('retry-after'));
  }

  private expectBody(encoding: string | undefined, length: string | undefined): void {
    if (encoding !== undefined) {
      if (length !== undefined || encoding.toLowerCase() !== 'chunked') throw malformed('its encoding is unusable');
      this.expected = 'chunk size';
    } else if (length !== undefined) {
      if (!/^\d{1,15}$/.test(length)) throw malformed('its length is no number');
      this.remaining = Number(length);
      this.expected = this.remaining > 0 ? 'body' : 'nothing';
    } else {
      this.expected = 'body';
      this.remaining = Infinity;
      this.reusable = false;
    }
  }

  private takeChunkSize(line: string): void {
    if (!CHUNK_SIZE.test(line)) throw malformed('a chunk has no size');
    this.remaining = Number.parseInt(line, 16);
    this.expected = this.remaining > 0 ? 'chunk' : 'trailer';
  }

  private takeChunkEnd(line: string): void {
    if (line !== '') throw malformed('a chunk is longer than it says');
    this.expected = 'chunk size';
  }
}

/** By lower-case name. The values of a repeated field are joined, so two lengths make no number. */
function fieldsOf(head: string): Map<string, string> {
  const fields = new Map<string, string>();
  for (let match = FIELDS_OF_INTEREST.exec(head); match; match = FIELDS_OF_INTEREST.exec(head)) {
    const name = (match[1] ?? '').toLowerCase();
    const value = (match[2] ?? '').trim();
    fields.set(name, fields.has(name) ? `${fields.get(name) ?? ''}, ${value}` : value);
  }
  return fields;
}

/** It quotes nothing, since the bytes may be part of a Secret. */
function malformed(why: string): Error {
  return Object.assign(new Error(`the answer is not valid HTTP/1.1: ${why}`), { code: 'EPROTO' });
}
