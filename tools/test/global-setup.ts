import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { ensurePrograms } from '../../packages/testing/src/control-plane/programs.js';

export default async function setup(project: TestProject) {
  // Installs once, with progress, what every worker would otherwise install in silence.
  await ensurePrograms();
  const scratch = mkdtempSync(join(tmpdir(), 'telltale-test-'));
  project.provide('scratch', scratch);
  return () => rmSync(scratch, { recursive: true });
}
