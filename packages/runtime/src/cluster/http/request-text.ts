// Writes HTTP/1.1 requests (RFC 9112).
import type { OutgoingHttpHeaders } from 'node:http';
import type { Exchange } from './exchange.js';

const VISIBLE_ASCII = /^[!-~]+$/;
const CONTROL_CHARACTER = /[^\t -~\x80-\uffff]/;

/** The lines that every request to `host` has. */
export function formatHeaders(host: string, headers: OutgoingHttpHeaders): string {
  return Object.entries({ host, ...headers })
    .flatMap(([name, values]) => [values].flat().map((value) => formatHeader(name, String(value))))
    .join('');
}

export function formatRequest({ method, path, payload }: Exchange, headers: string): string {
  if (!VISIBLE_ASCII.test(path)) throw unsendable('the path is not escaped', 'ERR_UNESCAPED_CHARACTERS');
  const head = `${method} ${path} HTTP/1.1\r\n${headers}`;
  if (!payload) return method === 'GET' || method === 'DELETE' ? `${head}\r\n` : `${head}content-length: 0\r\n\r\n`;
  return `${head}content-type: ${payload.type}\r\ncontent-length: ${Buffer.byteLength(payload.text)}\r\n\r\n${payload.text}`;
}

function formatHeader(name: string, value: string): string {
  if (CONTROL_CHARACTER.test(value)) throw unsendable(`the header ${name} has a control character`, 'ERR_INVALID_CHAR');
  return `${name}: ${value}\r\n`;
}

function unsendable(why: string, code: string): Error {
  return Object.assign(new Error(`the request cannot be sent: ${why}`), { code });
}
