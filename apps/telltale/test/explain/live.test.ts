import { once } from 'node:events';
import { crdsOf, type ControlPlane } from '@telltale/testing';
import { explainCluster } from '@telltale/explain';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { borrowControlPlane } from '../../../../tools/test/borrowed-control-plane.js';
import { scratchFolder, startBinary } from '../binary.js';
import { base, example, pick, shown } from './helpers.js';

const RBAC = 'rbac.authorization.k8s.io/v1';
const { file } = scratchFolder();
let plane: ControlPlane;

/** Creates an example's objects with the UIDs that the server gives them. */
async function apply(items: any[]) {
  const uids = new Map<string, string>();
  for (const item of items) {
    let text = JSON.stringify(item);
    for (const [given, real] of uids) text = text.replaceAll(given, real);
    const {
      metadata: { uid, resourceVersion, creationTimestamp, ...metadata },
      ...rest
    } = JSON.parse(text);
    const created = await plane.client.create({ ...rest, metadata });
    uids.set(uid, created.metadata.uid);
    if (rest.status && item.kind !== 'VirtualMachineInstance') await plane.client.patchStatus(created, rest.status);
  }
}

/** A kubeconfig that may get and list these resources, and nothing else. */
async function reader(name: string, resources: string[]) {
  await plane.client.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: 'shop' } });
  const rules = [{ apiGroups: ['*'], resources, verbs: ['get', 'list'] }];
  await plane.client.create({ apiVersion: RBAC, kind: 'ClusterRole', metadata: { name }, rules });
  await plane.kubectl('create', 'clusterrolebinding', name, `--clusterrole=${name}`, `--serviceaccount=shop:${name}`);
  const kubeconfig = plane.kubeconfigFor(await plane.serviceAccountToken('shop', name));
  await expect
    .poll(async () => (await explain({ kubeconfig, subjects: ['vmim'] })).objects, { timeout: 20_000 })
    .toHaveLength(1);
  return kubeconfig;
}

async function explain(options: object) {
  const question = { ...base, kubeconfig: plane.kubeconfig, namespace: 'shop', installNamespace: 'telltale-system' };
  return shown(await explainCluster({ ...question, ...options }));
}

beforeAll(async () => {
  plane = await borrowControlPlane();
  // The CRDs of the other providers are missing, as on most clusters.
  const { provider } = base.configurations.find(({ provider }) => provider.name === 'virtualization')!;
  await plane.installCrds(crdsOf(provider));
  for (const name of ['shop', 'telltale-system']) await plane.createNamespace(name);
  const migration = example('migration').filter(({ kind }) => !['Namespace', 'Event'].includes(kind));
  const vms = example('vms').filter(({ metadata }) => !metadata.name.startsWith('search'));
  pick(vms, 'Event').lastTimestamp = new Date().toISOString();
  await apply([...migration, ...vms]);
});
afterAll(() => plane?.stop());

it('explains with read-only rights, and sends nothing but reads', async () => {
  const kubeconfig = await reader('viewer', ['*']);
  const { code, stdout, stderr } = await startBinary([
    'explain',
    '-A',
    '--now',
    '2099-01-01T00:00:00Z',
    '--kubeconfig',
    kubeconfig,
  ]).ended;
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/Now, Telltale would\s+delete Pod virt-launcher-db-x7k2p/);
  expect(stdout).toMatch(/^✗ Nothing leads virtualization/);
  expect((await explain({ kubeconfig, subjects: ['vm/reports'] })).text).toContain('"fast-sdd" not found');
  const verbs = plane
    .requests()
    .filter(({ user }) => user.endsWith(':viewer'))
    .map(({ verb }) => verb);
  expect(new Set(verbs)).toEqual(new Set(['get', 'list']));
});

it('reports what it may not list as unchecked', async () => {
  const kubeconfig = await reader('narrow', ['virtualmachines', 'virtualmachineinstancemigrations']);
  const { objects, unchecked, text } = await explain({ kubeconfig });
  const web = pick(objects, 'VirtualMachine', 'web');
  expect(web).toMatchObject({ health: 'Unknown', drift: [], actions: [] });
  expect(web.unchecked).toContainEqual({
    what: 'VirtualMachineInstance',
    why: expect.stringContaining('may not list'),
  });
  expect(unchecked.map(({ what }) => what)).toContain('Deployment');
  expect(text).toContain('Who leads virtualization is unchecked');
});

