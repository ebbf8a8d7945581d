import { isatty } from 'node:tty';
import { MINUTE, SECOND, SyncError, sleep, type Clock, type Log } from '@telltale/core';
import { retryAfterOf, stringifyExact, whenAborted, type ApiAnswer } from '@telltale/core/internal';
import { isReset, timedOut } from '../network/failures.js';
import { proxyFor } from '../network/proxies.js';
import type { ClusterAccess } from './access.js';
import { Call } from './call.js';
import { Connections } from './connections.js';
import { CredentialSource } from './credential-source.js';
import { CredentialReader, actingAs, type Credentials } from './credentials.js';
import type { ApiRequest, Lane } from './request.js';
import { oncePerMessage, warningsIn } from './warnings.js';

const REQUEST_TIMEOUT = 30 * SECOND;
/** Longer than a busy server queues a request, and short enough to notice a silent connection within 25 s. */
const WATCH_START_TIMEOUT = 20 * SECOND;
const MOST_REPEATS = 10;
const LONGEST_RETRY_AFTER = MINUTE;
/** A person may need minutes to sign in. With nobody there, a plugin that takes so long is stuck. */
const PLUGIN_TIMEOUT = { attended: 5 * MINUTE, unattended: 45 * SECOND };

/** JSON over keep-alive connections to one API server. Every request has a deadline. */
export class Transport {
  /** The proxy that requests go through, if any. */
  readonly proxy: URL | undefined;
  private readonly origin: string;
  private readonly pathPrefix: string;
  private readonly mayCompress: boolean;
  private readonly connections: Connections;
  private readonly credentials: CredentialSource;
  private readonly warn: (message: string) => void;

  /**
   * Without a `log` it serves a command, as kubectl would: it writes warnings to stderr, and waits out a busy server.
   * With one it serves controllers, which have a back-off of their own and must not keep a worker waiting.
   */
  constructor(
    access: ClusterAccess,
    private readonly clock: Clock,
    /** Hears of each request that was sent, without a code if it got no answer. */
    private readonly onRequest?: (method: string, code?: number) => void,
    private readonly log?: Pick<Log, 'warn'>,
  ) {
    const { server: address, 'proxy-url': proxy, 'disable-compression': isUncompressed } = access.cluster;
    const server = new URL(address);
    this.origin = server.origin;
    this.pathPrefix = server.pathname.replace(/\/$/, '');
    // Controllers run near the server, for which packing a list takes longer than sending it.
    this.mayCompress = isUncompressed !== true && !log;
    this.proxy = proxy ? new URL(proxy) : proxyFor(server);
    this.connections = new Connections(this.origin, this.proxy);
    this.warn = oncePerMessage((message) => {
      if (log) log.warn(message);
      else process.stderr.write(`warning: ${message}\n`);
    });
    const reader = new CredentialReader(access);
    this.credentials = new CredentialSource(() => this.readCredentials(reader), clock, this.warn);
  }

  /** Resolves with any HTTP status. Rejects if there was no whole answer. */
  async send(request: ApiRequest): Promise<ApiAnswer> {
    const closed = this.connections.signal;
    for (let repeats = 0; ; repeats++) {
      let delay: number | undefined;
      try {
        const answer = await this.sendSignedIn(request);
        delay = this.delayAfterAnswer(request, answer, repeats);
        if (delay === undefined) return answer;
      } catch (error) {
        delay = this.delayAfterError(request, error, repeats);
        if (delay === undefined) throw error;
      }
      await sleep(this.clock, delay, request.signal);
      closed.throwIfAborted();
    }
  }

  /** Makes the next request in `lane` open a new connection. */
  dropIdle(lane: Lane): void {
    this.connections.retire(lane);
  }

  /** Ends all requests, and a credential plugin that is running. */
  close(): void {
    this.connections.close();
  }

  private delayAfterAnswer(
    { onLine }: ApiRequest,
    { code, retryAfter }: ApiAnswer,
    repeats: number,
  ): number | undefined {
    if ((code !== 429 && code < 500) || this.log || onLine || repeats >= MOST_REPEATS) return undefined;
    const delay = retryAfterOf(retryAfter, this.clock.now());
    return delay !== undefined && delay <= LONGEST_RETRY_AFTER ? delay : undefined;
  }

