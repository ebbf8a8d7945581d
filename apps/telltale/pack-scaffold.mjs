// Puts what `create-provider` writes into dist, or into the given copy of it. The SDK's packages must have been built.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import root from '../../package.json' with { type: 'json' };
import app from './package.json' with { type: 'json' };

const SDK = /** @type {const} */ (['@telltale/core', '@telltale/runtime', '@telltale/testing']);
const here = import.meta.dirname;
const source = join(here, 'scaffold');
const outdir = join(process.argv[2] ?? join(here, 'dist'), 'scaffold');

rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir, { recursive: true });
// An outer `npm pack --dry-run` hands its flags down.
execFileSync(
  'npm',
  ['pack', '--dry-run=false', '--loglevel=error', `--pack-destination=${outdir}`, ...SDK.map((name) => `-w=${name}`)],
  { cwd: join(here, '../..'), stdio: ['ignore', 'ignore', 'inherit'] },
);

// One file holds the texts, since npm would leave a .gitignore out of the binary's package.
const paths = readdirSync(source, { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => relative(source, join(entry.parentPath, entry.name)))
  .sort();
const { '@types/node': nodeTypes, typescript, vitest } = root.devDependencies;
/** @type {import('./src/scaffold/assets.js').ScaffoldIndex} */
const index = {
  files: Object.fromEntries(paths.map((path) => [path, readFileSync(join(source, path), 'utf8')])),
  tarballs: Object.fromEntries(
    SDK.map((name) => [name, `${name.slice(1).replace('/', '-')}-${app.dependencies[name]}.tgz`]),
  ),
  tools: { '@types/node': nodeTypes, typescript, vitest, yaml: app.devDependencies.yaml },
};
writeFileSync(join(outdir, 'index.json'), JSON.stringify(index));
