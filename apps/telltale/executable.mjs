// Makes a single executable from a copy of the running Node. The app must have been built, for dist/scaffold.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { BUNDLE_OPTIONS } from './bundle-options.mjs';
import manifest from './package.json' with { type: 'json' };

const here = import.meta.dirname;
const PROVIDER_PACKAGE = /^@telltale\/provider-([^/]+)/;
const ALL_PROVIDERS = Object.keys(manifest.dependencies).flatMap((name) => PROVIDER_PACKAGE.exec(name)?.[1] ?? []);
/** Node looks for this mark to learn that it carries a program. */
const FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';

/** @returns {{ providers: string[], output: string }} */
function readArguments() {
  const { values } = parseArgs({ options: { providers: { type: 'string' }, output: { type: 'string' } } });
  const providers = values.providers?.split(',').map((name) => name.trim()) ?? ALL_PROVIDERS;
  const unknown = providers.find((name) => !ALL_PROVIDERS.includes(name));
  if (unknown !== undefined)
    throw new Error(`There is no provider "${unknown}". The providers are ${ALL_PROVIDERS.join(', ')}.`);
  if (Reflect.get(process.config.variables, 'node_shared') === true)
    throw new Error(
      'This Node is built on a shared libnode, so a copy of it cannot stand alone. Use one from nodejs.org.',
    );
  return { providers, output: resolve(values.output ?? join(here, '../../dist/telltale')) };
}

/**
 * Keeps the code of the other providers out of the bundle. Nothing imports them once they are not listed.
 * @param {string[]} providers
 * @returns {import('esbuild').Plugin}
 */
function only(providers) {
  return {
    name: 'only-some-providers',
    setup(bundler) {
      bundler.onResolve({ filter: PROVIDER_PACKAGE }, ({ path }) =>
        providers.includes(PROVIDER_PACKAGE.exec(path)?.[1] ?? '') ? undefined : { path, external: true },
      );
    },
  };
}

/**
 * @param {string[]} providers
 * @param {string} work
 * @returns {Promise<string>} The path of the blob that Node runs.
 */
async function makeBlob(providers, work) {
  const [main, blob, settings] = [join(work, 'telltale.cjs'), join(work, 'sea.blob'), join(work, 'sea.json')];
  await build({
    ...BUNDLE_OPTIONS,
    entryPoints: ['src/main.ts'],
    outfile: main,
    format: 'cjs',
    splitting: false,
    plugins: [...(BUNDLE_OPTIONS.plugins ?? []), only(providers)],
    define: { BUILT_WITH_PROVIDERS: JSON.stringify(providers), 'import.meta.url': 'executableUrl' },
    banner: { js: "'use strict'; const executableUrl = require('node:url').pathToFileURL(process.execPath).href;" },
  });
  const scaffold = join(here, 'dist', 'scaffold');
  const assets = Object.fromEntries(readdirSync(scaffold).map((name) => [name, join(scaffold, name)]));
  writeFileSync(settings, JSON.stringify({ main, output: blob, assets, disableExperimentalSEAWarning: true }));
  execFileSync(process.execPath, ['--experimental-sea-config', settings], { stdio: 'pipe' });
  return blob;
}

/**
 * @param {string} executable
 * @param {string} blob
 * @returns {void}
 */
function inject(executable, blob) {
  const isMac = process.platform === 'darwin';
  const postject = fileURLToPath(import.meta.resolve('postject/dist/cli.js'));
  const flags = ['--sentinel-fuse', FUSE, ...(isMac ? ['--macho-segment-name', 'NODE_SEA'] : [])];
  if (isMac) execFileSync('codesign', ['--remove-signature', executable]);
  execFileSync(process.execPath, [postject, executable, 'NODE_SEA_BLOB', blob, ...flags], { stdio: 'pipe' });
  if (isMac) execFileSync('codesign', ['--sign', '-', executable]);
}

/** @type {ReturnType<typeof readArguments>} */
let choice;
try {
  choice = readArguments();
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : String(error)}`);
  process.exit(2);
}

const work = mkdtempSync(join(tmpdir(), 'telltale-executable-'));
try {
  const executable = join(work, 'telltale');
  copyFileSync(process.execPath, executable);
  chmodSync(executable, 0o755);
  inject(executable, await makeBlob(choice.providers, work));
  mkdirSync(dirname(choice.output), { recursive: true });
  // A running program cannot be overwritten, but it can be replaced.
  rmSync(choice.output, { force: true });
  copyFileSync(executable, choice.output);
  console.log(choice.output);
} finally {
  rmSync(work, { recursive: true, force: true });
}
