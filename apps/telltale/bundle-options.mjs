/**
 * Core exports all of zod, whose translations would be a fifth of the code that `run` loads.
 * @type {import('esbuild').Plugin}
 */
const englishZod = {
  name: 'english-zod',
  setup(bundler) {
    bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
  },
};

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
  // V8 keeps the source in memory. Names stay, for stack traces, but without `keepNames`, which slows every closure.
  minifyWhitespace: true,
  lineLimit: 120,
  plugins: [englishZod],
  alias: { 'node-fetch': './src/shims/node-fetch.ts' },
  // CommonJS dependencies call `require`, which an ES module lacks.
  banner: {
    js: "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);",
  },
  logLevel: 'warning',
};
