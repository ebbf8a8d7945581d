// `npm run release [-- --dry-run]`: builds and checks a tarball of each package. It publishes nothing.
import { createHash } from 'node:crypto';
import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, fail, root, run } from '../bootstrap.mjs';
import { libraries } from './packages.mjs';

const args = process.argv.slice(2);
if (args.some((argument) => argument !== '--dry-run')) fail('Usage: npm run release [-- --dry-run]', 2);
// Without the `--`, npm keeps the flag for itself.
const isDryRun = args.length > 0 || process.env.npm_config_dry_run === 'true';
delete process.env.npm_config_dry_run;

const pending = readdirSync(join(root, '.changeset')).filter((name) => name.endsWith('.md') && name !== 'README.md');
if (pending.length > 0) {
  const message = `These changesets are in no version yet: ${pending.join(', ')}. Run npm run release:version first.`;
  if (isDryRun) console.error(message);
  else fail(message);
}

await build();
await run(process.execPath, ['tools/release/api.mjs', '--check'], { failure: 'Nothing was packed.', quiet: true });

const work = mkdtempSync(join(tmpdir(), 'telltale-release-'));
process.on('exit', () => {
  rmSync(work, { recursive: true, force: true });
});
const workspaces = libraries().map(({ name }) => `--workspace=${name}`);
for (const choice of [workspaces, []]) {
  await run('npm', ['pack', `--pack-destination=${work}`, ...choice], { failure: 'Packing failed.', quiet: true });
}

const checksums = [];
for (const name of readdirSync(work).sort()) {
  const tarball = join(work, name);
  await check('publint', ['run', '--strict', tarball], name);
  // The binary's package has nothing to import.
  if (!/^telltale-\d/.test(name)) await check('attw', [tarball, '--profile=esm-only', '--no-definitely-typed'], name);
  checksums.push(`${createHash('sha256').update(readFileSync(tarball)).digest('hex')}  ${name}\n`);
  console.log(`${String(Math.ceil(statSync(tarball).size / 1000)).padStart(6)} kB  ${name}`);
}

if (isDryRun) {
  console.log('All passed their checks. This was a dry run, so none was kept.');
} else {
  const outdir = join(root, 'dist', 'release');
  writeFileSync(join(work, 'SHA256SUMS'), checksums.join(''));
  rmSync(outdir, { recursive: true, force: true });
  cpSync(work, outdir, { recursive: true });
  console.log(`All passed their checks, and are in ${outdir}.`);
}

/**
 * @param {string} tool
 * @param {string[]} toolArgs
 * @param {string} name
 * @returns {Promise<void>}
 */
function check(tool, toolArgs, name) {
  return run(join(root, 'node_modules', '.bin', tool), toolArgs, { failure: `${tool} refuses ${name}.`, quiet: true });
}
