import { readFileSync } from 'node:fs';
import { Node, Pod, reachCluster } from '@telltale/core';
import { Withheld, grantEffect, queriesOnly } from '@telltale/core/internal';
import type { ControlPlane } from '@telltale/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { borrowControlPlane } from '../../../tools/test/borrowed-control-plane.js';
import { KubeconfigClusters } from '../src/ports/remote-clusters.js';
import { systemClock } from '../src/ports/system-clock.js';

const clusters = new KubeconfigClusters(systemClock, console);
const newSignal = () => new AbortController().signal;
const query = (_what, run) => run(newSignal());
const managing = { query, effect: (_action, run) => run(grantEffect(newSignal())) };
const shadowing = { query, effect: async (action) => queriesOnly.allowEffect(action) };

describe('a kubeconfig that is refused', () => {
  const configWith = (user, cluster = {}, context = 'c') =>
    JSON.stringify({
      clusters: [{ name: 'c', cluster: { server: 'https://127.0.0.1:1', ...cluster } }],
      users: [{ name: 'u', user }],
      contexts: [{ name: 'c', context: { cluster: 'c', user: 'u' } }],
      'current-context': context,
    });

  test.each([
    [/runs a program/, configWith({ exec: { command: 'hunter2' } })],
    [/auth-provider/, configWith({ 'auth-provider': { name: 'hunter2' } })],
    [/names a file \(tokenFile/, configWith({ tokenFile: 'hunter2' })],
    [/names a file \(client-key/, configWith({ 'client-key': 'hunter2' })],
    [/names a file \(client-certificate/, configWith({ 'client-certificate': 'hunter2' })],
    [/names a file \(certificate-authority/, configWith({}, { 'certificate-authority': 'hunter2' })],
    [/no current-context/, configWith({}, {}, 'hunter2')],
    [/not valid YAML at line/, 'users:\n- token: "hunter2\n  x: ['],
    [/not a kubeconfig/, 'hunter2'],
  ])('says %s without quoting it', (why, kubeconfig) => {
    const connect = () => clusters.connect(kubeconfig);
    expect(connect).toThrow(why);
    expect(connect).toThrow(
      expect.objectContaining({ reason: 'InvalidKubeconfig', message: expect.not.stringContaining('hunter2') }),
    );
  });
});

describe('on an API server', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await borrowControlPlane();
  });
  afterAll(() => plane?.stop());

  const reach = (pass, path = plane.kubeconfig) =>
    reachCluster(pass, clusters, { name: 'other', kubeconfig: readFileSync(path, 'utf8') });

  test('reads in every mode, and writes only as an effect', async () => {
    const created = await plane.client.create({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'a' } });
    const [node] = await reach(shadowing).list(Node);
    const cordon = { spec: { unschedulable: true } };
    await expect(reach(shadowing).patch(Node, node!, cordon)).rejects.toThrow(Withheld);
    await expect(reach({ query, effect: query }).patch(Node, node!, cordon)).rejects.toThrow(/is an effect/);
    expect(await plane.client.get(created)).toEqual(created);

    await reach(managing).patch(Node, node!, cordon);
    expect(await plane.client.get(created)).toMatchObject(cordon);
  });

  test('evicts a pod, and gives the reason when a budget refuses', async () => {
    const { client } = plane;
    const metadata = { name: 'web', namespace: await plane.createNamespace(), labels: { app: 'web' } };
    const spec = { nodeName: 'b', terminationGracePeriodSeconds: 0, containers: [{ name: 'app', image: 'app' }] };
    const created = await client.create({ apiVersion: 'v1', kind: 'Pod', metadata, spec });
    await client.patchStatus(created, { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] });
    const budget = await client.create({
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata,
      spec: { minAvailable: 1, selector: {} },
    });
    await client.patchStatus(budget, { observedGeneration: 1, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1 });

    const cluster = reach(managing);
    expect(await cluster.list(Pod, { fields: { 'spec.nodeName': 'elsewhere' } })).toEqual([]);
    const [pod] = await cluster.list(Pod, { fields: { 'spec.nodeName': 'b' } });
    expect(await cluster.evict(pod!)).toMatch(/^Cannot evict pod .* disruption budget/);
    await client.delete(budget);
    expect(await cluster.evict(pod!)).toBeUndefined();
    expect(await client.get(created)).toBeUndefined();
    expect(await cluster.evict(pod!)).toBeUndefined();
  });

  test('a refused token is a sync error', async () => {
    const listing = reach(managing, plane.kubeconfigFor('expired')).list(Node);
    await expect(listing).rejects.toMatchObject({ kind: 'transient', reason: 'Unauthorized' });
  });
});
