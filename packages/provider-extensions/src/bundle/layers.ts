import { posix } from 'node:path';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { SyncError, messageOf } from '@telltale/core';
import { extract } from 'tar-stream';
import { MEBIBYTE } from '../support/documents.js';
import { invalidBundle, tooLarge } from './refusal.js';

export type Compression = 'none' | 'gzip';

export const UNPACKED_LIMIT = 64 * MEBIBYTE;
const KEPT = /^(manifests|metadata)\//;
/** Some builders write a bundle's own folders with a leading slash. */
const ROOTED_IN_BUNDLE = /^\/((manifests|metadata|tests)(\/|$)|$)/;
const WHITEOUT = '.wh.';
const OPAQUE_WHITEOUT = '.wh..wh..opq';

export function unpacksTooLarge(): SyncError {
  return tooLarge(`it unpacks to more than ${UNPACKED_LIMIT / MEBIBYTE} MiB`);
}

/** The regular files under `manifests/` and `metadata/` that a stack of layers leaves. Nothing touches the disk. */
export class BundleFiles {
  readonly byPath = new Map<string, Buffer>();
  private unpacked = 0;

  async apply(layer: Buffer, compression: Compression): Promise<void> {
    try {
      const room = UNPACKED_LIMIT - this.unpacked;
      const archive = compression === 'gzip' ? await promisify(gunzip)(layer, { maxOutputLength: room + 1 }) : layer;
      if (archive.length > room) throw unpacksTooLarge();
      this.unpacked += archive.length;
      await this.applyArchive(archive);
    } catch (error) {
      if (error instanceof SyncError) throw error;
      if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw unpacksTooLarge();
      throw invalidBundle(`a layer cannot be unpacked: ${messageOf(error)}`);
    }
  }

  private async applyArchive(archive: Buffer): Promise<void> {
    const added = new Map<string, Buffer>();
    // These hide what earlier layers have at or below a path, never what this layer adds.
    const hidden = new Set<string>();
    const entries = extract();
    entries.end(archive);
    for await (const entry of entries) {
      const { name, type } = entry.header;
      const path = pathInBundle(name);
      if (type === 'directory') {
        entry.resume();
        continue;
      }
      const chunks: Buffer[] = [];
      for await (const chunk of entry) chunks.push(chunk as Buffer);

      const { dir, base } = posix.parse(path);
      if (base === OPAQUE_WHITEOUT) hidden.add(dir || '.');
      else if (base.startsWith(WHITEOUT)) hidden.add(posix.join(dir, base.slice(WHITEOUT.length)));
      else if (type === 'file' && KEPT.test(path)) added.set(path, Buffer.concat(chunks));
      else added.delete(path);
      hidden.add(path);
    }
    for (const path of this.byPath.keys()) if (isAtOrBelow(hidden, path)) this.byPath.delete(path);
    for (const [path, content] of added) this.byPath.set(path, content);
  }
}

function pathInBundle(name: string): string {
  const path = posix.normalize(ROOTED_IN_BUNDLE.test(name) ? name.slice(1) : name);
  if (!/^(\/|\.\.(\/|$))/.test(path)) return path;
  throw invalidBundle(`a layer names the path ${JSON.stringify(name)}, which is outside the bundle`);
}

function isAtOrBelow(folders: ReadonlySet<string>, path: string): boolean {
  for (let at = path; at !== '.'; at = posix.dirname(at)) if (folders.has(at)) return true;
  return folders.has('.');
}
