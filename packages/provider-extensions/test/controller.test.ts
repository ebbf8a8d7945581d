// The provider on a real API server. Catalogs, registries and kapp-controller are stand-ins on loopback.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { conditionMatchers, crdsOf, eventually, playDemo, startProvider } from '@telltale/testing';
import type { ControlPlane, StartOptions } from '@telltale/testing';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { borrowControlPlane } from '../../../tools/test/borrowed-control-plane.js';
import { BundleVersion } from '../src/app/record.js';
import demo from '../src/demo/index.js';
import { KappStandIn } from '../src/demo/kapp-controller.js';
import { listen, type Loopback } from '../src/demo/loopback.js';
import { RegistryStandIn, archiveOf } from '../src/demo/registry.js';
import extensions from '../src/index.js';
import { configMapOf, crdWith, csvOf } from './bundle-fixtures.js';
import { entriesOf, jsonLines, type Release } from './fixtures.js';

expect.extend(conditionMatchers);

const images = new RegistryStandIn();
const pulls: string[] = [];
let plane: ControlPlane;
let registry: Loopback;

beforeAll(async () => {
  plane = await borrowControlPlane({ crds: crdsOf(extensions) });
  registry = await listen((request, response) => {
    pulls.push(request.url!);
    images.serve(request, response);
  });
});
afterAll(() => Promise.all([plane?.stop(), registry?.stop()]));

const catalogOf = (releases: Release[]) => jsonLines(entriesOf('kiln', releases));
const inRegistry = (version: string, tag: string, replaces?: string) => ({
  version,
  replaces,
  image: `images.invalid/kiln:${tag}`,
  properties: [],
});

/** A provider and an Extension in a namespace of their own. */
async function setUp(releases: Release[], { settings, ...options }: StartOptions = {}, spec = {}) {
  const { client } = plane;
  const catalog = { answer: (response: ServerResponse): unknown => response.end(catalogOf(releases)) };
  const server = await listen((_, response) => catalog.answer(response));
  const namespace = await plane.createNamespace();
  const running = await startProvider(plane, extensions, {
    ...options,
    namespaces: [namespace],
    settings: {
      catalogs: [{ name: 'main', url: server.url }],
      catalogPollInterval: '200ms',
      registryMirrors: { 'images.invalid': registry.url },
      ...settings,
    },
  });
  onTestFinished(async () => void (await running.stop(), await server.stop()));

  const metadata = { name: 'kiln', namespace };
  const source = { sourceType: 'package', package: { name: 'kiln', version: releases[0]!.version } };
  const ref = await client.create({
    apiVersion: 'olm.operatorframework.io/v1alpha1',
    kind: 'Extension',
    metadata,
    spec: { serviceAccountName: 'installer', source, ...spec },
  });
  const app = { apiVersion: 'kappctrl.k14s.io/v1alpha1', kind: 'App', metadata };
  const kapp = new KappStandIn(client, app);
  const shows = (type: string, reason: string, message = /^/) =>
    eventually(async () => {
      const extension = await client.get<any>(ref);
      expect(extension).toHaveCondition(type, { reason, message, observedGeneration: extension.metadata.generation });
      return extension;
    });
  const appOnce = (check: (app: any) => unknown) =>
    eventually(async () => {
      const found = await client.get<any>(app);
      return Boolean(found && check(found)) && found;
    });
  return {
    running,
    catalog,
    ref,
    app,
    kapp,
    shows,
    appOnce,
    ask: (version: string) => client.patch(ref, { spec: { source: { package: { version } } } }),
    secrets: () => client.list<any>({ apiVersion: 'v1', kind: 'Secret', metadata }),
    async install() {
      await appOnce(() => true);
      await kapp.succeed();
      await shows('Progressing', 'NothingToDo');
    },
  };
}
const PLAIN = [{ version: '1.0.0' }, { version: '2.0.0', replaces: '1.0.0' }];
const remove = (secret: any) => plane.client.delete({ ...secret, apiVersion: 'v1', kind: 'Secret' });

test('the demo story ends as it should', async () => {
  await expect(playDemo(plane, extensions, demo)).resolves.toBeUndefined();
});

