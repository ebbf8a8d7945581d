import { crdOf, crdsOf, eventually, type ControlPlane } from '@telltale/testing';
import virtualization from '@telltale/provider-virtualization';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { borrowControlPlane } from '../../../../tools/test/borrowed-control-plane.js';
import { telltale } from '../binary.js';
import { fileWith, install, manifestsFor } from '../deployment/installation.js';

let plane: ControlPlane;
const isRequired = ({ metadata }: { metadata: { name: string } }) => !metadata.name.startsWith('datavolumes');
beforeAll(async () => {
  plane = await borrowControlPlane({ crds: crdsOf(virtualization).filter(isRequired) });
});
afterAll(() => plane.stop());

const check = (kubeconfig: string, ...args: string[]) =>
  telltale('check', '--kubeconfig', kubeconfig, '--providers', 'virtualization', ...args);
const fails = (cause: RegExp) => ({ code: 1, stdout: expect.stringMatching(cause), stderr: '' });
const passes = (remark: RegExp) => ({ ...fails(remark), code: 0 });

async function forThisTest(object: any) {
  const created = await plane.client.create(object);
  onTestFinished(() => plane.client.delete(created));
  return created;
}

describe('telltale check', () => {
  it('passes under the ServiceAccount of the manifests, and writes nothing', async () => {
    const kubeconfig = await install(plane, 'granted', { virtualization: {} });
    const outcome = await check(kubeconfig, '--leader-elect', '--leader-election-namespace=granted');
    expect(outcome).toEqual(passes(/as system:serviceaccount:granted:telltale/));
    expect(outcome.stdout).toMatch(/ok +The CRD of DataVolume .* it is optional/);
    expect(outcome.stdout).toMatch(/warning +Webhooks were not checked/);
    expect(await check(kubeconfig, '--leader-elect', '--leader-election-namespace=default')).toEqual(
      fails(/problem +May not create, update leases.coordination.k8s.io in the namespace default/),
    );
    const isChange = ({ verb, resource }) => !['get', 'list', 'watch'].includes(verb) && !resource.endsWith('reviews');
    expect(plane.requests().filter(isChange)).toEqual([]);
  });

  it('names each missing right, and asks shadow mode for reads alone', async () => {
    const kubeconfig = await install(plane, 'reader', { virtualization: {} });
    const role = (await manifestsFor({ virtualization: {} }, { installNamespace: 'reader' })).find(
      ({ rules }) => rules,
    );
    const toRead = (rule) =>
      rule.resources[0].endsWith('reviews') ? rule : { ...rule, verbs: ['get', 'list', 'watch'] };
    await plane.client.patch(role, { rules: role.rules.map(toRead) });
    await eventually(async () =>
      expect(await check(kubeconfig)).toEqual(
        fails(/problem +May not patch virtualmachines.kubevirt.io\/status cluster-wide/),
      ),
    );
    expect(await check(kubeconfig, '--mode=shadow')).toEqual(passes(/rights that shadow mode needs/));
  });

  it('is content with rights in the namespaces of --namespace', async () => {
    const namespace = await plane.createNamespace();
    const providers = { virtualization: { controllers: ['virtual-machine'], upstreamVmControllerDisabled: true } };
    const [, account, role, binding] = await manifestsFor(providers, { installNamespace: namespace });
    const metadata = { name: role.metadata.name, namespace };
    await plane.client.create(account);
    await plane.client.create({ ...role, kind: 'Role', metadata });
    await plane.client.create({
      ...binding,
      kind: 'RoleBinding',
      metadata,
      roleRef: { ...binding.roleRef, kind: 'Role' },
    });
    const kubeconfig = plane.kubeconfigFor(await plane.serviceAccountToken(namespace, 'telltale'));
    const config = `--config=${fileWith({ providers })}`;
    expect(await check(kubeconfig, config, `--namespace=${namespace}`)).toEqual(
      passes(/warning +May not get, list, watch kubevirts.* which some objects need/),
    );
    expect(await check(kubeconfig, config)).toEqual(fails(/May not get, list, watch pods cluster-wide/));
  });

  it('lists each VM that would not start, and says whether changes would reach a running guest', async () => {
    const namespace = await plane.createNamespace();
    const create = (kind: string, name: string, spec: object) =>
      forThisTest({ apiVersion: 'kubevirt.io/v1', kind, metadata: { name, namespace }, spec });
    await create('KubeVirt', 'kubevirt', {});
    // More than are checked at once, and than Node lets listen to one signal without a warning.
    for (let count = 0; count < 20; count++) await create('VirtualMachine', `sound-${count}`, { running: true });
    await create('VirtualMachine', 'receiver', { runStrategy: 'WaitAsReceiver' });
    await create('VirtualMachine', 'halted', { running: false, instancetype: { name: 'gone' } });
    const outcome = await check(plane.kubeconfig, '--mode=shadow');
    expect(outcome).toEqual(fails(/problem +VirtualMachine \S+\/receiver: .*spec.runStrategy/));
    expect(outcome.stdout).toMatch(/problem +VirtualMachine \S+\/halted: .*gone does not exist/);
    expect(outcome.stdout).toMatch(/ok +VirtualMachine: 20 of 22/);
    expect(outcome.stdout).toMatch(/warning +virt-api takes no change .* --service-account kubevirt-controller/);

    const serviceAccount = 'kubevirt-controller';
    await plane.client.create({
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name: serviceAccount, namespace },
    });
    for (const object of await manifestsFor({ virtualization: {} }, { installNamespace: namespace, serviceAccount })) {
      await plane.client.create(object);
    }
    const trusted = plane.kubeconfigFor(await plane.serviceAccountToken(namespace, serviceAccount));
    await eventually(async () => expect((await check(trusted)).stdout).toMatch(/ok +Changes reach running guests/));
  });

  it('names missing CRDs, and says which ones it can supply', async () => {
    const outcome = await check(plane.kubeconfig, '--providers=extensions');
    expect(outcome).toEqual(fails(/problem +The CRD of Extension .* telltale manifests --crds/));
    expect(outcome.stdout).toMatch(/problem +The CRD of App .* is not installed.\n/);
    expect(outcome.stdout).toMatch(/would not work here: 2 problems/);
  });

  it('names a CRD without the status subresource', async () => {
    const kind = virtualization.controllers['virtual-machine'].resource;
    await plane.installCrds([crdOf({ ...kind, statusSubresource: false })]);
    onTestFinished(() => plane.installCrds([crdOf(kind)]));
    await eventually(async () => expect(await check(plane.kubeconfig)).toEqual(fails(/has no status subresource/)));
  });

  it('fails while an upstream Lease is live, unless the mode or a setting makes that safe', async () => {
    const lease = await forThisTest({
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata: { name: 'virt-controller', namespace: 'kube-system' },
      spec: {
        holderIdentity: 'upstream',
        leaseDurationSeconds: 3600,
        renewTime: new Date().toISOString().replace('Z', '000Z'),
      },
    });
    const told = fileWith({ providers: { virtualization: { upstreamVmControllerDisabled: true } } });
    expect(await check(plane.kubeconfig, '--namespace=default')).toEqual(
      fails(/kube-system\/virt-controller is live, so virtual-machine would yield.*upstreamVmControllerDisabled/),
    );
    expect(await check(plane.kubeconfig, '--mode=shadow')).toEqual(passes(/virt-controller is live/));
    expect(await check(plane.kubeconfig, `--config=${told}`)).toEqual(passes(/would work/));
    await plane.client.patch(lease, { spec: { renewTime: '2020-01-01T00:00:00.000000Z' } });
    expect(await check(plane.kubeconfig)).toEqual(passes(/No upstream Lease virt-controller is live/));
  });

  it('exits 1 with one line if the API server does not answer', async () => {
    expect(await check(plane.kubeconfigFor('admin', { port: 1 }))).toEqual({
      code: 1,
      stdout: '',
      stderr: 'error: reaching the API server: no answer (ECONNREFUSED)\n',
    });
  });
});
