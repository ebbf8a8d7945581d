import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';

// The real scripts in a clone where npm, turbo, vitest and the binary are stand-ins that note how they were called.
let clone, env;

function write(path, content) {
  mkdirSync(dirname(join(clone, path)), { recursive: true });
  writeFileSync(join(clone, path), content, { mode: 0o755 });
}

beforeEach(() => {
  clone = realpathSync(mkdtempSync(join(tmpdir(), 'telltale-clone-')));
  cpSync(join(import.meta.dirname, '..'), join(clone, 'tools'), { recursive: true });
  const report = 'console.log(JSON.stringify([process.cwd(), ...process.argv.slice(2)])); process.exitCode = 7;';
  write('package-lock.json', '{}');
  write('apps/telltale/dist/telltale.js', report);
  write('node_modules/vitest/vitest.mjs', report);
  write('node_modules/.bin/turbo', '#!/bin/sh\necho chatter; echo "turbo $TURBO_TELEMETRY_DISABLED" >> calls');
  write('bin/npm', '#!/bin/sh\necho chatter; echo "npm $1" >> calls; touch node_modules/.package-lock.json');
  env = { PATH: `${clone}/bin:${process.env.PATH}`, INIT_CWD: join(clone, 'apps') };
});
afterEach(() => rmSync(clone, { recursive: true }));

const node = (...args) => spawnSync(process.execPath, args, { cwd: clone, env, encoding: 'utf8' });
const calls = () => readFileSync(join(clone, 'calls'), 'utf8').trim().split('\n');

test('start installs, builds without telemetry and runs the demo, which has standard output to itself', () => {
  const { stdout, stderr } = node('tools/start.mjs');
  expect(calls()).toEqual(['npm ci', 'turbo 1']);
  expect(JSON.parse(stdout)).toEqual([env.INIT_CWD, 'demo']);
  expect(stderr).not.toContain('chatter');
});

test('start hands on the arguments and the exit code', () => {
  const { stdout, status } = node('tools/start.mjs', 'explain', '-f', 'a b');
  expect([JSON.parse(stdout), status]).toEqual([[env.INIT_CWD, 'explain', '-f', 'a b'], 7]);
});

test('a signal reaches the binary', async () => {
  write(
    'apps/telltale/dist/telltale.js',
    `process.on('SIGTERM', () => process.exit(5)); setTimeout(() => {}, 30_000); console.log('up');`,
  );
  const child = spawn(process.execPath, ['tools/start.mjs'], { cwd: clone, env });
  await once(child.stdout, 'data');
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([5, null]);
});

test('test sets up and hands its arguments to vitest', () => {
  const { stdout, status } = node('tools/test.mjs', 'packages/core');
  expect([calls(), JSON.parse(stdout), status]).toEqual([['npm ci', 'npm run'], [clone, 'run', 'packages/core'], 7]);
});

test('it installs again only when the lock file is newer', () => {
  node('tools/build.mjs');
  node('tools/build.mjs');
  utimesSync(join(clone, 'node_modules/.package-lock.json'), 0, 0);
  node('tools/build.mjs');
  expect(calls()).toEqual(['npm ci', 'turbo 1', 'turbo 1', 'npm ci', 'turbo 1']);
});

test('a failed build is shown on standard error, and nothing runs', () => {
  write('node_modules/.bin/turbo', '#!/bin/sh\necho error TS2322; exit 2');
  expect(node('tools/start.mjs')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/TS2322\nThe build failed/),
  });
});

test('an old Node gets one plain message', () => {
  write('old.cjs', `Object.defineProperty(process.versions, 'node', { value: '20.18.3' });`);
  expect(node('--require', './old.cjs', 'tools/start.mjs')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^Telltale needs Node 20.19 or later, and this is 20.18.3.*\n$/),
  });
});
