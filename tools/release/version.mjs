// Turns the pending changesets into versions and changelogs, in the current folder.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { manifestIn } from './packages.mjs';

const changeset = fileURLToPath(import.meta.resolve('@changesets/cli/bin.js'));
execFileSync(process.execPath, [changeset, 'version'], { stdio: 'inherit' });

// The app is released as the root package, which Changesets does not version.
const { version } = manifestIn('apps/telltale');
writeFileSync('package.json', `${JSON.stringify({ ...manifestIn('.'), version }, null, 2)}\n`);
