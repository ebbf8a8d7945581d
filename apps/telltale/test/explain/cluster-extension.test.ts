import { expect, it } from 'vitest';
import { scratchFolder, telltale } from '../binary.js';

const { file } = scratchFolder();
const TIME = '2026-03-01T00:00:00Z';
const apiVersion = 'olm.operatorframework.io/v1';
const LACKS_RIGHTS = 'the service account shop/installer lacks rights';

async function explained(installed: string, [reason, message]: string[]) {
  const stamp = { observedGeneration: 1, lastTransitionTime: TIME };
  const extension = {
    apiVersion,
    kind: 'ClusterExtension',
    metadata: { name: 'shop', uid: 'shop', generation: 1, creationTimestamp: TIME },
    spec: { namespace: 'shop', source: { sourceType: 'Catalog', catalog: { packageName: 'shop' } } },
    status: {
      conditions: [
        { type: 'Installed', status: 'False', reason: installed, message: 'no bundle is installed', ...stamp },
        { type: 'Progressing', status: 'True', reason, message, ...stamp },
      ],
    },
  };
  const event = {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name: 'shop.1', namespace: 'default', creationTimestamp: TIME },
    involvedObject: { apiVersion, kind: 'ClusterExtension', name: 'shop', uid: 'shop' },
    ...{ type: 'Warning', reason: 'RightsMissing', message: LACKS_RIGHTS, lastTimestamp: TIME },
  };
  const dump = file(`${reason}.json`, JSON.stringify({ kind: 'List', items: [extension, event] }));
  const [json, text] = await Promise.all([
    telltale('explain', '-f', dump, '-o', 'json'),
    telltale('explain', '-f', dump),
  ]);
  return { causes: JSON.parse(json.stdout).objects[0].causes, text: text.stdout };
}

it('names what is being retried before the fact that nothing is installed', async () => {
  const { causes } = await explained('Failed', ['Retrying', LACKS_RIGHTS]);
  expect(causes[0]).toMatchObject({ reason: 'Retrying', message: LACKS_RIGHTS });
});

it('takes the event of a cured fault for a warning, and not for the cause', async () => {
  const { causes, text } = await explained('Absent', ['RollingOut', 'waiting for Deployment shop']);
  expect(causes.map(({ reason }) => reason)).toEqual(['RollingOut']);
  expect(text).toMatch(/Warnings +RightsMissing/);
});
