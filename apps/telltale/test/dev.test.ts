import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@telltale/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { borrowControlPlane } from '../../../tools/test/borrowed-control-plane.js';
import { readExamples } from '../src/dev/examples.js';
import { scratchFolder, startBinary, telltale } from './binary.js';
import { lamps, writePackage } from './outside/packages.js';

const scratch = scratchFolder();
const lamp = (name: string, bulb: unknown = true) =>
  `apiVersion: example.com/v1\nkind: Lamp\nmetadata: {name: ${name}}\nspec: {bulb: ${bulb}}\n`;

function project(name: string, manifest: object = {}) {
  const folder = join(scratch.folder, name);
  writePackage(folder, name, lamps(), manifest);
  mkdirSync(join(folder, 'examples'));
  return { folder, save: (path: string, content: string | Buffer) => writeFileSync(join(folder, path), content) };
}

function dev(args: string[], env = {}) {
  const running = startBinary(['dev', ...args], env);
  let from = 0;
  /** Saves, and waits for what is printed from then on. */
  async function after(change: () => unknown, ...expected: (string | RegExp)[]) {
    from = running.output.stdout.length;
    await change();
    for (const text of expected)
      await eventually(() => expect(running.output.stdout.slice(from) + running.output.stderr).toMatch(text), 120);
  }
  return { ...running, after };
}

describe('telltale dev', { timeout: 300_000 }, () => {
  it('follows TypeScript on a cluster of its own, and keeps the last good build', async () => {
    const { folder, save } = project('typed', { exports: './dist/index.js' });
    mkdirSync(join(folder, 'node_modules'));
    symlinkSync(join(import.meta.dirname, '../../../node_modules/typescript'), join(folder, 'node_modules/typescript'));
    const compilerOptions = { module: 'NodeNext', outDir: 'dist', rootDir: '.', lib: ['ES5'], types: [] };
    save('tsconfig.json', JSON.stringify({ compilerOptions, include: ['*.ts'] }));
    save('index.ts', `// @ts-nocheck\nimport { unit } from './unit.js';${lamps().replace("' watts'", 'unit')}`);
    save('unit.ts', "export const unit: string = ' watts';");
    save('examples/a.yaml', lamp('a'));
    const { after, child, ended, output } = dev([folder], { KUBECONFIG: scratch.file('unread', 'not: [valid') });

    await after(() => {}, 'Lamp default/a  Ready=True Lit: 40 watts');
    await after(
      () => save('unit.ts', "export const unit: string = ' W';"),
      /Running lamps, [\d.]+s after/,
      'Lit: 40 W',
    );
    await after(
      () => save('unit.ts', 'export const unit: string = 1;'),
      'unit.ts(1,14): error TS2322',
      'keeps running',
    );
    await after(() => save('examples/b.yaml', lamp('b')), 'Lamp default/b  Ready=True Lit: 40 W');
    await after(() => save('unit.ts', "export const unit = ''; throw Error('boom');"), /boom.*keeps running/);
    await after(() => save('examples/b.yaml', lamp('b', false)), 'NoBulb (terminal): Fit a bulb.');

    child.kill('SIGINT');
    expect(await ended).toMatchObject({ code: 0, stderr: '' });
    expect(() => readFileSync(/KUBECONFIG=(\S+)/.exec(output.stdout)![1]!)).toThrow(/ENOENT/);
  });

  it('follows JavaScript, settings and the CRD on a given cluster, and undoes no edit', async () => {
    const plane = await borrowControlPlane();
    onTestFinished(() => plane.stop());
    const { folder, save } = project('plain');
    save('examples/a.yaml', `${lamp('a')}---\n${lamp('b', 'true, colour: red')}`);
    const { after, child, ended } = dev([folder, '--kubeconfig', plane.kubeconfig]);
    const a = { apiVersion: 'example.com/v1', kind: 'Lamp', metadata: { name: 'a', namespace: 'default' } };

    await after(() => {}, 'Lit: 40 watts', /applying Lamp default\/b.*colour/);
    await after(() => plane.client.patch(a, { spec: { bulb: false } }), 'Ready=False NoBulb');
    await after(() => save('config.yaml', 'providers: {./: {wats: 1}}'), /wats.*keeps running/);
    await after(() => save('config.yaml', 'providers: {./: {watts: 60}}'), 'Running lamps');
    const coloured = lamps().replace('bulb: z.boolean()', '$&, colour: z.string().optional()');
    await after(() => save('entry.js', coloured), 'Applied CustomResourceDefinition', 'default/b  Ready=True Lit: 60');
    expect(await plane.client.get(a)).toMatchObject({ spec: { bulb: false } });

    // The worker holds the same pipes, so they close only once it has gone too.
    child.kill('SIGKILL');
    await ended;
  });

  it.each([
    ['a folder without a package', () => [scratch.folder], /has no package.json/],
    ['a context alone', () => [project('context').folder, '--context=prod'], /--context needs --kubeconfig/],
    ['a missing kubeconfig', () => [project('kube').folder, '--kubeconfig=/nonexistent'], /does not exist/],
  ])('refuses %s', async (_, args, cause) => {
    expect(await telltale('dev', ...args())).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(cause) });
  });

  it('reads examples as people save them, and names the file that it cannot read', () => {
    const { folder, save } = project('files');
    save('examples/1.YML', Buffer.from(`\uFEFF---\n${lamp('utf16')}---\n`.replaceAll('\n', '\r\n'), 'utf16le'));
    save('examples/2.json', '{"kind":"List","items":[{"apiVersion":"v1","kind":"Pod","metadata":{"name":"listed"}}]}');
    save('examples/3.yaml', 'a: [');
    save('examples/4.yaml', 'kind: Lamp');
    for (const skipped of ['kustomization.yaml', '.#1.yaml', 'README.md']) save(`examples/${skipped}`, 'a: [');
    const { objects, problems } = readExamples(folder);
    expect(objects.map(({ metadata }) => metadata.name)).toEqual(['utf16', 'listed']);
    expect(problems).toEqual([
      expect.stringContaining('examples/3.yaml is not valid YAML'),
      'examples/4.yaml: object 1 needs an apiVersion, a kind and a name',
    ]);
  });
});
