import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { crdOf } from '@telltale/testing';
import { beforeAll, expect, it } from 'vitest';
import { parse } from 'yaml';
import { Notice } from '../scaffold/src/notice.js';
import { scratchFolder, startBinary } from './binary.js';

// tools/test/outside-checkout installs, builds, tests and runs the result.
const { folder, file } = scratchFolder();

// `npm test` only bundles. The scaffold goes into a copy, since its tarballs may lack a compiled SDK.
const app = join(import.meta.dirname, '..');
const copy = scratchFolder().folder;
beforeAll(() => {
  for (const name of ['package.json', 'dist']) cpSync(join(app, name), join(copy, name), { recursive: true });
  execFileSync(process.execPath, [join(app, 'pack-scaffold.mjs'), join(copy, 'dist')]);
});
const telltale = (...args: string[]) => startBinary(args, {}, join(copy, 'dist', 'telltale.js')).ended;

it('names the provider after its folder, and depends on tarballs that are there', async () => {
  const target = join(folder, 'new', 'telltale-provider-Bill_Boards');
  mkdirSync(join(target, '.git'), { recursive: true });
  expect(await telltale('create-provider', target)).toMatchObject({ code: 0, stderr: '' });
  const read = (path: string) => readFileSync(join(target, path), 'utf8');

  const { name, devDependencies } = JSON.parse(read('package.json'));
  expect(name).toBe('telltale-provider-bill-boards');
  for (const sdk of ['core', 'runtime', 'testing'])
    expect(existsSync(join(target, devDependencies[`@telltale/${sdk}`].replace(/^file:/, '')))).toBe(true);
  expect(read('.gitignore')).toContain('node_modules');
  expect(read('Containerfile')).toMatch(/localhost\/telltale:\d.*\/node_modules\/telltale-provider-bill-boards/s);
  expect(parse(read('crd.yaml').replaceAll('bill-boards', 'my-notices'))).toEqual(crdOf(Notice));
});

it.each([
  [[folder], /is not an empty folder/],
  [[file('a-file', '')], /is not an empty folder/],
  [[join(folder, 'a-file', 'below')], /Cannot write to/],
  [[join(folder, 'extensions')], /clashes with a built-in provider/],
  [[join(folder, '2027')], /"2027" cannot name a provider.*--name/],
  [[join(folder, 'fine'), '--name', 'Not Fine'], /"Not Fine" cannot name a provider/],
])('refuses case %# and writes nothing', async (args, cause) => {
  const before = readdirSync(folder);
  expect(await telltale('create-provider', ...args)).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
  expect(readdirSync(folder)).toEqual(before);
});
