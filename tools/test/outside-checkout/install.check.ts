import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { root } from '../../bootstrap.mjs';
import { openWorkshop } from './workshop.js';

const { folder, run } = await openWorkshop();

async function expectToWork(prefix: string) {
  const telltale = join(prefix, 'bin', 'telltale');
  expect(await run([telltale, 'demo'])).toMatch(/^(\d+) of \1 stories ended as they should/m);
  expect(await run([join(prefix, 'bin', 'kubectl-telltale'), '--version'])).toContain('@telltale/core');
  await run([telltale, 'create-provider', join(prefix, 'mine')]);
  expect(readdirSync(join(prefix, 'mine', 'sdk'))).toHaveLength(3);
  expect(existsSync(join(prefix, 'lib/node_modules/telltale/node_modules'))).toBe(false);
}

it('works after npm install -g of the tarball from npm pack', async () => {
  const [{ filename }] = JSON.parse(await run(['npm', 'pack', '--json', '--pack-destination', folder], { cwd: root }));
  const prefix = join(folder, 'from-tarball');
  await run(['npm', 'install', '-g', '--prefix', prefix, join(folder, filename)]);
  await expectToWork(prefix);
});

it('works after npm install -g --install-links of a git URL', async () => {
  // A repository of the files as they are now, so that what is not yet committed counts too.
  const cwd = join(folder, 'repository');
  const listing = await run(['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: root });
  for (const path of listing.split('\0').filter((name) => name && existsSync(join(root, name))))
    cpSync(join(root, path), join(cwd, path));
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  await run(['git', 'init', '--quiet'], { cwd });
  await run(['git', 'add', '--all'], { cwd });
  await run(['git', ...identity, 'commit', '--quiet', '--message', 'Everything'], { cwd });

  const prefix = join(folder, 'from-git');
  await run(['npm', 'install', '-g', '--prefix', prefix, '--install-links', `git+${pathToFileURL(cwd)}`]);
  await expectToWork(prefix);
});
