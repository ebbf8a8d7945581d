import { ensurePrograms } from '../../packages/testing/src/control-plane/programs.js';

/** Installs once, with progress, what every worker would otherwise install in silence. */
export default async function setup() {
  await ensurePrograms();
}
