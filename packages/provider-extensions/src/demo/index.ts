import type { Demo, PreparedDemo } from '@telltale/core';
import { listen } from './loopback.js';
import { PACKAGE, VERSIONS, failingUpgrade } from './story.js';

const demo: Demo = {
  async prepare(): Promise<PreparedDemo> {
    const names = VERSIONS.map((version) => `${PACKAGE}.v${version}`);
    const entries = names.map((name, at) => ({ name, replaces: names[at - 1] }));
    const bundles = VERSIONS.map((version, at) => ({
      schema: 'olm.bundle',
      package: PACKAGE,
      name: names[at],
      image: `bundles.invalid/${PACKAGE}:${version}`,
      properties: [
        { type: 'olm.package', value: { packageName: PACKAGE, version } },
        { type: 'olm.bundle.mediatype', value: 'plain+v0' },
      ],
    }));
    const lines = [{ schema: 'olm.channel', package: PACKAGE, name: 'stable', entries }, ...bundles];
    const catalog = await listen((_, response) => response.end(lines.map((line) => JSON.stringify(line)).join('\n')));
    return {
      standIns: ['a catalog server on loopback', 'a stand-in for kapp-controller, which only writes App statuses'],
      stories: [failingUpgrade],
      settings: { catalogs: [{ name: 'demo', url: catalog.url }] },
      stop: (): Promise<void> => catalog.stop(),
    };
  },
};

export default demo;