it('uses the deployed settings unless a file is given', async () => {
  const source = async (options = {}) =>
    (await explain({ subjects: ['vmim'], ...options })).objects[0].deadlines.find(({ name }) => name === 'pending')
      .source;
  expect(await source()).toBe('the default of the setting pendingTimeout');
  await plane.client.create({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'telltale', namespace: 'telltale-system' },
    data: { 'config.yaml': 'providers:\n  ./never-loaded.js: {}\n  virtualization: {pendingTimeout: 12m}\n' },
  });
  expect(await source()).toBe('the setting pendingTimeout');
  expect(await source({ installName: 'other' })).toBe('the default of the setting pendingTimeout');
  expect(await source({ config: 'mine.yaml' })).toBe('the default of the setting pendingTimeout');
});

it('says who leads, or that nothing does', async () => {
  const lease = (name: string, renewTime: string) =>
    plane.client.create({
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata: { name, namespace: 'telltale-system' },
      spec: { holderIdentity: `holder-of-${name}`, leaseDurationSeconds: 3600, renewTime },
    });
  const fresh = new Date().toISOString().replace('Z', '000Z');
  await lease('telltale-virtualization', '2020-01-01T00:00:00.000000Z');
  expect((await explain({})).text).toContain('Nothing leads virtualization');
  await Promise.all([lease('telltale-virtualization-east', fresh), lease('virt-controller', fresh)]);
  expect((await explain({})).leadership).toEqual([
    {
      provider: 'virtualization',
      leaders: [
        { lease: 'telltale-system/telltale-virtualization-east', holder: 'holder-of-telltale-virtualization-east' },
      ],
      upstream: [{ lease: 'telltale-system/virt-controller', holder: 'holder-of-virt-controller' }],
    },
  ]);
});

it('says where it looked when it finds nothing', async () => {
  expect((await explain({ namespace: undefined, onlyProviders: true })).text).toContain(
    'Nothing to explain was seen in the namespace default',
  );
  await expect(explain({ subjects: ['vm/absent'] })).rejects.toThrow(
    'no VirtualMachine "absent" in the namespace shop',
  );
});

it('refuses a namespace that does not exist', async () => {
  await expect(explain({ namespace: 'shpo' })).rejects.toThrow('no namespace "shpo". Did you mean shop?');
});

it('lists Secrets only as metadata, and only in a namespace that is being deleted', async () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', stringData: { password: 'correct-horse' } };
  await plane.createNamespace('going');
  await plane.client.create({
    ...secret,
    metadata: { name: 'key', namespace: 'going', finalizers: ['a.example/keep'] },
  });
  await plane.kubectl('delete', 'namespace', 'going', '--wait=false');
  const kubeconfig = await reader('auditor', ['*']);
  const { objects, explanation } = await explain({ kubeconfig, subjects: ['ns/going'] });
  expect(objects[0].causes[0]).toMatchObject({ kind: 'Secret', message: expect.stringContaining('a.example/keep') });
  expect(explanation.findings[0].causes[0].object).not.toHaveProperty('data');
  const named = await explain({ kubeconfig, namespace: 'going', subjects: ['secret/key'] });
  expect(named.explanation.findings[0].object).not.toHaveProperty('data');
  await expect(explain({ kubeconfig, subjects: ['secrets'] })).rejects.toThrow(/does not list Secrets/);
  await explain({ kubeconfig });
  const lists = plane
    .requests()
    .filter(({ user, resource, verb }) => user.endsWith(':auditor') && resource === 'secrets' && verb === 'list');
  expect(lists.map(({ namespace }) => namespace)).toEqual(['going']);
});

it('watches until all is healthy', async () => {
  await plane.createNamespace('rollout');
  const spec = { containers: [{ name: 'main', image: 'images.invalid/main' }] };
  const pod = await plane.client.create({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'web', namespace: 'rollout' },
    spec,
  });
  const { child, ended } = startBinary([
    'explain',
    '-n',
    'rollout',
    '--watch',
    '--exit-code',
    '--kubeconfig',
    plane.kubeconfig,
  ]);
  await once(child.stdout, 'data');
  await plane.client.patchStatus(pod, { phase: 'Succeeded' });
  expect(await ended).toMatchObject({ code: 0, stderr: '', stdout: expect.stringMatching(/1 waiting[^]*1 healthy/) });
});

it('fails when the server cannot be reached', async () => {
  const kubeconfig = file(
    'closed',
    JSON.stringify({
      'current-context': 'a',
      contexts: [{ name: 'a', context: { cluster: 'a' } }],
      clusters: [{ name: 'a', cluster: { server: 'https://127.0.0.1:1' } }],
    }),
  );
  const { code, stderr } = await startBinary(['explain', '--kubeconfig', kubeconfig]).ended;
  expect(code).toBe(1);
  expect(stderr).toMatch(/127\.0\.0\.1:1 cannot be read.*ECONNREFUSED/);
});
