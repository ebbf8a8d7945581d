import { request as plainRequest, type ClientRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import { request as tlsRequest } from 'node:https';
import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { SECOND, type Clock } from '@telltale/core';
import type { ApiAnswer } from '@telltale/core/host';
import { Connections, type Lane } from './connections.js';
import { CredentialSource, type Credentials } from './credentials.js';
import type { ClusterAccess } from './kubeconfig.js';

export interface ApiRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  /** Sent as JSON; with PATCH, as a merge patch. */
  body?: unknown;
  signal: AbortSignal;
  /** Milliseconds for the whole exchange, body included. */
  timeout?: number | undefined;
  lane?: Lane;
  /** Called at the last moment before the request leaves. If it throws, nothing is sent. */
  beforeSend?: (() => void) | undefined;
  /** Makes it a watch: a successful body is handed over line by line. If it throws, the request ends with that. */
  onLine?: (line: string) => void;
}

const REQUEST_TIMEOUT = 30 * SECOND;

/** JSON over keep-alive connections to one API server. Every request has a deadline. */
export class Transport {
  private readonly credentials: CredentialSource;
  private readonly connections: Connections;
  private readonly server: RequestOptions;
  private readonly pathPrefix: string;

  constructor(
    access: ClusterAccess,
    private readonly clock: Clock,
    /** Hears of each request that was sent, without a code if it got no answer. */
    private readonly onRequest?: (method: string, code?: number) => void,
  ) {
    const url = new URL(access.cluster.server);
    const { protocol, hostname, port } = urlToHttpOptions(url);
    this.server = { protocol, hostname, port };
    this.pathPrefix = url.pathname.replace(/\/$/, '');
    this.credentials = new CredentialSource(access, clock);
    this.connections = new Connections(protocol === 'https:');
  }

  /** Resolves with any HTTP status. Rejects if there was no whole answer. */
  async send(request: ApiRequest): Promise<ApiAnswer> {
    const lookup = this.credentials.get();
    const answer = await this.exchange(request, lookup);
    if (answer.code !== 401) return answer;
    // The token may just have rotated, and a refused request had no effect.
    this.credentials.refuse(lookup);
    return this.exchange(request, this.credentials.get());
  }

  dropIdle(lane: Lane): void {
    this.connections.dropIdle(lane);
  }

  close(): void {
    this.connections.dropAll();
  }

  private async exchange(request: ApiRequest, lookup: Promise<Credentials>): Promise<ApiAnswer> {
    const { signal, timeout = REQUEST_TIMEOUT, onLine } = request;
    signal.throwIfAborted();
    let outgoing: ClientRequest | undefined;
    let over = false;
    let answered = false as boolean;
    let fail: (reason: unknown) => void = () => undefined;
    const onAbort = (): void => {
      fail(signal.reason);
    };
    const cancelTimer = this.clock.setTimer(timeout, () => {
      fail(Object.assign(new Error(`no answer within ${timeout} ms`), { code: 'ETIMEDOUT' }));
      // A watch that outlives its time limit proves that the path is dead. A slow request only suggests it.
      if (onLine) this.connections.dropAfterSilence();
      else this.connections.dropIdle();
    });
    signal.addEventListener('abort', onAbort);
    try {
      return await new Promise<ApiAnswer>((finish, reject) => {
        fail = reject;
        lookup
          .then((credentials) => {
            if (over) return;
            outgoing = this.open(request, credentials).on('error', reject);
            outgoing.on('response', (response) => {
              answered = true;
              this.onRequest?.(request.method, response.statusCode);
              readAnswer(response, onLine, finish, reject);
            });
          })
          .catch(reject);
      });
    } catch (error) {
      if (outgoing?.writableEnded && !answered) this.onRequest?.(request.method);
      outgoing?.destroy();
      throw error;
    } finally {
      over = true;
      cancelTimer();
      signal.removeEventListener('abort', onAbort);
    }
  }

  private open({ method, path, body, lane, onLine, beforeSend }: ApiRequest, credentials: Credentials): ClientRequest {
    const payload = body === undefined ? undefined : JSON.stringify(body);
    const agent = this.connections.agentFor(lane ?? (onLine ? 'watches' : 'requests'), credentials);
    const { protocol, hostname, port } = this.server;
    const options = { hostname, port, method, path: this.pathPrefix + path, headers: credentials.headers, agent };
    if (credentials.proxyAgent) Object.assign(options, credentials.tls, { protocol });
    const outgoing = (protocol === 'https:' ? tlsRequest : plainRequest)(options);
    if (payload !== undefined) {
      outgoing.setHeader('content-type', method === 'PATCH' ? 'application/merge-patch+json' : 'application/json');
      outgoing.setHeader('content-length', Buffer.byteLength(payload));
    }
    if (!beforeSend) return outgoing.end(payload);
    const send = (): void => {
      try {
        beforeSend();
        outgoing.end(payload);
      } catch (error) {
        outgoing.destroy(error as Error);
      }
    };
    // A new connection can take seconds, and a request that was handed over would leave unchecked at their end.
    return outgoing.once('socket', (socket) => {
      const awaited = outgoing.reusedSocket ? undefined : eventOfConnecting(socket);
      if (awaited) socket.once(awaited, send);
      else send();
    });
  }
}

/** The event after which `socket` can carry a request; undefined if it can now. */
function eventOfConnecting(socket: Socket): string | undefined {
  if (socket instanceof TLSSocket) return socket.getPeerFinished() ? undefined : 'secureConnect';
  return socket.connecting ? 'connect' : undefined;
}

function readAnswer(
  response: IncomingMessage,
  onLine: ApiRequest['onLine'],
  finish: (answer: ApiAnswer) => void,
  fail: (reason: unknown) => void,
): void {
  const code = response.statusCode ?? 0;
  const takeLine = code === 200 ? onLine : undefined;
  let text = '';
  response.setEncoding('utf8').on('error', fail);
  response.on('data', (chunk: string) => {
    text += chunk;
    if (!takeLine || !chunk.includes('\n')) return;
    const lines = text.split('\n');
    text = lines.pop() ?? '';
    try {
      for (const line of lines) if (line !== '') takeLine(line);
    } catch (error) {
      response.removeAllListeners('data');
      fail(error);
    }
  });
  response.on('end', () => {
    finish({ code, body: takeLine ? undefined : parseOrKeep(text), retryAfter: response.headers['retry-after'] });
  });
}

/** A proxy's error page is no JSON, and nor is the 404 of a missing CRD. */
function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
