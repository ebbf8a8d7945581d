// A control plane and the stand-in for Azure, shared by the tests of one file.
import { readFileSync } from 'node:fs';
import { conditionMatchers, crdsOf, eventually, startProvider } from '@telltale/testing';
import { expect } from 'vitest';
import { borrowControlPlane } from '../../../tools/test/borrowed-control-plane.js';
import { AzureStandIn } from '../src/demo/azure-stand-in.js';
import { createPool } from '../src/demo/objects.js';
import provider from '../src/index.js';

expect.extend(conditionMatchers);

export const PATIENCE = 40;
export const ALLOW_SCALE_DOWN = { 'telltale.dev/allow-scale-down': 'true' };

export type World = Awaited<ReturnType<typeof startWorld>>;

export async function startWorld() {
  const [plane, azure] = await Promise.all([borrowControlPlane({ crds: crdsOf(provider) }), AzureStandIn.start()]);
  const api = plane.client;
  const stops: (() => Promise<void>)[] = [];

  /** Runs the provider for the given namespaces. */
  async function start(namespaces: string[], settings = {}, bind = azure.bind) {
    const running = await startProvider(plane, provider, {
      namespaces,
      settings: { ...azure.settings, pollInterval: '300ms', activePollInterval: '150ms', ...settings },
      bind,
    });
    stops.push(running.stop);
    return running;
  }

  /** A pool for `set`, in a namespace of its own. */
  async function addPool(set, options: any = {}) {
    const namespace = await plane.createNamespace();
    const kubeconfig = readFileSync(plane.kubeconfig, 'utf8');
    const objects = await createPool(api, set, { namespace, kubeconfig, clientSecret: azure.clientSecret, ...options });
    const get = () => api.get<any>(objects.pool);
    const until = (check) =>
      eventually(async () => {
        const pool = await get();
        await check(pool);
        return pool;
      }, PATIENCE);
    const shows = (expected, type = 'Ready') => until((pool) => (expect(pool) as any).toHaveCondition(type, expected));
    return {
      ...objects,
      namespace,
      get,
      until,
      shows,
      settled: () => shows({ status: 'True' }),
      secret: (name) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace } }),
      scale: (replicas) => api.patch(objects.machinePool, { spec: { replicas } }),
      annotate: (annotations) => api.patch(objects.pool, { metadata: { annotations } }),
      event: (reason) =>
        eventually(async () => {
          const events = await api.list<any>({ apiVersion: 'v1', kind: 'Event', metadata: { namespace } });
          expect(events.map((event) => event.reason)).toContain(reason);
          return events.find((event) => event.reason === reason);
        }, PATIENCE),
    };
  }

  return {
    plane,
    api,
    azure,
    start,
    addPool,
    /** A pool with a provider of its own, which ends with the test. */
    async managed(set, options = {}, settings = {}) {
      const pool = await addPool(set, options);
      return { ...pool, running: await start([pool.namespace], settings) };
    },
    stopProviders: () => Promise.all(stops.splice(0).map((stop) => stop())),
    stop: () => Promise.all([plane.stop(), azure.stop()]),
  };
}

export const writesTo = (set) => set.requests.filter(({ method }) => method !== 'GET');

/** Waits for more passes, so that "nothing happened" means something. */
export async function morePasses(running, count = 3) {
  const wanted = running.passes.length + count;
  await eventually(() => expect(running.passes.length).toBeGreaterThanOrEqual(wanted), PATIENCE);
}
