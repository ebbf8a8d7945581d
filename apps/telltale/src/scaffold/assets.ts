// What the build puts beside the bundle, or into the executable, for `create-provider`.
import { readFileSync } from 'node:fs';
import { getAsset, isSea } from 'node:sea';

export interface ScaffoldIndex {
  /** The text of each file, by its path. */
  readonly files: Readonly<Record<string, string>>;
  /** The name of each package's tarball, which is an asset too. */
  readonly tarballs: Readonly<Record<string, string>>;
  /** The versions of the other tools that the scaffold is built and tested with. */
  readonly tools: Readonly<Record<string, string>>;
}

export function readAsset(name: string): Buffer {
  if (isSea()) return Buffer.from(getAsset(name));
  try {
    // This code ends up in dist/chunks.
    return readFileSync(new URL(`../scaffold/${name}`, import.meta.url));
  } catch (cause) {
    throw new Error(`This copy of Telltale lacks scaffold/${name}. Run npm run build, or install it again.`, { cause });
  }
}

export function readScaffoldIndex(): ScaffoldIndex {
  return JSON.parse(readAsset('index.json').toString()) as ScaffoldIndex;
}
