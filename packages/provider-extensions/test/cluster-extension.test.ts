// The controller of ClusterExtensions on a real API server, with a stand-in registry on loopback.
import { X509Certificate } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  certificatesOfSecret,
  compose,
  configureProvider,
  issueCertificate,
  secretDataOf,
} from '@telltale/core/internal';
import { loadClusterAccess, preflight } from '@telltale/runtime/internal';
import { conditionMatchers, crdsOf, eventually, startProvider } from '@telltale/testing';
import type { ControlPlane, RunningProvider, StartOptions } from '@telltale/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { borrowControlPlane } from '../../../tools/test/borrowed-control-plane.js';
import { listen, type Loopback } from '../src/demo/loopback.js';
import { RegistryStandIn } from '../src/demo/registry.js';
import extensions from '../src/index.js';
import { configMapOf, crdWith, csvOf, deploymentOf, webhookOf } from './bundle-fixtures.js';
import { entriesOf, jsonLines } from './fixtures.js';

expect.extend(conditionMatchers);

const OLM = 'olm.operatorframework.io';
const RBAC = 'rbac.authorization.k8s.io/v1';
const DAY = 86_400_000;
const images = new RegistryStandIn();
/** By repository: what its answers wait for. */
const delays = new Map<string, Promise<void>>();
const serve: typeof images.serve = (request, response) =>
  void Promise.resolve(delays.get(request.url!.split('/')[2]!)).then(() => images.serve(request, response));
let plane: ControlPlane;
let registry: Loopback;
let shared: RunningProvider;

const settings = () => ({
  controllers: ['cluster-catalog', 'cluster-extension'],
  installWithOwnRights: true,
  registryMirrors: { 'images.invalid': registry.url },
});
/** A process sees the objects whose label `process` is this name. */
const start = (name: string, options: StartOptions = {}) =>
  startProvider(plane, extensions, { settings: settings(), selector: `process=${name}`, ...options });

beforeAll(async () => {
  [plane, registry] = await Promise.all([borrowControlPlane({ crds: crdsOf(extensions) }), listen(serve)]);
  await plane.createNamespace('olmv1-system');
  shared = await start('shared');
});
afterAll(async () => {
  await shared?.stop();
  await Promise.all([plane?.stop(), registry?.stop()]);
});

const operator = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'manager' } };
const permissions = [{ serviceAccountName: 'kiln', rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] }];
const crdOf = (name: string, spec = {}) => crdWith(spec, { group: `${name}.example.com` });
const potOf = (name: string) => ({ apiVersion: `${name}.example.com/v1`, kind: 'Pot', metadata: { name: 'jug' } });
/** It matches no request, so the API server never calls it. */
const hooked = (name: string) => ({
  webhookdefinitions: [webhookOf('ValidatingAdmissionWebhook', { generateName: `${name}.example.com` })],
});
const hookOf = (name: string) => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name: `${name}.example.com` },
});
const certificateSecret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'manager-service-cert' } };

