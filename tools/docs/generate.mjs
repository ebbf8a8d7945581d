// `npm run docs` writes docs/reference from the providers' declarations. With `--check` it fails if they are stale.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { fail, root } from '../bootstrap.mjs';
import { stalePages, writePages } from './folder.mjs';
import { referencePage } from './reference-page.mjs';

const folder = join(root, 'docs', 'reference');
const binary = join(root, 'apps', 'telltale', 'dist', 'telltale.js');

/** @type {unknown} */
const listing = JSON.parse(execFileSync(process.execPath, [binary, 'providers', '-o', 'json'], { encoding: 'utf8' }));
const { providers } = /** @type {{ providers: import('./reference-page.mjs').Provider[] }} */ (listing);

/** @type {Map<string, string>} */
const pages = new Map();
for (const provider of providers) {
  const filepath = join(folder, `${provider.name}.md`);
  pages.set(
    `${provider.name}.md`,
    await format(referencePage(provider), { ...(await resolveConfig(filepath)), filepath }),
  );
}

if (process.argv.includes('--check')) {
  const stale = stalePages(folder, pages);
  if (stale.length > 0) fail(`Stale in docs/reference: ${stale.join(', ')}. Run npm run docs.`);
} else {
  writePages(folder, pages);
}
