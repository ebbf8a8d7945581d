// The controller of ClusterCatalogs on a real API server, with a stand-in registry on loopback.
import { FakeClock, conditionMatchers, crdsOf, eventually, startProvider } from '@telltale/testing';
import type { ControlPlane, StartOptions } from '@telltale/testing';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { borrowControlPlane } from '../../../tools/test/borrowed-control-plane.js';
import { listen, type Loopback } from '../src/demo/loopback.js';
import { RegistryStandIn } from '../src/demo/registry.js';
import extensions from '../src/index.js';
import { entriesOf, jsonLines } from './fixtures.js';

expect.extend(conditionMatchers);

const IMAGE = 'images.invalid/catalog';
const images = new RegistryStandIn();
let plane: ControlPlane;
let registry: Loopback;

beforeAll(async () => {
  [plane, registry] = await Promise.all([borrowControlPlane({ crds: crdsOf(extensions) }), listen(images.serve)]);
});
afterAll(() => Promise.all([plane?.stop(), registry?.stop()]));

async function start(options: StartOptions = {}) {
  const settings = {
    controllers: ['cluster-catalog', 'extension'],
    registryMirrors: { 'images.invalid': registry.url },
  };
  const running = await startProvider(plane, extensions, { ...options, settings });
  onTestFinished(() => running.stop());
  return running;
}

async function push(tag: string, version: string, content = jsonLines(entriesOf('kiln', [{ version }]))) {
  return `${IMAGE}@${(await images.pushCatalog([[{ name: 'configs/kiln.json', content }]], tag)).digest}`;
}

async function create(name: string, image: object, metadata = {}) {
  const { client } = plane;
  const spec = { source: { type: 'Image', image } };
  const ref = await client.create({
    apiVersion: 'olm.operatorframework.io/v1',
    kind: 'ClusterCatalog',
    metadata: { name, ...metadata },
    spec,
  });
  onTestFinished(async () => void (await client.delete(ref)));
  const shows = (serving: string, progressing: string, resolved?: string, message = /^/) =>
    eventually(async () => {
      const catalog = await client.get<any>(ref);
      const observedGeneration = catalog.metadata.generation;
      expect(catalog).toHaveCondition('Serving', { reason: serving, observedGeneration });
      expect(catalog).toHaveCondition('Progressing', { reason: progressing, message, observedGeneration });
      expect(catalog.status.resolvedSource?.image.ref).toBe(resolved);
      return catalog;
    });
  return { ref, shows, ask: (change: object) => client.patch(ref, { spec: { source: { image: change } } }) };
}

/** Waits until a new, paused Extension resolves to `version`. */
async function resolvesTo(version: string) {
  const extension = await plane.client.create({
    apiVersion: 'olm.operatorframework.io/v1alpha1',
    kind: 'Extension',
    metadata: { name: 'kiln', namespace: await plane.createNamespace() },
    spec: { paused: true, serviceAccountName: 'a', source: { sourceType: 'package', package: { name: 'kiln' } } },
  });
  await eventually(async () =>
    expect((await plane.client.get<any>(extension)).status.resolvedBundle.version).toBe(version),
  );
}

test('serves an image, keeps it while the next is bad, also after a restart, and can be taken out of use', async () => {
  const [good, bad] = [await push('good', '1.0.0'), await push('bad', '', '{')];
  const first = await start();
  const { ref, shows, ask } = await create('main', { ref: `${IMAGE}:good` });
  const { metadata, status } = await shows('Available', 'Succeeded', good);
  expect(metadata.labels).toEqual({ 'olm.operatorframework.io/metadata.name': 'main' });

  await ask({ ref: `${IMAGE}:bad` });
  await shows('Available', 'Retrying', good, /kiln.json, line 1/);
  await first.stop();
  await ask({ ref: bad });
  await start();
  expect((await shows('Available', 'Blocked', good, /cut off/)).status.lastUnpacked).toBe(status.lastUnpacked);
  await resolvesTo('1.0.0');

  await plane.client.patch(ref, { spec: { availabilityMode: 'Unavailable' } });
  await shows('UserSpecifiedUnavailable', 'Succeeded');
});

