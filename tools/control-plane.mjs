// Prints a folder that holds etcd, kube-apiserver and kubectl, installing them if need be:
//   export KUBEBUILDER_ASSETS=$(node tools/control-plane.mjs)
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { build, fail, root } from './bootstrap.mjs';

/** @returns {Promise<string>} */
async function programsFolder() {
  await build({ turboArgs: ['--filter=@telltale/testing'] });
  const { ensurePrograms } = await import('@telltale/testing');
  const { etcd, apiServer, kubectl } = await ensurePrograms();
  const programs = [etcd, apiServer, kubectl];
  if (new Set(programs.map(dirname)).size === 1) return dirname(etcd);

  // They are spread over PATH.
  const folder = join(root, '.cache', 'control-plane');
  mkdirSync(folder, { recursive: true });
  for (const program of programs.filter((path) => dirname(path) !== folder)) {
    const link = join(folder, basename(program));
    rmSync(link, { force: true });
    symlinkSync(program, link);
  }
  return folder;
}

programsFolder().then(console.log, (/** @type {unknown} */ error) =>
  fail(error instanceof Error ? error.message : String(error)),
);
