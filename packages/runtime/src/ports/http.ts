import { text } from 'node:stream/consumers';
import {
  Clock,
  ConfigurationError,
  Interruption,
  Outside,
  SECOND,
  SyncError,
  inject,
  injectable,
  recheckEffect,
} from '@telltale/core';
import type { Http, HttpOptions, HttpRequest, HttpResponse } from '@telltale/core';
import { HTTP_FAILED, assertEffect, attemptOf, errorOfNetwork, errorOfStatus, httpUrl } from '@telltale/core/internal';
import { timedOut, withFamiliarCode } from '../network/failures.js';
import { openUrl } from '../network/open-url.js';
import { proxyFor, through } from '../network/proxies.js';
import { BadRedirect, followRedirects } from '../network/redirects.js';

const READS = ['GET', 'HEAD', 'OPTIONS'];
const DEFAULT_TIMEOUT = 30 * SECOND;

@injectable()
export class NodeHttp implements Http {
  constructor(
    @inject(Outside) private readonly outside: Outside,
    @inject(Clock) private readonly clock: Clock,
  ) {}

  async get(url: string, options: HttpOptions = {}): Promise<string | undefined> {
    const first = parseUrl(url);
    const attempt = attemptOf('GET', first);
    const response = await followRedirects(
      first,
      // Headers may hold credentials, which are for the first origin alone.
      ({ href, origin }) =>
        this.open(href, { ...options, method: 'GET', headers: origin === first.origin ? options.headers : undefined }),
      (redirect) => {
        redirect.discard();
      },
    ).catch((error: unknown) => {
      throw error instanceof BadRedirect ? SyncError.transient(HTTP_FAILED, `${attempt}: ${error.message}`) : error;
    });
    const { status } = response;
    if (status >= 200 && status < 300) return text(response.body);
    response.discard();
    if (status === 404) return undefined;
    throw errorOfStatus(attempt, response, this.clock.now());
  }

  async open(url: string, request: HttpRequest = {}): Promise<HttpResponse> {
    const { timeout = DEFAULT_TIMEOUT, signal } = request;
    const method = (request.method ?? 'GET').toUpperCase();
    const target = parseUrl(url);
    const attempt = attemptOf(method, target);
    if (READS.includes(method)) this.outside.allowQuery(attempt);
    else assertEffect(signal ?? AbortSignal.abort(), attempt);
    // A handshake takes time, in which the right to act may end.
    const beforeSend = (): void => {
      if (signal) recheckEffect(signal);
    };
    const explain = (error: unknown): never => {
      signal?.throwIfAborted();
      if (error instanceof Interruption) throw error;
      if (error instanceof ConfigurationError) throw SyncError.terminal(HTTP_FAILED, `${attempt}: ${error.message}`);
      throw errorOfNetwork(attempt + through(proxyFor(target)), withFamiliarCode(error), HTTP_FAILED);
    };
    const deadline = this.deadline(timeout, signal);
    try {
      const { body, ...head } = await openUrl(target, { ...request, method, beforeSend, signal: deadline.signal });
      body.once('close', deadline.cancel);
      return { ...head, body: chunksOf(body, explain), discard: (): void => void body.destroy() };
    } catch (error) {
      deadline.cancel();
      return explain(error);
    }
  }

  /** Not `AbortSignal.any`, whose signals pile up on a parent that lives long. */
  private deadline(timeout: number, parent: AbortSignal | undefined): { signal: AbortSignal; cancel: () => void } {
    const controller = new AbortController();
    const follow = (): void => {
      controller.abort(parent?.reason);
    };
    const cancelTimer = this.clock.setTimer(timeout, () => {
      controller.abort(timedOut(timeout));
    });
    if (parent?.aborted) follow();
    parent?.addEventListener('abort', follow);
    const cancel = (): void => {
      cancelTimer();
      parent?.removeEventListener('abort', follow);
    };
    return { signal: controller.signal, cancel };
  }
}

async function* chunksOf(
  body: AsyncIterable<Uint8Array>,
  explain: (error: unknown) => never,
): AsyncGenerator<Uint8Array> {
  try {
    yield* body;
  } catch (error) {
    explain(error);
  }
}

function parseUrl(url: string): URL {
  const parsed = httpUrl(url);
  if (parsed) return parsed;
  throw SyncError.terminal(HTTP_FAILED, 'The address is not an http:// or https:// URL');
}
