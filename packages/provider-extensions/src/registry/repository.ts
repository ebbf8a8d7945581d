// One pull's conversation with a registry, over the OCI distribution API.
import { MINUTE, SyncError, ownValue, z, type HttpResponse } from '@telltale/core';
import { httpUrl } from '@telltale/core/internal';
import type { Settings } from '../settings.js';
import { MEBIBYTE } from '../support/documents.js';
import { waitAskedBy, type Web } from '../support/web.js';
import { basicAuthorization } from './credentials.js';
import { DOCKER_HUB, DOCKER_HUB_API, type ImageReference } from './reference.js';

export const PULL_FAILED = 'PullFailed';
const REQUEST_TIME_LIMIT = MINUTE;
const tokenAnswer = z.object({ token: z.string().optional(), access_token: z.string().optional() });

/** Every registry failure is transient: even an image that is missing can be pushed. */
export function pullFailure(message: string): SyncError {
  return SyncError.transient(PULL_FAILED, message);
}

export function parseAnswer<T>(what: string, schema: z.ZodType<T>, body: Buffer): T {
  try {
    return schema.parse(JSON.parse(body.toString()));
  } catch {
    throw pullFailure(`${what} is malformed`);
  }
}

export class Repository {
  private readonly base: URL;
  private authorization: string | undefined;

  constructor(
    private readonly image: ImageReference,
    private readonly web: Web,
    private readonly settings: Pick<Settings, 'registryMirrors' | 'registryAuthFile'>,
    private readonly signal: AbortSignal,
  ) {
    const host = image.host === DOCKER_HUB ? DOCKER_HUB_API : image.host;
    this.base = new URL(this.mirrorOf(host) ?? `https://${host}`);
  }

  /** `path` is below the repository. The body ends after the chunk that takes it past `limit` bytes. */
  async get(path: string, accept: string, limit: number): Promise<{ body: Buffer; digest: string | undefined }> {
    const response = await this.open(path, accept);
    return { body: await bodyOf(response, limit), digest: response.headers['docker-content-digest'] };
  }

  /** A good answer, whose body the caller reads or discards. */
  async open(path: string, accept: string, timeout: number = REQUEST_TIME_LIMIT): Promise<HttpResponse> {
    const url = below(this.base, `/v2/${this.image.repository}/${path}`);
    let answer = await this.send(url, this.authorization, accept, timeout);
    // Storage that a redirect leads to has no claim on credentials.
    if (answer.response.status === 401 && answer.url.origin === url.origin) {
      answer.response.discard();
      this.authorization = await this.meet(answer.response.headers['www-authenticate'] ?? '');
      answer = await this.send(url, this.authorization, accept, timeout);
    }
    return accepted(answer.response, `${answer.url.host} answered ${answer.response.status} for ${path}`);
  }

  private async meet(challenge: string): Promise<string> {
    const { host, protocol } = this.base;
    const basic = await basicAuthorization(this.settings.registryAuthFile, host, this.image.repository);
    if (!/(^|,)\s*bearer\s/i.test(challenge)) {
      if (basic) return basic;
      throw pullFailure(`${host} answered 401, and the setting registryAuthFile gives no credentials for it`);
    }

    const parameters = new Map<string, string>();
    const bearer = challenge.slice(challenge.search(/(^|,)\s*bearer\s/i));
    for (const [, name = '', quoted, bare = ''] of bearer.matchAll(/\b(\w+)=(?:"([^"]*)"|([^\s,]*))/g)) {
      if (!parameters.has(name.toLowerCase())) parameters.set(name.toLowerCase(), quoted ?? bare);
    }
    const named = httpUrl(parameters.get('realm') ?? '');
    if (!named) throw pullFailure(`${host} asks for a token without saying where to get it`);
    const realm = this.reroute(named);
    if (basic && protocol === 'https:' && realm.protocol === 'http:') {
      throw pullFailure(`${host} asks for its credentials to be sent without TLS, to ${realm.host}`);
    }
    const service = parameters.get('service');
    if (service) realm.searchParams.set('service', service);
    realm.searchParams.set('scope', parameters.get('scope') ?? `repository:${this.image.repository}:pull`);

    const { response } = await this.send(realm, basic, 'application/json', REQUEST_TIME_LIMIT);
    const ifRefused = `${realm.host} answered ${response.status} when asked for a token`;
    const body = await bodyOf(accepted(response, ifRefused), MEBIBYTE);
    const answer = parseAnswer(`the token from ${realm.host}`, tokenAnswer, body);
    const token = answer.token || answer.access_token;
    if (!token || /[^!-~]/.test(token)) throw pullFailure(`the token from ${realm.host} is malformed`);
    return `Bearer ${token}`;
  }

  private send(url: URL, authorization: string | undefined, accept: string, timeout: number): ReturnType<Web['open']> {
    const headers = { accept, ...(authorization && { authorization }) };
    return this.web.open(url, { headers, timeout, signal: this.signal, reroute: this.reroute });
  }

  /** A mirrored host is never contacted, even if its mirror points back to it. */
  private readonly reroute = (url: URL): URL => {
    const mirror = url.origin === this.base.origin ? undefined : this.mirrorOf(url.host);
    return mirror === undefined ? url : below(new URL(mirror), url.pathname + url.search);
  };

  private mirrorOf(host: string): string | undefined {
    const mirrors = this.settings.registryMirrors;
    return ownValue(mirrors, host) ?? (host === DOCKER_HUB_API ? mirrors[DOCKER_HUB] : undefined);
  }
}

function below(base: URL, path: string): URL {
  return new URL(base.origin + base.pathname.replace(/\/$/, '') + path);
}

function accepted(response: HttpResponse, ifRefused: string): HttpResponse {
  if (response.status === 200) return response;
  response.discard();
  throw SyncError.transient(PULL_FAILED, ifRefused, { code: response.status, retryAfter: waitAskedBy(response) });
}

async function bodyOf(response: HttpResponse, limit: number): Promise<Buffer> {
  try {
    const chunks: Uint8Array[] = [];
    let length = 0;
    for await (const chunk of response.body) {
      chunks.push(chunk);
      length += chunk.length;
      if (length > limit) break;
    }
    return Buffer.concat(chunks);
  } finally {
    response.discard();
  }
}