/** A package, catalog, namespace and extension of one name. Each version replaces the one before. */
async function offer(
  name: string,
  bundles: Record<string, any[]>,
  { process = 'shared', properties = [] as object[] } = {},
) {
  const { client } = plane;
  const versions = Object.keys(bundles);
  const releases = [];
  for (const [at, version] of versions.entries()) {
    const image = `images.invalid/${name}@${(await images.pushBundle(bundles[version]!)).digest}`;
    releases.push({ version, replaces: versions[at - 1], image, properties });
  }
  const { digest } = await images.pushCatalog([
    [{ name: 'configs/a.json', content: jsonLines(entriesOf(name, releases)) }],
  ]);
  const metadata = { name, labels: { process } };
  const source = { type: 'Image', image: { ref: `images.invalid/catalog@${digest}` } };
  const catalog = await client.create({ apiVersion: `${OLM}/v1`, kind: 'ClusterCatalog', metadata, spec: { source } });
  await plane.createNamespace(name);

  const ref = { apiVersion: `${OLM}/v1`, kind: 'ClusterExtension', metadata };
  const here = (object: any) => ({ ...object, metadata: { namespace: name, ...object.metadata } });
  const get = (object: any) => client.get<any>(here(object));
  const shows = (type: string, reason: string, message = /^/, before = async () => {}) =>
    eventually(async () => {
      await before();
      const extension = await get(ref);
      expect(extension).toHaveCondition(type, { reason, message, observedGeneration: extension.metadata.generation });
      return extension;
    }, 60);
  const reportOperator = async (availableReplicas = 1) => {
    const observedGeneration = (await get(operator))?.metadata.generation;
    const conditions = [{ type: 'Available', status: availableReplicas ? 'True' : 'False' }];
    const counts = { replicas: 1, updatedReplicas: 1, readyReplicas: availableReplicas, availableReplicas };
    if (observedGeneration) await client.patchStatus(here(operator), { observedGeneration, ...counts, conditions });
  };
  return {
    ...{ ref, catalog, here, get, shows, reportOperator },
    create(spec = {}, more = {}) {
      const selector = { matchLabels: { [`${OLM}/metadata.name`]: name } };
      const source = { sourceType: 'Catalog', catalog: { packageName: name, version: versions[0], selector } };
      return client.create<any>({
        ...ref,
        metadata: { ...metadata, ...more },
        spec: { namespace: name, source, ...spec },
      });
    },
    ask: (version: string, spec = {}) => client.patch(ref, { spec: { source: { catalog: { version } }, ...spec } }),
    annotate: (annotations: object) => client.patch(ref, { metadata: { annotations } }),
    installs: (version: string) => shows('Progressing', 'Succeeded', new RegExp(`v${version}$`), reportOperator),
    async restores(object: any) {
      await client.delete(here(object));
      await eventually(async () => expect(await get(object)).toBeDefined());
    },
    async uninstall() {
      await client.delete(ref);
      await eventually(async () => expect(await get(ref)).toBeUndefined(), 60);
    },
    hasEvent: (reason: string, message: RegExp) =>
      eventually(async () => {
        const events = await client.list<any>({ apiVersion: 'v1', kind: 'Event' });
        const own = events.filter((event) => event.involvedObject.name === name && event.reason === reason);
        expect(own.map((event) => event.message).join()).toMatch(message);
      }),
  };
}

