import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';

const isInstalled = spawnSync('promtool', ['--version']).error === undefined;

/** Without promtool it says what it left out. In CI it runs all the same, and so fails. */
export function itWithPromtool(title: string, test: () => unknown) {
  if (isInstalled || process.env.CI) return it(title, test);
  process.stderr.write(`Left out, as promtool (Debian's prometheus) is not on PATH: ${title}\n`);
  return it.skip(title, test);
}

/** Fails with promtool's own words. */
export function promtool(args: string[], input?: string) {
  const { error, status, stdout, stderr } = spawnSync('promtool', args, { input, encoding: 'utf8' });
  if (error) throw new Error(`promtool (Debian's prometheus) could not be run: ${error.message}`);
  expect(status, stdout + stderr).toBe(0);
}
