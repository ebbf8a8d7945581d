// Where a catalog is read from. A source remembers enough to tell that nothing has changed.
import { createReadStream } from 'node:fs';
import { readFile, readdir, realpath, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { MINUTE, SyncError, compareText } from '@telltale/core';
import { httpUrl } from '@telltale/core/internal';
import { MalformedDocument } from '../support/documents.js';
import { waitAskedBy, type Web } from '../support/web.js';
import type { CatalogBuilder } from './content.js';
import { IGNORE_FILE, IgnoreRules } from './ignore-files.js';

export interface CatalogSource {
  /**
   * Fills `builder` and returns true, or returns false if the catalog is as it was at the last good read.
   * `held` is the image that this read gave, if it was of one.
   */
  read(builder: CatalogBuilder, signal: AbortSignal, held?: string): Promise<boolean>;
}

const DOWNLOAD_TIME_LIMIT = 10 * MINUTE;
export const CATALOG_FILE = /\.(json|ya?ml)$/i;

export class UrlSource implements CatalogSource {
  private validators: Record<string, string> = {};

  constructor(
    private readonly web: Web,
    private readonly address: string,
  ) {}

  async read(builder: CatalogBuilder, signal: AbortSignal): Promise<boolean> {
    const url = httpUrl(this.address);
    if (!url) throw new Error('its address is no HTTP URL');
    const { response } = await this.web.open(url, { headers: this.validators, timeout: DOWNLOAD_TIME_LIMIT, signal });
    try {
      if (response.status === 304 && Object.keys(this.validators).length > 0) return false;
      if (response.status !== 200) {
        const retryAfter = waitAskedBy(response);
        throw SyncError.transient('ReadFailed', `${url.host} answered ${response.status}`, { retryAfter });
      }
      await builder.read(response.body);
    } finally {
      response.discard();
    }
    const { etag, 'last-modified': modified } = response.headers;
    this.validators = { ...(etag && { 'if-none-match': etag }), ...(modified && { 'if-modified-since': modified }) };
    return true;
  }
}

interface CatalogFile {
  path: string;
  size: number;
  times: number[];
}

export class DirectorySource implements CatalogSource {
  private last: { listing: string; error?: Error } | undefined;
  /** The files that had content at the last good read. */
  private filled = new Set<string>();

  constructor(private readonly directory: string) {}

  async read(builder: CatalogBuilder, signal: AbortSignal): Promise<boolean> {
    const files = await listFiles(this.directory, '/', new IgnoreRules(), new Set());
    const listing = JSON.stringify(files);
    if (listing === this.last?.listing) {
      if (this.last.error) throw this.last.error;
      return false;
    }
    for (const { path, size } of files) {
      try {
        // That is what a failed export leaves.
        if (size === 0 && this.filled.has(path)) throw new MalformedDocument(1, 'the file has become empty');
        await builder.read(createReadStream(path, { signal }));
      } catch (cause) {
        if (!(cause instanceof MalformedDocument)) throw cause;
        const error = new Error(`${relative(this.directory, path)}, ${cause.message}`);
        this.last = { listing, error };
        throw error;
      }
    }
    this.last = { listing };
    this.filled = new Set(files.filter(({ size }) => size > 0).map(({ path }) => path));
    return true;
  }
}

/** Follows links, of which a mounted ConfigMap consists, but enters no folder twice. `folder` is from the root. */
async function listFiles(
  directory: string,
  folder: string,
  above: IgnoreRules,
  entered: Set<string>,
): Promise<CatalogFile[]> {
  const real = await realpath(directory);
  if (entered.has(real)) return [];
  entered.add(real);
  const files: CatalogFile[][] = [];
  const names = (await readdir(directory)).sort(compareText);
  const ignoreFile = names.includes(IGNORE_FILE) ? await readFile(join(directory, IGNORE_FILE), 'utf8') : undefined;
  const rules = above.within(folder, ignoreFile);
  for (const name of names) {
    if (name.startsWith('.')) continue;
    const path = join(directory, name);
    const isIgnored = rules.ignores(folder + name);
    // What is ignored may be a link that leads nowhere.
    const found = await (isIgnored ? stat(path).catch(() => undefined) : stat(path));
    if (found?.isDirectory()) files.push(await listFiles(path, `${folder}${name}/`, rules, entered));
    else if (found?.isFile() && CATALOG_FILE.test(name) && !isIgnored) {
      files.push([{ path, size: found.size, times: [found.mtimeMs, found.ctimeMs] }]);
    }
  }
  return files.flat();
}
