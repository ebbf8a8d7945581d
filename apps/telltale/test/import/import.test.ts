// tools/test/upstream/import.mjs compiles what is written.
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { conditionMatchers, crdOf, eventually, startProvider } from '@telltale/testing';
import type { ControlPlane } from '@telltale/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { borrowControlPlane } from '../../../../tools/test/borrowed-control-plane.js';
import { crdsAt } from '../../src/import/from-files.js';
import { planFiles, writeFiles } from '../../src/import/write.js';
import { scratchFolder, telltale } from '../binary.js';

expect.extend(conditionMatchers);

const POTS = join(import.meta.dirname, 'pots.yaml');
const YAML = readFileSync(POTS, 'utf8');
const CRD = parse(YAML);
const { folder, file } = scratchFolder();
const plan = (...paths: string[]) => planFiles(paths.flatMap(crdsAt), 'out');
const changed = (spec: object) => JSON.stringify({ ...CRD, spec: { ...CRD.spec, ...spec } });

// Inside the repository, so that `@telltale/core` resolves.
const CACHE = join(import.meta.dirname, '../../../../.cache');
mkdirSync(CACHE, { recursive: true });
const project = mkdtempSync(join(CACHE, 'import-'));
afterAll(() => rmSync(project, { recursive: true }));
writeFiles(planFiles(crdsAt(POTS), project), project);
const imported = await import(join(project, 'pots.example.com.ts'));

describe('a declaration', () => {
  const { Pot, PotV1beta1 } = imported;
  const head = { apiVersion: 'example.com/v1', kind: 'Pot', metadata: { name: 'a', uid: 'u', resourceVersion: '1' } };

  it('exists for each served version, and the stored one has the name of the kind', () => {
    expect(Object.keys(imported).sort()).toEqual(['Pot', 'PotV1beta1']);
    const names = { kind: 'Pot', plural: 'pots', shortNames: ['pt'], namespaced: true };
    expect(Pot).toMatchObject({ ...names, apiVersion: 'example.com/v1', statusSubresource: true });
    expect(PotV1beta1).toMatchObject({ ...names, apiVersion: 'example.com/v1beta1', statusSubresource: false });
  });

  it.each([
    { clay: "potter's", litres: 2 ** 60, port: 80, lid: null, 'max-heat': 0.5, notes: [1, { a: null }] },
    { clay: 'a\\b', litres: 0, port: 'http', handles: [{ side: 'left' }], maker: { constructor: 'x', name: 'y' } },
    { clay: 'red', maker: {}, manifest: { kind: 'Job', metadata: { labels: { a: 'b' } }, spec: { any: 1 } } },
  ])('reads the whole of %j', (spec) => {
    const content = { spec, data: { a: 'b' }, status: {} };
    expect(Pot.parse({ ...head, ...content })).toEqual({ ...head, ...content });
    expect(PotV1beta1.parse({ ...head, ...content }).spec).toEqual(spec);
  });

  it.each([
    [{}, 'spec.clay'],
    [{ clay: 'blue' }, 'spec.clay'],
    [{ clay: 'red', litres: '1' }, 'spec.litres'],
    [{ clay: 'red', handles: [{}] }, 'spec.handles[0].side'],
  ])('refuses %j, which its type rules out', (spec, field) => {
    expect(() => Pot.parse({ ...head, spec })).toThrow(field);
  });
});