describe.concurrent('a ClusterExtension', { timeout: 120_000 }, () => {
  test('is no longer blocked by a bundle while its successor is pulled', async () => {
    const bundle = [csvOf(), crdOf('stale', { required: ['size'], properties: { size: { type: 'string' } } })];
    const p = await offer('stale', { '1.0.0': [...bundle, { ...potOf('stale'), spec: {} }], '1.1.0': bundle });
    await p.create();
    await p.shows('Progressing', 'Blocked', /spec.size: Required/);
    let answer = () => {};
    delays.set('stale', new Promise((resolve) => (answer = resolve)));
    await p.ask('1.1.0');
    await p.shows('Progressing', 'RollingOut', /v1.1.0: pulling/);
    answer();
    await p.installs('1.1.0');
  });

  test('is installed, upgraded and removed with exactly the roles that check prints', async () => {
    const bundle = [csvOf({ install: { permissions }, ...hooked('least') }), crdOf('least')];
    const p = await offer(
      'least',
      { '1.0.0': [...bundle, configMapOf('old', 1)], '1.1.0': bundle },
      { process: 'least' },
    );
    await plane.client.create(p.here({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'installer' } }));
    await p.create({ serviceAccount: { name: 'installer' } });
    const running = await start('least');
    await p.shows(
      'Progressing',
      'Retrying',
      /Cluster-wide: .*get pods.*create, list, watch clusterroles.*least: .*\(old\)/,
    );
    expect(await p.get(configMapOf('old', 1))).toBeUndefined();
    await running.stop();

    const { findings } = await preflight({
      access: loadClusterAccess({ kubeconfig: plane.kubeconfig }),
      providers: compose([configureProvider(extensions, settings())]),
      namespaces: [],
      selector: { matchLabels: { process: 'least' } },
      installNamespace: 'default',
      electionNamespace: undefined,
    });
    const file = join(plane.directory, 'roles.yaml');
    await writeFile(file, findings.flat().find(({ manifests }) => manifests)!.manifests!);
    await plane.kubectl('apply', '-f', file);
    const again = await start('least');
    await p.installs('1.0.0');
    await p.restores(configMapOf('old', 1));
    await p.ask('1.1.0');
    await p.installs('1.1.0');
    await p.uninstall();
    await again.stop();
    for (const object of [operator, crdOf('least'), hookOf('least'), certificateSecret, configMapOf('old', 1)])
      expect(await p.get(object)).toBeUndefined();
  });

  test('is taken over with no restart, and loses what only upstream had', async () => {
    const crd = crdOf('taken');
    const withImage = (image: string) => ({
      deployments: [deploymentOf('manager', { containers: [{ name: 'main', image }] })],
    });
    const bundleOf = (image: string) => [csvOf({ install: withImage(image), ...hooked('taken') }), crd];
    const p = await offer('taken', { '1.0.0': bundleOf('a:1'), '1.1.0': bundleOf('a:2') }, { process: 'taken' });
    const { client } = plane;
    const { metadata } = await p.create({}, { finalizers: [`${OLM}/cleanup-unpack-cache`] });
    const marks = {
      labels: { [`${OLM}/owner-kind`]: 'ClusterExtension', [`${OLM}/owner-name`]: 'taken' },
      ownerReferences: [
        { apiVersion: `${OLM}/v1`, kind: 'ClusterExtension', name: 'taken', uid: metadata.uid, controller: true },
      ],
    };
    const upstreams = (object: any) =>
      client.create<any>(p.here({ ...object, metadata: { ...object.metadata, ...marks } }));
    const { spec } = deploymentOf('manager', { containers: [{ name: 'main', image: 'a:1', env: [{ name: 'OLD' }] }] });
    const running = await upstreams({ ...operator, spec });
    const role = await upstreams({ apiVersion: RBAC, kind: 'ClusterRole', metadata: { name: 'taken-by-hash' } });
    await upstreams(crd);
    const hosts = ['', '.svc', '.svc.cluster.local'].map((suffix) => `manager-service.taken${suffix}`);
    const data = secretDataOf({ serving: await issueCertificate(hosts, Date.now()) });
    const issued = { ...certificateSecret.metadata, annotations: { 'cert-manager.io/certificate-name': 'any' } };
    await client.create(p.here({ ...certificateSecret, metadata: issued, type: 'kubernetes.io/tls', data }));
    await client.create({
      apiVersion: 'v1',
      kind: 'Secret',
      type: 'operatorframework.io/index.v1',
      metadata: {
        name: 'sh.helm.release.v1.taken.v1',
        namespace: 'olmv1-system',
        labels: { name: 'taken', status: 'deployed' },
        annotations: { [`${OLM}/bundle-name`]: 'taken.v1.0.0', [`${OLM}/bundle-version`]: '1.0.0' },
      },
    });
    await p.reportOperator();

    const writesHere = () => plane.writes().filter(({ uri }) => uri.includes('taken') && !uri.includes('events'));
    const shadow = await start('taken', { mode: 'shadow' });
    await eventually(() => {
      const actions = shadow.passes.flatMap(({ result }) => result.actions);
      expect(actions).toContainEqual(expect.objectContaining({ verb: 'patch', kind: 'Deployment' }));
    });
    await shadow.stop();
    expect(writesHere()).toEqual([]);

    const manager = await start('taken');
    expect((await p.installs('1.0.0')).metadata.finalizers).toEqual(['telltale.dev/uninstall']);
    expect(await p.get(operator)).toMatchObject({ metadata: { uid: running.metadata.uid } });
    expect((await p.get(operator)).spec.template).toEqual(running.spec.template);
    expect((await p.get(certificateSecret)).data).toEqual(data);
    expect((await p.get(crd)).metadata.ownerReferences).toBeUndefined();
    expect(await p.get(role)).toBeUndefined();

    await p.ask('1.1.0');
    await p.installs('1.1.0');
    await manager.stop();
    expect((await p.get(operator)).spec.template.spec.containers[0].env).toBeUndefined();
  });

  test("that is deleted before it is taken over keeps upstream's data from the garbage collector", async () => {
    const p = await offer('doomed', { '1.0.0': [csvOf()] }, { process: 'doomed' });
    const { metadata } = await p.create({}, { finalizers: [`${OLM}/cleanup-contentmanager-cache`] });
    const labels = { [`${OLM}/owner-kind`]: 'ClusterExtension', [`${OLM}/owner-name`]: 'doomed' };
    const ownerReferences = [{ apiVersion: `${OLM}/v1`, kind: 'ClusterExtension', name: 'doomed', uid: metadata.uid }];
    const crd = crdOf('doomed');
    await plane.installCrds([{ ...crd, metadata: { ...crd.metadata, labels, ownerReferences } } as any]);
    await plane.client.create(p.here(potOf('doomed')));
    await plane.client.delete(p.ref);
    const running = await start('doomed');
    await p.uninstall();
    await running.stop();
    expect((await p.get(crd)).metadata.ownerReferences).toBeUndefined();
  });

  test('has an old certificate replaced only after its webhook trusts the new one', async () => {
    const p = await offer('renewed', { '1.0.0': [csvOf(hooked('renewed'))] });
    await p.create();
    await p.installs('1.0.0');
    const hosts = ['', '.svc', '.svc.cluster.local'].map((suffix) => `manager-service.renewed${suffix}`);
    const old = await issueCertificate(hosts, Date.now() - 600 * DAY);
    const { length } = plane.writes();
    await plane.client.patch(p.here(certificateSecret), { data: secretDataOf({ serving: old }) });
    const { serving } = await eventually(async () => {
      const stored = certificatesOfSecret((await p.get(certificateSecret)).data);
      expect(stored.retired?.authority).toBe(old.authority);
      return stored;
    });
    expect(new X509Certificate(serving!.certificate).checkHost(hosts[1]!)).toBeDefined();
    const caBundle = atob((await p.get(hookOf('renewed'))).webhooks[0].clientConfig.caBundle);
    expect([caBundle.includes(serving!.authority), caBundle.includes(old.authority)]).toEqual([true, true]);
    const writes = plane
      .writes()
      .slice(length)
      .filter(({ uri }) => uri.includes('renewed') && !uri.includes('dryRun'));
    expect(writes.map(({ resource }) => resource).join(' ')).toMatch(/^secrets (validatingwebhook\w+ )+secrets/);
  });

  test('is maintained through bundles that are refused, each with its cause', async () => {
    const [settingsMap, sized] = [configMapOf('settings', 1), { properties: { size: { type: 'string' } } }];
    const good = [csvOf(), crdOf('refused', sized), settingsMap];
    const p = await offer('refused', {
      '1.0.0': good,
      '2.0.0': [...good, { ...configMapOf('bad', 1), data: { 'no/key': '' } }],
      '3.0.0': [csvOf(), { ...crdOf('refused'), apiVersion: 'apiextensions.k8s.io/v1beta1' }],
      '4.0.0': [...good, { apiVersion: 'monitoring.coreos.com/v1', kind: 'ServiceMonitor', metadata: { name: 'a' } }],
      '5.0.0': [csvOf(), crdOf('refused')],
    });
    await p.create();
    await p.installs('1.0.0');
    await plane.client.patch(p.ref, { spec: { source: { catalog: { upgradeConstraintPolicy: 'SelfCertified' } } } });
    for (const [version, reason, message] of [
      ['2.0.0', 'Blocked', /ConfigMap refused\/bad was refused: data\[no\/key\]/],
      ['3.0.0', 'Retrying', /v1beta1, which Kubernetes has not served/],
      ['4.0.0', 'Retrying', /requires .*ServiceMonitor of monitoring.coreos.com/],
      ['5.0.0', 'Retrying', /v1.spec.size: the property was removed/],
    ] as const) {
      await p.ask(version);
      expect(await p.shows('Progressing', reason, message)).toHaveCondition('Installed', { message: /1.0.0/ });
      await p.restores(settingsMap);
    }
    await p.ask('5.0.0', { install: { preflight: { crdUpgradeSafety: { enforcement: 'None' } } } });
    await p.installs('5.0.0');
  });

  test("drops a bundle's unknown fields, and refuses the user's", async () => {
    const deployments = [deploymentOf('manager', { containers: [{ name: 'main', image: 'a', colour: 'red' }] })];
    const p = await offer('odd', { '1.0.0': [csvOf({ install: { deployments } })] });
    const configOf = (variable: object) => ({
      configType: 'Inline',
      inline: { deploymentConfig: { env: [variable] } },
    });
    await p.create({ config: configOf({ name: 'A', valeu: '1' }) });
    await p.shows('Progressing', 'InvalidConfiguration', /deploymentConfig.*valeu/);
    await p.ask('1.0.0', { config: configOf({ name: 'A', value: '1' }) });
    await p.installs('1.0.0');
    await p.hasEvent('FieldsDropped', /containers\[0\].colour/);
  });

  test('keeps data for another extension to adopt, and deletes it only when told to', async () => {
    const storageClass = { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata: { name: 'late' } };
    await plane.client.create({ ...storageClass, provisioner: 'a', volumeBindingMode: 'WaitForFirstConsumer' });
    const spec = {
      storageClassName: 'late',
      accessModes: ['ReadWriteOnce'],
      resources: { requests: { storage: '1Gi' } },
    };
    const claim = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'clay' }, spec };
    const p = await offer('keeper', { '1.0.0': [csvOf(), crdOf('keeper'), claim] });
    await p.create();
    await eventually(async () => expect(await p.get(operator)).toBeDefined());
    await p.shows('Progressing', 'RollingOut', /PersistentVolumeClaim clay/, p.reportOperator);
    await plane.client.patchStatus(p.here(claim), { phase: 'Bound' });
    await p.installs('1.0.0');
    await plane.client.create(p.here(potOf('keeper')));
    await p.uninstall();
    await p.hasEvent('DataKept', /pots.keeper.example.com \(it has objects\).*keeper\/clay/);
    expect((await p.get(claim)).metadata).not.toMatchObject({ deletionTimestamp: expect.anything() });
    expect(await plane.client.list(p.here(certificateSecret))).toEqual([]);

    const heir = await offer('heir', { '1.0.0': [csvOf(), crdOf('keeper')] });
    await heir.create({}, { annotations: { 'telltale.dev/delete-data': 'true' } });
    await heir.installs('1.0.0');
    await heir.uninstall();
    expect(await p.get(crdOf('keeper'))).toBeUndefined();
  });

  test('reports a late rollout, recovers, and goes on reporting health', async () => {
    const p = await offer('late', { '1.0.0': [csvOf()] });
    await p.create({}, { annotations: { 'telltale.dev/progress-deadline': '1s' } });
    await p.shows('Progressing', 'ProgressDeadlineExceeded', /Deployment manager/);
    expect(await p.installs('1.0.0')).toHaveCondition('Available', { status: 'True' });
    await p.reportOperator(0);
    const extension = await p.shows('Available', 'ProbeFailure', /Deployment manager/);
    expect(extension).toHaveCondition('Progressing', { reason: 'Succeeded' });
  });

  test('waits for a package that it requires', async () => {
    const properties = [{ type: 'olm.package.required', value: { packageName: 'base', versionRange: '>=2.0.0' } }];
    const base = await offer('base', { '1.0.0': [csvOf()], '2.0.0': [csvOf()] });
    const p = await offer('needy', { '1.0.0': [csvOf()] }, { properties });
    await base.create();
    await base.installs('1.0.0');
    await p.create();
    await p.shows('Progressing', 'Retrying', /the package base >=2.0.0/);
    await base.ask('2.0.0');
    await p.installs('1.0.0');
  });

  test('survives the loss of its stored bundle, its record and its service account', async () => {
    const p = await offer('lossy', { '1.0.0': [csvOf(), configMapOf('settings', 1)] }, { process: 'lossy' });
    const account = p.here({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'installer' } });
    await plane.client.create(account);
    await plane.kubectl(
      'create',
      'clusterrolebinding',
      'lossy',
      '--clusterrole=cluster-admin',
      '--serviceaccount=lossy:installer',
    );
    await p.create({ serviceAccount: { name: 'installer' } });
    const first = await start('lossy');
    await p.installs('1.0.0');
    const [{ apiVersion, kind, metadata, data }] = await plane.client.list<any>(p.here(certificateSecret));
    const archive = { apiVersion, kind, metadata };
    await p.restores(archive);
    await first.stop();
    await plane.client.patch(archive, { data: { 'bundle.gz': btoa('forged') } });
    const second = await start('lossy');
    await eventually(async () => expect((await p.get(archive)).data).toEqual(data));

    const { spec } = await p.get(operator);
    await p.annotate({ 'telltale.dev/record': '{' });
    expect(await p.shows('Progressing', 'Blocked', /cannot be read/)).toHaveCondition('Installed', {
      status: 'Unknown',
    });
    await p.annotate({ 'telltale.dev/record': null });
    await p.installs('1.0.0');
    expect((await p.get(operator)).spec).toEqual(spec);

    await plane.client.delete(account);
    await p.uninstall();
    await p.hasEvent('LeftToGarbageCollector', /installer does not exist/);
    await second.stop();
  });
});
