// What needs no command line: webhooks, and each provider's own checks against the stand-ins of its demo.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigMap, Secret, SyncError, controller, live, provider, type Provider } from '@telltale/core';
import { configureProvider } from '@telltale/core/internal';
import extensions from '@telltale/provider-extensions';
import extensionsDemo from '@telltale/provider-extensions/demo';
import fenceAgents from '@telltale/provider-fence-agents';
import machinePool from '@telltale/provider-machine-pool';
import { loadClusterAccess, preflight } from '@telltale/runtime/internal';
import { crdsOf, eventually, prepareDemo, type ControlPlane } from '@telltale/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { borrowControlPlane } from '../../../../tools/test/borrowed-control-plane.js';
import { listen } from '../../../../packages/provider-extensions/src/demo/loopback.js';
import { RegistryStandIn } from '../../../../packages/provider-extensions/src/demo/registry.js';
import { AzureStandIn } from '../../../../packages/provider-machine-pool/src/demo/azure-stand-in.js';
import { createPool } from '../../../../packages/provider-machine-pool/src/demo/objects.js';
import { compose } from '@telltale/core/internal';
import { install } from '../deployment/installation.js';

const FAR = 'fence-agents-remediation.medik8s.io';
let plane: ControlPlane;
beforeAll(async () => {
  plane = await borrowControlPlane({ crds: [fenceAgents, machinePool].flatMap((declared) => crdsOf(declared)) });
});
afterAll(async () => {
  const writes = plane.writes();
  await plane.stop();
  expect(writes).toEqual([]);
});

/** The findings whose message matches `about`, as `level: message`. */
async function findings(
  declared: Provider,
  about: RegExp,
  { settings = {}, namespace = '', bind, kubeconfig }: any = {},
) {
  const providers = compose([configureProvider(declared, settings)]);
  bind?.(providers[0].container);
  const report = await preflight({
    access: loadClusterAccess({ kubeconfig: kubeconfig ?? plane.controllerKubeconfig }),
    providers,
    namespaces: namespace ? [namespace] : [],
    selector: undefined,
    installNamespace: 'default',
    electionNamespace: undefined,
  });
  return report.findings[0]
    .filter(({ message }) => about.test(message))
    .map(({ level, message }) => `${level}: ${message}`);
}

describe('webhooks', () => {
  const service = { namespace: 'default', name: 'far-webhook' };
  const onRemediations = { apiGroups: [FAR], resources: ['fenceagentsremediations'], operations: ['CREATE', 'UPDATE'] };

  async function withWebhook({ rule = {}, ...fields }: any, settings = {}) {
    const configuration = await plane.client.create({
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingWebhookConfiguration',
      metadata: { name: 'far' },
      webhooks: [
        {
          name: 'validate.far.example',
          sideEffects: 'None',
          admissionReviewVersions: ['v1'],
          clientConfig: { service },
          rules: [{ apiVersions: ['*'], ...onRemediations, ...rule }],
          ...fields,
        },
      ],
    });
    const found = await findings(fenceAgents, /webhook/, { settings });
    await plane.client.delete(configuration);
    return found.join('\n');
  }

  it.each([
    [
      'on its own kind',
      {},
      /^problem: .*far-webhook does not exist.*kubectl delete validatingwebhookconfiguration far$/,
    ],
    ['on a status', { rule: { resources: ['*/status'] } }, /^problem: .* on fenceagentsremediations\/status/],
    [
      'on what it deletes',
      { rule: { apiGroups: [''], resources: ['pods'], operations: ['*'] } },
      /^problem: .* on pods/,
    ],
    ['on what it never does', { rule: { apiGroups: [''], resources: ['pods'] } }, /^ok/],
    ['that fails open', { failurePolicy: 'Ignore' }, /^ok/],
    ['for some objects', { objectSelector: { matchLabels: { a: 'b' } } }, /^warning/],
    ['at a URL', { clientConfig: { url: 'https://127.0.0.1:1/' } }, /^problem: .*upstream controller is not running/],
    ['at a URL, for any kind', { clientConfig: { url: 'https://127.0.0.1:1/' }, rule: { resources: ['*'] } }, /^ok/],
  ])('judges one %s', async (_, fields, expected) => {
    expect(await withWebhook(fields)).toMatch(expected);
  });

  it('only warns in shadow mode', async () => {
    expect(await withWebhook({}, { mode: 'shadow' })).toMatch(/^warning/);
  });

  it('accepts one whose Service has a ready endpoint', async () => {
    await plane.client.create({
      apiVersion: 'v1',
      kind: 'Service',
      metadata: service,
      spec: { ports: [{ port: 443 }] },
    });
    const endpoint = { addresses: ['far.invalid.example'] };
    const slice = await plane.client.create({
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: { ...service, labels: { 'kubernetes.io/service-name': service.name } },
      addressType: 'FQDN',
      endpoints: [{ ...endpoint, conditions: { ready: false } }],
    });
    expect(await withWebhook({})).toMatch(/^problem: .*has no ready endpoint/);
    await plane.client.patch(slice, { endpoints: [endpoint] });
    expect(await withWebhook({})).toMatch(/^ok/);
  });
});

