import type { Demo, JsonObject, PreparedDemo } from '@telltale/core';
import { listen } from './loopback.js';
import { RegistryStandIn } from './registry.js';
import { PACKAGE, VERSIONS, failingUpgrade } from './story.js';

const IMAGE_HOST = 'bundles.invalid';

const demo: Demo = {
  async prepare(): Promise<PreparedDemo> {
    const images = new RegistryStandIn();
    for (const version of VERSIONS) await images.pushBundle([csvOf(version)], version);
    const lines = catalogEntries().map((entry) => `${JSON.stringify(entry)}\n`);
    const servers = await Promise.all([listen(images.serve), listen((_, response) => response.end(lines.join('')))]);
    const [registry, catalog] = servers;
    return {
      standIns: [
        'a catalog server and an image registry on loopback',
        'a stand-in for kapp-controller, which only writes the status of Apps',
      ],
      stories: [failingUpgrade],
      settings: { catalogs: [{ name: 'demo', url: catalog.url }], registryMirrors: { [IMAGE_HOST]: registry.url } },
      async stop(): Promise<void> {
        await Promise.all(servers.map((server) => server.stop()));
      },
    };
  },
};

export default demo;

function catalogEntries(): JsonObject[] {
  const names = VERSIONS.map((version) => `${PACKAGE}.v${version}`);
  const entries = names.map((name, at) => ({ name, replaces: names[at - 1] }));
  return [
    { schema: 'olm.package', name: PACKAGE, defaultChannel: 'stable' },
    { schema: 'olm.channel', package: PACKAGE, name: 'stable', entries },
    ...VERSIONS.map((version, at) => ({
      schema: 'olm.bundle',
      package: PACKAGE,
      name: names[at],
      image: `${IMAGE_HOST}/${PACKAGE}:${version}`,
      properties: [{ type: 'olm.package', value: { packageName: PACKAGE, version } }],
    })),
  ];
}

function csvOf(version: string): JsonObject {
  const labels = { app: PACKAGE };
  const pod = {
    serviceAccountName: PACKAGE,
    containers: [{ name: 'manager', image: `${IMAGE_HOST}/manager:${version}` }],
  };
  const deployment = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } };
  const rules = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'list', 'watch'] }];
  return {
    apiVersion: 'operators.coreos.com/v1alpha1',
    kind: 'ClusterServiceVersion',
    metadata: { name: `${PACKAGE}.v${version}` },
    spec: {
      installModes: [{ type: 'AllNamespaces', supported: true }],
      install: {
        strategy: 'deployment',
        spec: {
          deployments: [{ name: PACKAGE, spec: deployment }],
          permissions: [{ serviceAccountName: PACKAGE, rules }],
        },
      },
    },
  };
}