  /** A server may close a kept connection just as a request leaves. Only a read is safe to repeat then. */
  private delayAfterError({ method, onLine }: ApiRequest, error: unknown, repeats: number): number | undefined {
    if (method !== 'GET' || onLine || !isReset(error) || repeats >= (this.log ? 1 : MOST_REPEATS)) return undefined;
    return Math.min(repeats * 100, SECOND);
  }

  private async sendSignedIn(request: ApiRequest): Promise<ApiAnswer> {
    request.signal.throwIfAborted();
    // Always awaited, since undici must not be called while it hands over another answer.
    const credentials = await this.waitFor(this.credentials.get(), request);
    const answer = await this.attempt(request, credentials);
    if (answer.code !== 401) return answer;
    // The token may just have rotated, and a refused request had no effect.
    return this.attempt(request, await this.waitFor(this.credentials.replace(credentials), request));
  }

  /** A sign-in does not count against the time that the server has. Only a caller with a limit of its own gives up. */
  private waitFor(lookUp: Credentials | Promise<Credentials>, request: ApiRequest): Credentials | Promise<Credentials> {
    if (!(lookUp instanceof Promise)) return lookUp;
    const { signal, timeout, onLine } = request;
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        cleanUp();
        const late = SyncError.transient('Unauthorized', 'the credential plugin has not answered yet');
        reject(signal.aborted ? (signal.reason as Error) : late);
      };
      const cancelTimer = timeout === undefined || onLine ? undefined : this.clock.setTimer(timeout, giveUp);
      const cleanUp = (): void => {
        cancelTimer?.();
        signal.removeEventListener('abort', giveUp);
      };
      signal.addEventListener('abort', giveUp);
      lookUp.finally(cleanUp).then(resolve, reject);
    });
  }

  private async attempt(request: ApiRequest, credentials: Credentials): Promise<ApiAnswer> {
    const { method, path, signal, timeout = REQUEST_TIMEOUT, onLine, lane = onLine ? 'watches' : 'requests' } = request;
    signal.throwIfAborted();
    const body = request.body === undefined ? undefined : stringifyExact(request.body);
    const dispatcher = this.connections.dispatcherFor(lane, credentials.tls);
    const failAfter = (limit: number): (() => void) =>
      this.clock.setTimer(limit, () => {
        call.fail(timedOut(limit));
        this.connections.retireAfterSilenceOf(dispatcher);
      });
    let cancelTimer = failAfter(onLine ? WATCH_START_TIMEOUT : timeout);
    const call = new Call(request, (code, { warning }) => {
      if (warning) for (const text of warningsIn(warning)) this.warn(`The API server warns: ${text}`);
      this.onRequest?.(method, code);
      if (!onLine) return;
      // The server counts a watch's time from when it begins to serve it.
      cancelTimer();
      cancelTimer = failAfter(timeout);
    });
    const stopListening = whenAborted(signal, () => {
      call.fail(signal.reason);
    });
    try {
      const headers = this.headersOf(request, credentials);
      // Nothing is pipelined, so no request can block another.
      const options = { origin: this.origin, path: this.pathPrefix + path, method, headers, body, blocking: false };
      dispatcher.dispatch(options, call);
      return await call.answer;
    } finally {
      cancelTimer();
      stopListening();
      if (call.code === 0 && !call.isWithheld) this.onRequest?.(method);
    }
  }

  private headersOf(
    { method, body, accept, contentType, impersonate, onLine }: ApiRequest,
    { headers }: Credentials,
  ): Record<string, string | string[]> {
    const all: Record<string, string | string[]> = {
      accept: accept ?? 'application/json',
      // A proxy that compresses a watch also holds its events back.
      'accept-encoding': this.mayCompress && !onLine ? 'gzip' : 'identity',
      'user-agent': 'telltale',
      ...(impersonate === undefined ? headers : actingAs(impersonate, headers)),
    };
    if (body !== undefined)
      all['content-type'] = contentType ?? (method === 'PATCH' ? 'application/merge-patch+json' : 'application/json');
    return all;
  }

  private readCredentials(reader: CredentialReader): Promise<Credentials> {
    const { clock, log } = this;
    return reader.read({
      clock,
      signal: this.connections.signal,
      timeout: log && !isatty(2) ? PLUGIN_TIMEOUT.unattended : PLUGIN_TIMEOUT.attended,
      onStderr: (text): void => {
        if (!log) process.stderr.write(text);
        else if (text.trim()) this.warn(`The credential plugin says: ${text.trim()}`);
      },
    });
  }
}
