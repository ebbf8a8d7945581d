// An API server takes seconds of CPU to start, so a worker keeps one, and takes it back to its first state for each use.
import { mkdtempSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { startServers } from '../../packages/testing/src/control-plane/control-plane.js';
import { eventually, type ControlPlane, type ControlPlaneOptions } from '../../packages/testing/src/index.js';

/** etcd's gateway has keys and values in base64. */
const EVERY_OBJECT = { key: btoa('/registry/'), range_end: btoa('/registry0') };
const OPERATIONS_PER_TRANSACTION = 128;

async function askEtcd(url: string, method: string, body: object): Promise<any> {
  const response = await fetch(`${url}/v3/kv/${method}`, { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`etcd refused ${method}: ${await response.text()}`);
  return response.json();
}

async function objectsIn(url: string): Promise<Map<string, string>> {
  const { kvs } = await askEtcd(url, 'range', EVERY_OBJECT);
  return new Map(kvs.map(({ key, value }) => [key, value]));
}

/** In etcd, where no finalizer, webhook or policy can object. The API server's caches follow by their watches. */
async function restore(url: string, wanted: Map<string, string>): Promise<void> {
  const found = await objectsIn(url);
  const operations = [
    ...[...found.keys()].filter((key) => !wanted.has(key)).map((key) => ({ request_delete_range: { key } })),
    ...[...wanted]
      .filter(([key, value]) => found.get(key) !== value)
      .map(([key, value]) => ({ request_put: { key, value } })),
  ];
  while (operations.length > 0)
    await askEtcd(url, 'txn', { success: operations.splice(0, OPERATIONS_PER_TRANSACTION) });
}

async function startReusable() {
  const { plane, etcdUrl } = await startServers({});
  const groups = async () => (await plane.client.request<any>('GET', '/apis')).groups.map(({ name }) => name).sort();
  const [firstObjects, firstGroups] = [await objectsIn(etcdUrl), await groups()];
  return {
    plane,
    async reset() {
      // The API server may put back the APIService of a CRD whose end it has not seen yet.
      await eventually(async () => {
        await restore(etcdUrl, firstObjects);
        return isDeepStrictEqual(await groups(), firstGroups);
      }, 60);
      truncateSync(join(plane.directory, 'audit.log'));
      rmSync(join(plane.directory, 'kubectl-cache'), { recursive: true, force: true });
    },
  };
}

const idle: Awaited<ReturnType<typeof startReusable>>[] = [];

/**
 * As `startControlPlane`, but `stop` hands it back, so stop whatever uses it first. The servers end with this process.
 * For other flags or a controller manager, start one.
 */
export async function borrowControlPlane({ crds = [] }: Pick<ControlPlaneOptions, 'crds'> = {}): Promise<ControlPlane> {
  const used = idle.pop();
  await used?.reset();
  const reusable = used ?? (await startReusable());
  const { plane } = reusable;
  await plane.installCrds(crds);
  let isBorrowed = true;
  return {
    ...plane,
    directory: mkdtempSync(join(plane.directory, 'borrower-')),
    async stop() {
      if (isBorrowed) idle.push(reusable);
      isBorrowed = false;
    },
  };
}
