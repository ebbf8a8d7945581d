import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { describeProvider } from '../../apps/telltale/src/commands/describe-provider.js';
import backups from '../../packages/core/test/fixtures/backups.js';
import { stalePages, writePages } from '../docs/folder.mjs';
import { referencePage } from '../docs/reference-page.mjs';

const read = (path) => readFileSync(join(import.meta.dirname, '../..', path), 'utf8');

it('finds pages that are edited, missing or left over, and repairs them', () => {
  const folder = mkdtempSync(join(tmpdir(), 'telltale-docs-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const pages = new Map(['edited.md', 'fresh.md', 'missing.md'].map((name) => [name, 'generated']));
  writeFileSync(join(folder, 'fresh.md'), 'generated');
  for (const name of ['edited.md', 'left-over.md']) writeFileSync(join(folder, name), 'by hand');

  expect(stalePages(folder, pages)).toEqual(['edited.md', 'left-over.md', 'missing.md']);
  writePages(folder, pages);
  expect(stalePages(folder, pages)).toEqual([]);
});

it('puts reasons, timeouts and settings on a reference page, with their text intact', () => {
  const provider = describeProvider(backups);
  provider.settings[0]!.description = 'a|b <name> `<code>`';
  const page = referencePage(provider);
  expect(page).toContain('| `False` | `TimedOut` | The job ran out of time. |');
  expect(page).toContain('| `job` | `15m` | `jobTimeout` | `example.com/job-timeout` |');
  expect(page).toContain('| `archiveUrl` | URL | required | a\\|b &lt;name> `<code>` |');
});

it('shows the smallest provider as the tests run it', () => {
  expect(read('docs/concepts.md')).toContain(read('packages/core/test/fixtures/backups.ts'));
});

it("shows the web app's controller as the example has it", () => {
  const [, shown] = /```ts\n(.+?)```/s.exec(read('README.md'))!;
  expect(read('examples/webapp/src/index.ts')).toContain(shown);
});

it('shows the story as the scaffold has it', () => {
  const [shown] = /const story.+?^};/ms.exec(read('docs/testing.md'))!;
  expect(read('apps/telltale/scaffold/test/conformance.test.ts')).toContain(shown);
});

it('has no link to a file or a heading that is not there', () => {
  const inside = (folder, options?) =>
    readdirSync(join(import.meta.dirname, '../..', folder), options).map((name) => `${folder}/${name}`);
  const paths = [
    'README.md',
    'CONTRIBUTING.md',
    ...inside('docs', { recursive: true }).filter((page) => page.endsWith('.md')),
    ...[...inside('packages'), ...inside('examples')]
      .map((folder) => `${folder}/README.md`)
      .filter((page) => existsSync(join(import.meta.dirname, '../..', page))),
  ];
  const anchorsOf = (path) =>
    [...read(path).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
      title!
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = paths.flatMap((path) =>
    [
      ...read(path)
        .replace(/```.+?```/gs, '')
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g),
    ].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(path), file) : path;
      const exists = existsSync(join(import.meta.dirname, '../..', target));
      return exists && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${path}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
