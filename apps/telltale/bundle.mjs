// Bundles the binary from the sources. Dynamic imports become chunks, so that only the code in use is loaded.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const here = import.meta.dirname;
const outdir = join(here, 'dist');

rmSync(outdir, { recursive: true, force: true });
await build({
  absWorkingDir: here,
  entryPoints: { telltale: 'src/main.ts' },
  outdir,
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  conditions: ['telltale-source'],
  tsconfig: '../../tsconfig.base.json',
  keepNames: true,
  alias: { 'node-fetch': './src/shims/node-fetch.ts' },
  // CommonJS dependencies call `require`, which an ES module lacks.
  banner: {
    js: "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);",
  },
  logLevel: 'warning',
});
