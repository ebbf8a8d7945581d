import { join } from 'node:path';
import { build, type Metafile } from 'esbuild';
import { beforeAll, expect, test } from 'vitest';

let outputs: Metafile['outputs'];

beforeAll(async () => {
  const { metafile } = await build({
    absWorkingDir: join(import.meta.dirname, '..'),
    entryPoints: ['src/main.ts'],
    outdir: 'unwritten',
    write: false,
    metafile: true,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    conditions: ['telltale-source'],
    tsconfig: '../../tsconfig.base.json',
    external: ['@azure/*', '@kubernetes/*'],
  });
  outputs = metafile.outputs;
});

/** The source files and outside packages that come with a chunk, before any dynamic import. */
function loadedWith(path: string): string[] {
  const chunk = outputs[path];
  if (!chunk) return [path];
  const imported = chunk.imports.filter(({ kind }) => kind !== 'dynamic-import');
  return [...Object.keys(chunk.inputs), ...imported.flatMap((other) => loadedWith(other.path))];
}

const entryPointsLoading = (wanted: string) =>
  Object.entries(outputs)
    .filter(([path, { entryPoint }]) => entryPoint && loadedWith(path).some((loaded) => loaded.includes(wanted)))
    .map(([, { entryPoint }]) => entryPoint!.replace('../../packages/', ''))
    .sort();

test('no command and no other provider loads the machine-pool provider', () => {
  expect(entryPointsLoading('provider-machine-pool/')).toEqual([
    'provider-machine-pool/src/azure/sdk.ts',
    'provider-machine-pool/src/demo/index.ts',
    'provider-machine-pool/src/index.ts',
  ]);
});

test('loading the provider to describe it does not load the Azure SDK', () => {
  expect(entryPointsLoading('@azure/')).toEqual(['provider-machine-pool/src/azure/sdk.ts']);
});
