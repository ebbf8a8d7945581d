// `npm run api` writes docs/api from the built packages. With `--check` it fails if those reports are stale.
import { join } from 'node:path';
import { build, fail, root } from '../bootstrap.mjs';
import { stalePages, writePages } from '../docs/folder.mjs';

await build();
// It needs the compiler, which may only now be installed.
const { apiReports } = await import('./reports.mjs');
const [folder, reports] = [join(root, 'docs', 'api'), await apiReports()];

if (process.argv.includes('--check')) {
  const stale = stalePages(folder, reports);
  if (stale.length > 0) {
    fail(`The public API differs from docs/api: ${stale.join(', ')}. Run npm run api, and review what it changes.`);
  }
} else {
  writePages(folder, reports);
}
