import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, expect, onTestFinished } from 'vitest';

/** A temporary folder, and a way to run commands there in which nothing leads back to the checkout. */
export async function openWorkshop() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'telltale-outside-')));
  const askedByName: string[] = [];
  const registry = createServer((request, response) => {
    askedByName.push(request.url!);
    response.writeHead(404).end();
  });
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  afterAll(() => {
    registry.close();
    rmSync(folder, { recursive: true, force: true });
    expect(askedByName, 'what npm asked a registry for under @telltale').toEqual([]);
  });

  const ofOuterRun = /^(npm_(config_local_prefix|command|package_|lifecycle_)|INIT_CWD$|NODE_PATH$|VITEST|NODE_ENV$)/;
  const env: NodeJS.ProcessEnv = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !ofOuterRun.test(name))),
    PATH: process.env
      .PATH!.split(delimiter)
      .filter((path) => !path.endsWith('node_modules/.bin'))
      .join(delimiter),
    'npm_config_@telltale:registry': `http://127.0.0.1:${(registry.address() as AddressInfo).port}/`,
    npm_config_audit: 'false',
    npm_config_prefer_offline: 'true',
  };

  /** Starts a command, which is killed when the test ends. */
  function start([command, ...args]: string[], options: { cwd?: string; env?: NodeJS.ProcessEnv } = {}) {
    const child = spawn(command, args, { cwd: options.cwd ?? folder, env: { ...env, ...options.env } });
    onTestFinished(() => void child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const)
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
  }

  /** Resolves to standard output, and fails the test unless the command succeeds. */
  async function run(...args: Parameters<typeof start>): Promise<string> {
    const { code, stdout, stderr } = await start(...args).ended;
    expect(code, `${args[0].join(' ')}\n${stdout}\n${stderr}`).toBe(0);
    return stdout;
  }

  return { folder, env, start, run };
}
