/** @type {import('esbuild').BuildOptions} */
export const BUNDLE_OPTIONS = {
  absWorkingDir: import.meta.dirname,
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
};