test('Installed is Unknown while the record cannot be read, and the Extension can still be deleted', async () => {
  const { install, shows, app, ref, ask } = await setUp(PLAIN);
  await install();
  await plane.client.patch(app, { metadata: { annotations: { 'telltale.dev/installed': '{"package":' } } });
  await ask('2.0.0');
  const extension = await shows('Installed', 'InstallationStatusUnknown', /telltale.dev\/installed/);
  expect(extension.status.installedBundle).toEqual({ name: 'kiln.v1.0.0', version: '1.0.0' });
  expect(extension).toHaveCondition('Progressing', { status: 'True', message: /cannot be read/ });
  expect((await plane.client.get(app))!.metadata.generation).toBe(1);
  await plane.client.delete(ref);
  await eventually(async () =>
    expect([await plane.client.get(ref), await plane.client.get(app)]).toEqual([undefined, undefined]),
  );
});

test('a cut-off or malformed catalog keeps the last good copy', async () => {
  const { running, catalog, shows, ask } = await setUp(PLAIN, {}, { paused: true });
  const newer = catalogOf([{ version: '3.0.0' }]);
  const faults: [RegExp, typeof catalog.answer][] = [
    [/no answer/, (response) => response.write(newer, () => response.destroy())],
    [/cut off/, (response) => response.end(newer.slice(0, -5))],
    [/line 5: expected an object/, (response) => response.end(`${newer}<html>`)],
  ];
  for (const [at, [warning, answer]] of faults.entries()) {
    catalog.answer = answer;
    await eventually(() =>
      running.logs.some(({ msg }) => msg.startsWith('Keeping the last good copy') && warning.test(msg)),
    );
    await ask(PLAIN[at % 2]!.version);
    await shows('Resolved', 'Success');
  }
});

test('a changed service account is carried out while the catalog lacks the package', async () => {
  const { install, catalog, shows, ref, appOnce } = await setUp(PLAIN);
  await install();
  catalog.answer = (response) => response.end();
  expect(await shows('Resolved', 'ResolutionFailed')).toHaveCondition('Progressing', { reason: 'NothingToDo' });
  await plane.client.patch(ref, { spec: { serviceAccountName: 'other' } });
  await appOnce(({ spec }) => spec.serviceAccountName === 'other');
  await shows('Progressing', 'Upgrading', /^upgrading to kiln.v1.0.0$/);
});

test('an Extension without a spec, which the CRD takes, is told so', async () => {
  const { ref, shows } = await setUp(PLAIN, {}, { paused: true });
  await plane.client.patch(ref, { spec: null });
  await shows('Progressing', 'InstallFailed', /spec.source names no package/);
});

test('an orphaning delete leaves the App alone', async () => {
  const { install, shows, ref, app } = await setUp(PLAIN);
  await install();
  await plane.client.delete(ref, { propagationPolicy: 'Orphan' });
  await shows('Progressing', 'Uninstalling');
  expect(await plane.client.get(app)).toBeDefined();
});

test('caFile makes a private CA trusted, for catalogs and registries', async () => {
  const [key, cert] = [join(plane.directory, 'private.key'), join(plane.directory, 'private.pem')];
  const flags =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=private -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...flags.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (request, response) => {
    if (request.url === '/catalog')
      response.end(catalogOf([{ version: '1.0.0', image: `${host}/kiln:tls`, properties: [] }]));
    else images.serve(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as any).port}`;
  await images.pushBundle([csvOf()], 'tls');
  const catalogs = [{ name: 'private', url: `https://${host}/catalog` }];

  await (
    await setUp(PLAIN, { settings: { catalogs } })
  ).shows('Resolved', 'ResolutionFailed', /"private".*SELF_SIGNED/);
  const trusting = await setUp(PLAIN, { settings: { catalogs, caFile: cert } });
  await trusting.appOnce(({ spec }) => spec.fetch[0].inline);
  await expect(startProvider(plane, extensions, { settings: { caFile: key } })).rejects.toThrow(
    'holds no PEM certificate',
  );
});

test('a layer that leaves the bundle, and an object too large, are refused with a condition', async () => {
  const layers = [images.store('application/vnd.oci.image.layer.v1.tar', await archiveOf([{ name: '../x' }]))];
  images.store('application/vnd.oci.image.manifest.v1+json', { layers }, 'escaping');
  await images.pushBundle([csvOf(), configMapOf('big', 1_000_000)], 'big');
  const { shows, ask, secrets } = await setUp([inRegistry('1.0.0', 'escaping'), inRegistry('2.0.0', 'big')]);
  await shows('Progressing', 'InstallFailed', /outside the bundle/);
  await ask('2.0.0');
  await shows('Progressing', 'InstallFailed', /too large/);
  expect(await secrets()).toEqual([]);
  expect(pulls.filter((path) => path.endsWith('/big'))).toHaveLength(1);
});

