// Behind a proxy, requests go through node:http, since that is what client-node's proxy agents work with.
import { request as plainRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import { request as tlsRequest } from 'node:https';
import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import type { Bytes } from './bytes.js';
import type { Carrier, Exchange } from './exchange.js';

export function carryThroughProxy(exchange: Exchange, options: RequestOptions): Carrier {
  const { method, path, payload } = exchange;
  const outgoing = (options.protocol === 'https:' ? tlsRequest : plainRequest)({ ...options, method, path });
  if (payload) {
    outgoing.setHeader('content-type', payload.type);
    outgoing.setHeader('content-length', Buffer.byteLength(payload.text));
  }
  const send = (): void => {
    try {
      exchange.onSend();
      outgoing.end(payload?.text);
    } catch (error) {
      outgoing.destroy(error as Error);
    }
  };
  outgoing.on('error', (error) => {
    exchange.onError(error);
  });
  outgoing.on('response', (response) => {
    handOver(response, exchange);
  });
  // A new connection can take seconds, and a request that was handed over would leave unchecked at their end.
  return outgoing.once('socket', (socket) => {
    const awaited = outgoing.reusedSocket ? undefined : eventOfConnecting(socket);
    if (awaited) socket.once(awaited, send);
    else send();
  });
}

/** The event after which `socket` can carry a request; undefined if it can now. */
function eventOfConnecting(socket: Socket): string | undefined {
  if (socket instanceof TLSSocket) return socket.getPeerFinished() ? undefined : 'secureConnect';
  return socket.connecting ? 'connect' : undefined;
}

function handOver(response: IncomingMessage, exchange: Exchange): void {
  exchange.onHead(response.statusCode ?? 0, response.headers['retry-after']);
  response.setEncoding('latin1').on('data', (content: Bytes) => {
    exchange.onContent(content);
  });
  response.on('error', (error) => {
    exchange.onError(error);
  });
  response.on('end', () => {
    exchange.onEnd();
  });
}