describe('a read that a setting limits', () => {
  it("is asked for in the setting's namespaces, and else in the ServiceAccount's own", async () => {
    const kubeconfig = await install(plane, 'fencing', { 'fence-agents': {} });
    expect(await findings(fenceAgents, /rights|May not/, { kubeconfig })).toEqual([expect.stringMatching(/^ok/)]);
    expect(
      await findings(fenceAgents, /rights|May not/, { kubeconfig, settings: { secretNamespaces: ['other'] } }),
    ).toEqual([expect.stringMatching(/^problem: May not get secrets in the namespace other/)]);
  });
});

describe("a provider's own checks", () => {
  it('drop writes, mask secrets, and tell waiting from failing', async () => {
    const namespace = await plane.createNamespace();
    for (const name of ['fails', 'waits', 'writes']) {
      await plane.client.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace } });
    }
    const notes = controller(ConfigMap, {
      reads: [live(Secret)],
      writes: { delete: [ConfigMap] },
      sync: () => undefined,
      async check({ object, read, write, secrets }) {
        secrets.add('hunter2');
        if (object.metadata.name === 'fails') throw SyncError.terminal('Refused', 'hunter2 was refused');
        if (object.metadata.name === 'waits') await read.require(Secret, 'absent');
        await write.delete(object);
        return { level: 'ok', message: 'hunter2 works' };
      },
    });
    expect(await findings(provider({ name: 'notes', controllers: { notes } }), /^ConfigMap/, { namespace })).toEqual([
      `problem: ConfigMap ${namespace}/fails: *** was refused`,
      `warning: ConfigMap ${namespace}/waits: Secret ${namespace}/absent does not exist`,
      `ok: ConfigMap ${namespace}/writes: *** works`,
    ]);
  });

  it("hold fencing templates against the agent's metadata, and ask it nothing else", async () => {
    const namespace = await plane.createNamespace();
    const agentsDirectory = join(plane.directory, 'agents');
    const [agent, calls] = [join(agentsDirectory, 'fence_recorded'), join(agentsDirectory, 'calls')];
    const parameters = ['action', 'plug'].map(
      (name) => `<parameter name="${name}"><getopt mixed="--${name}=[x]"/></parameter>`,
    );
    const metadata = `<resource-agent name="fence_recorded"><parameters>${parameters.join('')}</parameters></resource-agent>`;
    mkdirSync(agentsDirectory);
    writeFileSync(agent, `#!/bin/sh\ncat >>'${calls}'\necho '${metadata}'\n`, { mode: 0o755 });
    const specs = {
      good: { agent: 'fence_recorded', nodeparameters: { '--plug': { a: '1' } } },
      misspelt: { agent: 'fence_recorded', nodeparameters: { '--pulg': { a: '1' } } },
      unknown: { agent: 'fence_absent' },
    };
    for (const [name, spec] of Object.entries(specs)) {
      await plane.client.create({
        apiVersion: `${FAR}/v1alpha1`,
        kind: 'FenceAgentsRemediationTemplate',
        metadata: { name, namespace },
        spec: { statusValidationSample: 1, template: { spec } },
      });
    }
    expect(await findings(fenceAgents, /Template/, { settings: { agentsDirectory }, namespace })).toEqual([
      expect.stringMatching(/^ok: .*\/good: /),
      expect.stringMatching(/^problem: .*\/misspelt: InvalidParameters: For the node a: "--pulg"/),
      expect.stringMatching(/^problem: .*\/unknown: UnsupportedAgent/),
    ]);
    expect(readFileSync(calls, 'utf8')).toBe('action=metadata\n');
  });

  it('sign in to Azure as each pool would, and scale nothing', async () => {
    const azure = await AzureStandIn.start();
    onTestFinished(azure.stop);
    const judge = async (clientSecret: string, set = azure.addScaleSet(2)) => {
      const namespace = await plane.createNamespace();
      await createPool(plane.client, set, { namespace, clientSecret, kubeconfig: '', machinePool: { replicas: 5 } });
      const found = await findings(machinePool, /^AzureMachinePool/, {
        settings: azure.settings,
        bind: azure.bind,
        namespace,
      });
      expect(set.capacity).toBe(2);
      return found.join('\n');
    };
    expect(await judge(azure.clientSecret)).toMatch(/^ok: .*can read the scale set/);
    expect(await judge('not-the-secret')).toMatch(/^problem: .*AuthenticationFailed: .*AADSTS/);
    const absent = Object.create(azure.addScaleSet(2), { name: { value: 'absent' } });
    expect(await judge(azure.clientSecret, absent)).toMatch(/^problem: .*absent does not exist/);
  });

  it('read every catalog', async () => {
    const demo = await prepareDemo(plane, extensions, extensionsDemo);
    onTestFinished(() => demo.stop?.());
    const catalogs = [...(demo.settings?.catalogs as object[]), { name: 'down', url: 'http://127.0.0.1:1/' }];
    expect(await findings(extensions, /catalog/, { settings: { catalogs } })).toEqual([
      'ok: The catalog demo holds 1 package',
      expect.stringMatching(/^problem: The catalog down cannot be read: .*ECONNREFUSED/),
    ]);
    expect(await findings(extensions, /catalog/)).toEqual([expect.stringMatching(/^warning: There is no catalog/)]);
    expect(await findings(extensions, /caFile/, { settings: { caFile: join(plane.directory, 'absent') } })).toEqual([
      expect.stringMatching(/^problem: .*cannot be read/),
    ]);
  });

  it('pull the image of every ClusterCatalog, and name the controllers that fit the cluster', async () => {
    await plane.installCrds(crdsOf(extensions));
    const images = new RegistryStandIn();
    const registry = await listen(images.serve);
    onTestFinished(() => registry.stop());
    await images.pushCatalog([[{ name: 'configs/a.json', content: '{"schema": "olm.package", "name": "a"}' }]], 'good');
    for (const name of ['good', 'lost']) {
      const spec = { source: { type: 'Image', image: { ref: `images.invalid/catalog:${name}` } } };
      const apiVersion = 'olm.operatorframework.io/v1';
      await plane.client.create({ apiVersion, kind: 'ClusterCatalog', metadata: { name }, spec });
    }
    const settings = { controllers: ['cluster-catalog'], registryMirrors: { 'images.invalid': registry.url } };
    expect(await findings(extensions, /The catalog (good|lost)/, { settings })).toEqual([
      'ok: The catalog good holds 1 package',
      expect.stringMatching(/^problem: The catalog lost cannot be read: pulling .* answered 404/),
    ]);

    await plane.kubectl('delete', 'crd', 'extensions.olm.operatorframework.io');
    await eventually(async () =>
      expect(await findings(extensions, /providers.extensions.controllers/)).toEqual([
        expect.stringMatching(/^problem: The cluster has ClusterCatalog.* to \[cluster-catalog/),
      ]),
    );
  });
});