test('a moved tag is followed at each poll, and without polls not even after a restart', async () => {
  const old = await push('moving', '1.0.0');
  const first = await start();
  const { shows, ask } = await create('moving', { ref: `${IMAGE}:moving` });
  const { metadata } = await shows('Available', 'Succeeded', old);
  await first.stop();
  const second = await push('moving', '2.0.0');
  const clock = new FakeClock();
  await start({ clock });
  await resolvesTo('1.0.0');
  expect((await shows('Available', 'Succeeded', old)).metadata.resourceVersion).toBe(metadata.resourceVersion);

  await ask({ pollIntervalMinutes: 1 });
  await shows('Available', 'Succeeded', second);
  const third = await push('moving', '3.0.0');
  clock.advance(60_000);
  await shows('Available', 'Succeeded', third);
});

test("takes over catalogd's digest, withdraws its address and releases its finalizer", async () => {
  const served = await push('taken', '1.0.0');
  await push('taken', '2.0.0');
  const finalizers = ['olm.operatorframework.io/delete-server-cache'];
  const { ref, shows } = await create('taken', { ref: `${IMAGE}:taken` }, { finalizers });
  const condition = { status: 'True', message: '', observedGeneration: 1, lastTransitionTime: '2025-01-01T00:00:00Z' };
  await plane.client.patchStatus(ref, {
    resolvedSource: { type: 'Image', image: { ref: served } },
    urls: { base: 'https://catalogd.invalid' },
    conditions: [{ ...condition, type: 'Progressing', reason: 'Succeeded' }],
  });
  await start();
  const { metadata, status } = await shows('Available', 'Succeeded', served);
  expect([metadata.finalizers, status.urls]).toEqual([undefined, undefined]);
});

test('an image that is missing is retried, and a record that cannot be read blocks', async () => {
  await start();
  const { ref, shows } = await create('late', { ref: `${IMAGE}:late` });
  await shows('Unavailable', 'Retrying', undefined, /answered 404/);
  const resolved = await push('late', '1.0.0');
  await shows('Available', 'Succeeded', resolved);
  await plane.client.patch(ref, { metadata: { annotations: { 'telltale.dev/resolved-image': '{' } } });
  await shows('Available', 'Blocked', resolved, /resolved-image cannot be read/);
});

test('in shadow mode the image is pulled, and the ClusterCatalog stays as it is', async () => {
  const resolved = await push('shadow', '1.0.0');
  const running = await start({ mode: 'shadow' });
  const { ref } = await create('shadow', { ref: `${IMAGE}:shadow` });
  await eventually(() => expect(JSON.stringify(running.passes)).toContain(`serving ${resolved}`));
  expect(await plane.client.get(ref)).toEqual(ref);
});

test.each([
  [{ ref: 'catalog:latest' }, /spec.source.image.ref/],
  [{ ref: `${IMAGE}@sha256:${'0'.repeat(64)}`, pollIntervalMinutes: 1 }, /leave out pollIntervalMinutes/],
])('the CRD refuses %j', async (image, message) => {
  await expect(create('refused', image)).rejects.toThrow(message);
});

test('a cluster without the Extension CRD is told what to set', async () => {
  await plane.kubectl('delete', 'crd', 'extensions.olm.operatorframework.io');
  const running = await startProvider(plane, extensions, { waitUntilReady: false });
  onTestFinished(() => running.stop());
  const advice = /has ClusterCatalog.*, but no Extension.*providers.extensions.controllers to \[cluster-catalog/;
  await eventually(() => expect(running.unready().join()).toMatch(advice));
  expect(running.logs.filter(({ level, msg }) => level === 'warn' && advice.test(msg))).toHaveLength(1);

  await plane.installCrds(crdsOf(extensions));
  await eventually(() => expect(running.unready()).toEqual([]));
});
