import { readFile } from 'node:fs/promises';
import { HOUR, Http, SyncError, inject, injectable, type HttpOptions, type HttpResponse } from '@telltale/core';
import { httpUrl, retryAfterOf } from '@telltale/core/internal';
import { Settings } from '../settings.js';

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MOST_REDIRECTS = 10;

export interface WebOptions extends Omit<HttpOptions, 'ca'> {
  /** Says where to go instead of an address that a redirect names. */
  reroute?: (url: URL) => URL;
}

/** Streamed GETs for catalogs and registries, with the CAs of `caFile`. */
@injectable()
export class Web {
  constructor(
    @inject(Http) private readonly http: Http,
    @inject(Settings) private readonly settings: Settings,
  ) {}

  /** Follows redirects, and takes no credentials to another origin. `url` of the result is what answered. */
  async open(first: URL, { reroute, ...options }: WebOptions): Promise<{ response: HttpResponse; url: URL }> {
    const ca = await this.certificates();
    const { authorization, ...anonymous } = options.headers ?? {};
    for (let url = first, hops = 0; hops <= MOST_REDIRECTS; hops++) {
      const headers = url.origin === first.origin ? options.headers : anonymous;
      const response = await this.http.open(url.href, { ...options, headers, ca });
      const { location } = response.headers;
      if (!REDIRECTS.has(response.status) || location === undefined) return { response, url };
      response.discard();
      const next = httpUrl(location, url);
      if (!next) throw SyncError.transient('BadRedirect', `${url.host} redirects to something that is no HTTP URL`);
      url = reroute?.(next) ?? next;
    }
    throw SyncError.transient('BadRedirect', `${first.host} redirects more than ${MOST_REDIRECTS} times`);
  }

  /** Read for each request, because a mounted CA is rotated in place. */
  async certificates(): Promise<string | undefined> {
    const { caFile } = this.settings;
    if (caFile === undefined) return undefined;
    const pem = await readSettingFile('caFile', caFile);
    if (pem.includes('-----BEGIN CERTIFICATE-----')) return pem;
    throw SyncError.transient('UnreadableFile', `the caFile ${caFile} holds no PEM certificate`);
  }
}

/** The milliseconds that a refusal asks to wait, as seconds or as a date by the server's clock. An hour at most. */
export function waitAskedBy({ headers }: HttpResponse): number | undefined {
  const { 'retry-after': asked, date = new Date().toUTCString() } = headers;
  const wait = retryAfterOf(asked, Date.parse(date)) ?? 0;
  return wait > 0 ? Math.min(wait, HOUR) : undefined;
}

export async function readSettingFile(setting: string, path: string): Promise<string> {
  try {
    return new TextDecoder().decode(await readFile(path));
  } catch (cause) {
    const { code = 'unknown error' } = cause as NodeJS.ErrnoException;
    throw SyncError.transient('UnreadableFile', `the ${setting} ${path} cannot be read (${code})`, { cause });
  }
}
