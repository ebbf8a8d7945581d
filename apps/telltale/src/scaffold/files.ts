import type { JsonObject } from '@telltale/core';
import manifest from '../../package.json' with { type: 'json' };
import { readAsset, readScaffoldIndex, type ScaffoldIndex } from './assets.js';

/** The provider's name in the folder `scaffold`. */
const PLACEHOLDER = 'my-notices';

/** Every file of a new provider's package, by its path. */
export function scaffoldFiles(name: string): Map<string, string | Buffer> {
  const index = readScaffoldIndex();
  const files = new Map<string, string | Buffer>();
  for (const [path, text] of Object.entries(index.files))
    files.set(path, text.replaceAll('TELLTALE_VERSION', manifest.version).replaceAll(PLACEHOLDER, name));
  for (const tarball of Object.values(index.tarballs)) files.set(`sdk/${tarball}`, readAsset(tarball));
  return files.set('package.json', `${JSON.stringify(manifestOf(name, index), null, 2)}\n`);
}

function manifestOf(name: string, { tarballs, tools }: ScaffoldIndex): JsonObject {
  // All are listed, so that npm finds their dependencies on each other here and asks no registry.
  const sdk = Object.entries(tarballs).map(([sdkPackage, tarball]) => [sdkPackage, `file:sdk/${tarball}`] as const);
  return {
    name: `telltale-provider-${name}`,
    version: '0.1.0',
    private: true,
    type: 'module',
    engines: manifest.engines,
    exports: { '.': { types: './dist/index.d.ts', default: './dist/index.js' } },
    files: ['dist'],
    scripts: {
      build: 'tsc -p tsconfig.build.json',
      typecheck: 'tsc',
      test: 'vitest run',
      crd: 'vitest run test/crd.test.ts --update',
    },
    peerDependencies: { '@telltale/core': `>=${manifest.dependencies['@telltale/core']}` },
    // The binary supplies core. Without this, installing the provider would make npm fetch it by name.
    peerDependenciesMeta: { '@telltale/core': { optional: true } },
    devDependencies: { ...Object.fromEntries(sdk), ...tools },
  };
}