describe('files', () => {
  const json = JSON.stringify(CRD, null, 2);
  const { apiVersion, kind, ...bare } = CRD;

  it.each([
    ['JSON', json],
    ['JSON values in a row', `{"kind": "Namespace"}\n${json}\n`],
    ['Windows line ends and a byte order mark', `\uFEFF${YAML.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\uFEFF${YAML}`, 'utf16le')],
    ["a release's manifests", `---\nkind: Namespace\n---\n# nothing\n---\n${YAML}---\n${YAML}`],
    ["kubectl's list", stringify({ kind: 'List', items: [CRD] })],
    ["the API server's list", JSON.stringify({ apiVersion, kind: `${kind}List`, items: [bare] })],
  ])('may be %s', (_, content) => {
    expect(plan(file('form.yaml', content))).toEqual(plan(POTS));
  });

  it('are found below a folder, among templates and patches', () => {
    mkdirSync(join(folder, 'config/bases'), { recursive: true });
    file('config/bases/pots.yml', YAML);
    file('config/template.yaml', '{{ if }}: [');
    file('config/patch.yaml', stringify({ apiVersion, kind, spec: { conversion: { strategy: 'Webhook' } } }));
    expect(plan(join(folder, 'config'))).toEqual(plan(POTS));
  });

  it('that disagree on a CRD are both imported, with a warning', () => {
    const { files, warnings } = plan(POTS, file('other.json', changed({ scope: 'Cluster' })));
    expect(files.map(({ path }) => path)).toEqual(['out/pots.example.com.ts', 'out/pots.example.com_2.ts']);
    expect(warnings).toEqual([expect.stringMatching(/other.json differs from the one in .*pots.yaml/)]);
  });

  it.each([
    ['', /holds no CustomResourceDefinition/],
    [YAML.replace('  scope', '\tscope'), /at line 8: indent with spaces/],
    [`{{- if .Values.crds }}\n${YAML}{{- end }}`, /render a chart with "helm template" first/],
    [YAML.replace('k8s.io/v1', 'k8s.io/v1beta1'), /apiVersion: must be apiextensions.k8s.io\/v1/],
    [changed({ group: '../../example.com' }), /spec.group: must be a domain name/],
    [changed({ names: { kind: 'Pot()', plural: 'pots' } }), /spec.names.kind: must be letters/],
  ])('are refused with the cause (%#)', (content, cause) => {
    expect(() => plan(file('bad.yaml', content))).toThrow(cause);
  });

  it('replace an earlier import, but nothing that was written by hand', () => {
    const out = join(folder, 'twice');
    const write = (path: string) => writeFiles(planFiles(crdsAt(path), out), out);
    write(POTS);
    write(file('newer.json', changed({ scope: 'Cluster' })));
    expect(readFileSync(join(out, 'pots.example.com.ts'), 'utf8')).toContain("scope: 'Cluster'");
    const own = file('twice/pots.example.com.ts', 'mine');
    expect(() => write(POTS)).toThrow(/exists and was not imported/);
    expect(readFileSync(own, 'utf8')).toBe('mine');
  });
});

describe('on a cluster', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await borrowControlPlane({ crds: [CRD] });
  });
  afterAll(() => plane.stop());
  const run = (word: string, out: string) => telltale('import', word, '--out', out, '--kubeconfig', plane.kubeconfig);

  it('takes a kind as kubectl does', async () => {
    const out = join(folder, 'live');
    const stdout = expect.stringContaining('Pot (example.com/v1), PotV1beta1 (example.com/v1beta1)');
    expect(await run('pt', out)).toEqual({ code: 0, stdout, stderr: '' });
    expect(readdirSync(out)).toEqual(['pots.example.com.ts']);
    // The server sorts the fields.
    const linesIn = (at: string) => readFileSync(join(at, 'pots.example.com.ts'), 'utf8').split('\n').sort();
    expect(linesIn(out)).toEqual(linesIn(project));
  });

  it.each([
    ['potts', /no file or folder, and no kind in the cluster. Did you mean pots/i],
    ['deployments', /has no CRD/],
    ['crds/pots.yaml', /crds\/pots.yaml cannot be read/],
  ])('refuses %s, and writes nothing', async (word, cause) => {
    const out = join(folder, 'refused');
    expect(await run(word, out)).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
    expect(existsSync(out)).toBe(false);
  });

  it('an imported kind is read, and is a child', async () => {
    copyFileSync(join(import.meta.dirname, 'usage.ts'), join(project, 'usage.ts'));
    const { default: copies } = await import(join(project, 'usage.ts'));
    await plane.installCrds([crdOf(copies.controllers.copies.resource)]);
    const running = await startProvider(plane, copies);
    onTestFinished(() => running.stop());

    const { client } = plane;
    const namespace = await plane.createNamespace();
    const named = (kind: string, name: string) => ({
      apiVersion: 'example.com/v1',
      kind,
      metadata: { name, namespace },
    });
    await client.create({ ...named('Pot', 'first'), spec: { clay: 'red', litres: 3 } });
    const copy = await client.create({ ...named('Copy', 'second'), spec: { of: 'first' } });
    await eventually(async () =>
      expect((await client.get<any>(named('Pot', 'second'))).spec).toEqual({ clay: 'red', glaze: 'clear', litres: 6 }),
    );
    const conditions = [{ type: 'Ready', status: 'False', reason: 'Cracked', message: 'it cracked in the kiln' }];
    await client.patchStatus(named('Pot', 'second'), { phase: 'Cold', conditions });
    await eventually(async () =>
      expect(await client.get(copy)).toHaveCondition('Ready', { message: /cracked in the kiln/ }),
    );
  });
});
