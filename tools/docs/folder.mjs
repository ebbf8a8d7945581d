// A folder that holds generated pages and no others.
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * The names of the pages that are missing, different or left over.
 * @param {string} folder
 * @param {ReadonlyMap<string, string>} pages
 * @returns {string[]}
 */
export function stalePages(folder, pages) {
  const stored = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.md')) : [];
  return [...new Set([...pages.keys(), ...stored])]
    .filter((name) => !stored.includes(name) || readFileSync(join(folder, name), 'utf8') !== pages.get(name))
    .sort();
}

/**
 * @param {string} folder
 * @param {ReadonlyMap<string, string>} pages
 * @returns {void}
 */
export function writePages(folder, pages) {
  mkdirSync(folder, { recursive: true });
  for (const name of stalePages(folder, pages)) {
    const page = pages.get(name);
    if (page === undefined) rmSync(join(folder, name));
    else writeFileSync(join(folder, name), page);
  }
}
