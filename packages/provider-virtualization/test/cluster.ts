// One control plane for a test file, and a namespace with builders for each test.
import { controlledBy } from '@telltale/core';
import { conditionMatchers, crdsOf, eventually, startProvider } from '@telltale/testing';
import type { ControlPlane, RunningProvider, StartOptions } from '@telltale/testing';
import { afterAll, beforeAll, expect } from 'vitest';
import { borrowControlPlane } from '../../../tools/test/borrowed-control-plane.js';
import provider from '../src/index.js';

expect.extend(conditionMatchers);

const API_VERSIONS = {
  ControllerRevision: 'apps/v1',
  DataSource: 'cdi.kubevirt.io/v1beta1',
  DataVolume: 'cdi.kubevirt.io/v1beta1',
  Event: 'v1',
  Pod: 'v1',
  Role: 'rbac.authorization.k8s.io/v1',
  RoleBinding: 'rbac.authorization.k8s.io/v1',
  ServiceAccount: 'v1',
  VirtualMachineInstancetype: 'instancetype.kubevirt.io/v1beta1',
};

export function useCluster(options: StartOptions = {}) {
  const cluster = {} as { plane: ControlPlane; running: RunningProvider };
  beforeAll(async () => {
    cluster.plane = await borrowControlPlane({ crds: crdsOf(provider) });
    cluster.running = await startProvider(cluster.plane, provider, options);
  });
  afterAll(async () => {
    await cluster.running?.stop();
    await cluster.plane?.stop();
  });
  return cluster;
}

export async function inNamespace(plane: ControlPlane) {
  const { client } = plane;
  const namespace = await plane.createNamespace();
  const ref = (kind: string, name = 'guest') => ({
    apiVersion: API_VERSIONS[kind] ?? 'kubevirt.io/v1',
    kind,
    metadata: { name, namespace },
  });
  const create = (kind: string, metadata: any, rest: object) =>
    client.create<any>({ ...ref(kind), metadata: { name: 'guest', namespace, ...metadata }, ...rest });
  const get = (kind: string, name?: string) => client.get<any>(ref(kind, name));
  const list = (kind: string) => client.list<any>(ref(kind));

  /** Waits until the object exists and passes `check`, and returns it. */
  const until = (kind: string, check: (object: any) => void = () => {}, name?: string) =>
    eventually(async () => {
      const object = await get(kind, name);
      expect(object, kind).toBeDefined();
      check(object);
      return object;
    });

  const event = (reason: string) =>
    eventually(async () => {
      const found = (await list('Event')).find((candidate) => candidate.reason === reason);
      expect(found, `an event ${reason}`).toBeDefined();
      return found;
    });

  async function launcherPod(vmi, name: string, labels: object, status: object) {
    const metadata = {
      name,
      labels: { 'kubevirt.io': 'virt-launcher', 'kubevirt.io/created-by': vmi.metadata.uid, ...labels },
      ownerReferences: [controlledBy(vmi)],
    };
    return client.patchStatus<any>(
      await create('Pod', metadata, { spec: { containers: [{ name: 'compute', image: 'launcher' }] } }),
      status,
    );
  }

  /** Has the API server refuse an operation here, with a code that is otherwise final. Returns what lifts that. */
  async function refuse(operation: string, resource: string) {
    const name = `${namespace}-${resource.replace('/', '-')}`;
    const admission = (kind, spec) =>
      client.create({ apiVersion: 'admissionregistration.k8s.io/v1', kind, metadata: { name }, spec });
    const rule = (operations, resources) => ({ apiGroups: ['*'], apiVersions: ['*'], operations, resources });
    await admission('ValidatingAdmissionPolicy', {
      matchConstraints: {
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
        resourceRules: [rule([operation], [resource]), rule(['CREATE'], ['configmaps'])],
      },
      validations: [{ expression: 'false', message: 'not today', reason: 'Invalid' }],
    });
    const binding = await admission('ValidatingAdmissionPolicyBinding', {
      policyName: name,
      validationActions: ['Deny'],
    });
    const probe = () =>
      client.request('POST', `/api/v1/namespaces/${namespace}/configmaps?dryRun=All`, { metadata: { name: 'probe' } });
    // Not `rejects`: vitest would charge a failed try to whichever concurrent test ends just then.
    await eventually(async () => expect(await probe().then(() => 'accepted', String)).toContain('not today'));
    return () => client.delete(binding);
  }

  return { client, namespace, ref, create, get, list, until, event, launcherPod, refuse };
}
