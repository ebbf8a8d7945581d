import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

export const PROGRAM_NAMES = ['etcd', 'kube-apiserver', 'kubectl'];

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'telltale-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Writes executable shell scripts and returns their folder. */
export function writeScripts(folder: string, scripts: Record<string, string>) {
  mkdirSync(folder, { recursive: true });
  for (const [name, body] of Object.entries(scripts)) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  return folder;
}
