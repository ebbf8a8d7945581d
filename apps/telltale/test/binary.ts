import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject, onTestFinished } from 'vitest';

const BINARY = join(import.meta.dirname, '../dist/telltale.js');

/** Starts the built binary. It is killed when the test ends. */
export function startBinary(args: string[], env: NodeJS.ProcessEnv = {}, binary = BINARY) {
  const child = spawn(process.execPath, [binary, ...args], { env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  return { child, output, ended };
}

/** Runs the built binary to its end. */
export const telltale = (...args: string[]) => startBinary(args).ended;

/** A folder that lasts as long as the run. */
export function scratchFolder() {
  const folder = mkdtempSync(join(inject('scratch'), 'folder-'));
  const file = (name: string, content: string | Buffer) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  return { folder, file };
}