test('a lost Secret is made again while an unsafe upgrade is refused', async () => {
  const crd = crdWith({ properties: { glaze: { type: 'string' } } });
  await plane.installCrds([crd]);
  await images.pushBundle([csvOf(), crd], 'safe');
  await images.pushBundle([csvOf(), crdWith({})], 'unsafe');
  const { install, shows, ask, secrets, kapp } = await setUp([
    inRegistry('1.0.0', 'safe'),
    inRegistry('2.0.0', 'unsafe', '1.0.0'),
  ]);
  await install();
  await ask('2.0.0');
  await shows('Progressing', 'UpgradeFailed', /unsafe CRD change to pots.example.com: v1.spec.glaze/);
  const [secret] = await secrets();
  await remove(secret);
  await kapp.fail('fetch', 'secret not found');
  await eventually(async () => expect((await secrets()).map(({ data }) => data)).toEqual([secret.data]));
});

test.each(['recorded', 'unrecorded', 'unrecorded and lost'])(
  'a CRD that an upgrade drops stays in the App (%s)',
  async (how) => {
    const crd = crdWith({}, { group: `${how.replaceAll(' ', '-')}.example.com` });
    await plane.installCrds([crd]);
    await images.pushBundle([csvOf(), crd], 'with-crd');
    await images.pushBundle([csvOf()], 'without-crd');
    const releases = [
      inRegistry('1.0.0', 'with-crd'),
      inRegistry('2.0.0', 'without-crd', '1.0.0'),
      inRegistry('3.0.0', 'without-crd', '2.0.0'),
    ];
    const { install, shows, ask, secrets, kapp, app, appOnce } = await setUp(
      releases,
      {},
      { skipCRDUpgradeSafetyCheck: true },
    );
    await install();
    if (how !== 'recorded') {
      const { dataHolders, ...released } = JSON.parse(
        (await appOnce(() => true)).metadata.annotations['telltale.dev/target'],
      );
      await plane.client.patch(app, { metadata: { annotations: { 'telltale.dev/target': JSON.stringify(released) } } });
    }
    if (how.endsWith('lost')) await remove((await secrets())[0]);
    for (const [at, version] of ['2.0.0', '3.0.0'].entries()) {
      await ask(version);
      const { spec, metadata } = await appOnce(({ metadata }) => metadata.annotations[BundleVersion.name] === version);
      expect(metadata.generation, `after upgrade ${at + 1}`).toBe(2);
      const { data } = (await secrets()).find(
        ({ metadata }) => metadata.name === spec.fetch[0].inline.pathsFrom[0].secretRef.name,
      );
      expect(Object.values<string>(data).map((file) => JSON.parse(atob(file)).metadata)).toContainEqual({
        name: crd.metadata.name,
        annotations: { 'kapp.k14s.io/noop': '' },
      });
      await kapp.succeed();
      await shows('Installed', 'InstallSucceeded', new RegExp(version));
    }
  },
);

test('if a lost Secret renders differently, the App gets the new one', async () => {
  await images.pushBundle([csvOf()], 'moving');
  const { install, shows, secrets, kapp, appOnce } = await setUp([inRegistry('1.0.0', 'moving')]);
  await install();
  await images.pushBundle([csvOf(), configMapOf('more', 1)], 'moving');
  await remove((await secrets())[0]);
  await kapp.fail('fetch', 'secret not found');
  const { spec } = await appOnce(({ metadata }) => metadata.generation === 2);
  expect(spec.fetch[0].inline.pathsFrom).toEqual(
    (await secrets()).map(({ metadata: { name } }) => ({ secretRef: { name } })),
  );
  await shows('Progressing', 'Upgrading');
});

test('in shadow mode a bundle is pulled once, and nothing is written', async () => {
  await images.pushBundle([csvOf()], 'shadow');
  const { running, ref, secrets } = await setUp([inRegistry('1.0.0', 'shadow')], { mode: 'shadow' });
  const wouldCreate = () =>
    running.passes.filter((pass) => JSON.stringify(pass).includes('"verb":"create","kind":"App"')).length;
  await eventually(() => wouldCreate() >= 3);
  expect(pulls.filter((path) => path.endsWith('/shadow'))).toHaveLength(1);
  expect([await secrets(), (await plane.client.get<any>(ref)).status]).toEqual([[], undefined]);
});
