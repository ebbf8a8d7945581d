import { existsSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually, startControlPlane, startFaultProxy, type ControlPlane } from '../../src/index.js';

const crd = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'widgets.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Widget', plural: 'widgets' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};
const widget = (namespace, name = 'a') => ({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  metadata: { namespace, name },
});

let plane: ControlPlane;
beforeAll(async () => {
  plane = await startControlPlane({ crds: [crd] });
});
afterAll(() => plane.stop());

test('the client takes an object through its life', async () => {
  const { client } = plane;
  const ref = widget(await plane.createNamespace());
  await client.create({ ...ref, spec: { size: 1, colour: 'red' } });
  await client.patch(ref, { metadata: { labels: { tier: 'gold' } }, spec: { colour: null } });
  await client.patchStatus(ref, { ready: true });
  const stored = await client.get(ref);
  expect([stored!.spec, stored!.status]).toEqual([{ size: 1 }, { ready: true }]);
  expect(await client.list(ref, { labelSelector: 'tier=gold' })).toEqual([stored]);
  expect(await client.list(ref, { labelSelector: 'tier=tin' })).toEqual([]);
  await expect(client.create(ref)).rejects.toMatchObject({
    code: 409,
    message: expect.stringContaining('already exists'),
  });

  await client.delete(ref);
  await client.delete(ref);
  expect(await client.get(ref)).toBeUndefined();
});

test('a listed built-in object is its own ref', async () => {
  const [first] = await plane.client.list({ apiVersion: 'v1', kind: 'Namespace' });
  expect(await plane.client.get(first)).toEqual(first);
});

test('an unknown kind is an error, not an absent object', async () => {
  await expect(plane.client.get({ ...widget('default'), apiVersion: 'other.example.com/v1' })).rejects.toThrow(
    /CRD installed/,
  );
});

test('a CRD can be installed again, and a bad one is refused', async () => {
  await plane.installCrds([{ ...crd, metadata: { ...crd.metadata, labels: { again: 'yes' } } }]);
  expect((await plane.client.get(crd))!.metadata.labels).toEqual({ again: 'yes' });
  await expect(plane.installCrds([{ ...crd, metadata: { name: 'wrong' } }])).rejects.toMatchObject({ code: 422 });
});

test('the controller and service accounts are audited, and the admin is not', async () => {
  const namespace = await plane.createNamespace();
  const as = (kubeconfig, ...args) => plane.kubectl('--kubeconfig', kubeconfig, '-n', namespace, ...args);
  await plane.kubectl('-n', namespace, 'create', 'serviceaccount', 'robot');
  await as(plane.controllerKubeconfig, 'create', 'configmap', 'one');
  await as(
    plane.controllerKubeconfig,
    'get',
    '--raw',
    `/api/v1/namespaces/${namespace}/configmaps?watch=1&resourceVersion=0&timeoutSeconds=1`,
  );
  const robot = plane.kubeconfigFor(await plane.serviceAccountToken(namespace, 'robot'));
  await expect(as(robot, 'create', 'configmap', 'two')).rejects.toThrow(/forbidden/);

  await eventually(() => {
    expect(plane.writes().filter((write) => write.namespace === namespace)).toMatchObject([
      { user: 'controller', verb: 'create', resource: 'configmaps', name: 'one', code: 201 },
      { user: `system:serviceaccount:${namespace}:robot`, verb: 'create', code: 403 },
    ]);
  });
  expect(plane.requests().filter(({ verb }) => verb === 'watch')).toHaveLength(1);
});

test('a kubeconfig can lead through a proxy', async () => {
  const proxy = await startFaultProxy(plane.port);
  const kubeconfig = plane.kubeconfigFor('admin', { port: proxy.port });
  expect(await plane.kubectl('--kubeconfig', kubeconfig, 'get', '--raw', '/livez')).toBe('ok');
  expect(proxy.connections).toBeGreaterThan(0);
  await proxy.stop();
});

test('objects outlast a restart of the API server', { timeout: 180_000 }, async () => {
  const created = await plane.client.create(widget('default', 'lasting'));
  await plane.restartApiServer();
  expect(await plane.client.get(created)).toEqual(created);
});

test('stopping ends the server and removes the folder', async () => {
  await plane.stop();
  expect(existsSync(plane.directory)).toBe(false);
  await expect(plane.client.request('GET', '/livez')).rejects.toThrow(/ECONNREFUSED/);
  await expect(plane.restartApiServer()).rejects.toThrow(/stopped/);
});
