import { gzipSync } from 'node:zlib';
import { eventually } from '@telltale/testing';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { createBudget, createNodes, createPod } from '../src/demo/objects.js';
import { answerFor, armError } from '../src/demo/resource-manager.js';
import { ALLOW_SCALE_DOWN, PATIENCE, morePasses, startWorld, writesTo, type World } from './world.js';

let world: World;
beforeAll(async () => {
  world = await startWorld();
});
afterEach(() => world.stopProviders());
afterAll(() => world?.stop());

const written = (set, count) => eventually(() => expect(writesTo(set)).toHaveLength(count), PATIENCE);
const onWrites = (reply) => (request) => (request.method === 'GET' ? undefined : reply);
const isCordoned = async (node) => (await world.api.get<any>(node)).spec.unschedulable === true;

test('an unset count leaves the capacity alone', async () => {
  const set = world.azure.addScaleSet(3);
  const pool = await world.managed(set, { annotations: ALLOW_SCALE_DOWN, machinePool: { replicas: undefined } });
  await pool.settled();
  expect(writesTo(set)).toEqual([]);
});

test('a scale-up that loses a race never lowers the capacity', async () => {
  const set = world.azure.addScaleSet(1);
  set.intercept = (request) => void (request.method === 'PATCH' && set.fill(9));
  const pool = await world.managed(set, { machinePool: { replicas: 3 } });
  const { status } = await pool.shows({ reason: 'ScaleDownNotAllowed' });
  expect(set.capacity).toBe(9);
  expect(status.longRunningOperationStates).toBeUndefined();
});

test('runs one operation at a time, and goes on publishing while it cannot be polled', async () => {
  const set = world.azure.addScaleSet(1);
  const pool = await world.managed(set, { machinePool: { replicas: 3 } });
  await written(set, 1);
  set.intercept = ({ url }) => (url.pathname.includes('/operations/') ? armError(403, 'NoPolling') : undefined);
  set.fill(2);
  await pool.scale(4);
  await pool.shows({ reason: 'ScaleSetScalingUp', message: /2 of 4.*NoPolling/ });
  await morePasses(pool.running);
  expect(writesTo(set)).toHaveLength(1);

  set.intercept = undefined;
  set.operations.clear();
  await written(set, 2);
  set.finish();
  await pool.until(({ status }) =>
    expect([status.replicas, status.longRunningOperationStates]).toEqual([4, undefined]),
  );
});

test('a refused write is tried again after retryFailedAfter, counted from the stored time', async () => {
  const set = world.azure.addScaleSet(1, { intercept: onWrites(armError(409, 'Quota', 'No cores left.')) });
  const pool = await world.managed(set, { machinePool: { replicas: 2 } });
  await pool.shows({ reason: 'ScaleSetScaleFailed', severity: 'Error', message: 'Quota: No cores left.' });
  await morePasses(pool.running);
  await pool.running.stop();
  expect(writesTo(set)).toHaveLength(1);

  set.intercept = undefined;
  await world.start([pool.namespace], { retryFailedAfter: '100ms' });
  await pool.shows({ reason: 'ScaleSetScalingUp' });
  expect(set.capacity).toBe(2);
});

test('waits for the bootstrap Secret, sends its bytes as they are, and never shows them', async () => {
  const data = gzipSync('join token').toString('base64');
  const set = world.azure.addScaleSet(1, { intercept: onWrites(armError(400, 'Invalid', `Not usable: ${data}`)) });
  const bootstrap = { configRef: { name: 'kubeadm' }, dataSecretName: 'join' };
  const pool = await world.managed(set, { machinePool: { replicas: 2, template: { spec: { bootstrap } } } });
  await pool.shows({ reason: 'BootstrapDataUnavailable', message: /\/join does not exist/ });
  expect(writesTo(set)).toEqual([]);

  await world.api.create({ ...pool.secret('join'), data: { value: data } });
  const failed = await pool.shows({ reason: 'ScaleSetScaleFailed' });
  expect(writesTo(set)[0].body.properties.virtualMachineProfile.osProfile.customData).toBe(data);
  expect(JSON.stringify([failed, await pool.event('ScaleSetScaleFailed'), pool.running.logs])).not.toContain(data);
});

/** Three instances, of which the oldest has a pod that may not be evicted. */
async function blockedPool(machinePool = {}) {
  const set = world.azure.addScaleSet(3);
  const pool = await world.addPool(set, { annotations: ALLOW_SCALE_DOWN, machinePool });
  const { namespace } = pool;
  const nodes = await createNodes(world.api, set, namespace);
  const pod = await createPod(world.api, { name: 'database', namespace }, { nodeName: nodes[0]!.metadata.name });
  await createBudget(world.api, pod);
  return { ...pool, set, nodes, pod, running: await world.start([namespace]) };
}

test('a refused eviction blocks only its own instance', async () => {
  const { set, ...pool } = await blockedPool({ replicas: 1 });
  await written(set, 1);
  expect(writesTo(set)[0].body).toEqual({ instanceIds: ['1'] });
  set.finish();
  await pool.until((object) => {
    expect(object).toHaveCondition('Ready', { reason: 'ScaleDownBlocked', message: /\/database is refused/ });
    expect(Object.keys(JSON.parse(object.metadata.annotations['telltale.dev/draining']).instances)).toEqual(['0']);
  });
  expect(set.instances.map(({ id }) => id)).toEqual(['0', '2']);
});

test('the drain timeout ends a refusal, with a warning', async () => {
  const pool = await blockedPool({ replicas: 2, template: { spec: { deletion: { nodeDrainTimeoutSeconds: 1 } } } });
  expect(await pool.event('DrainTimedOut')).toMatchObject({
    type: 'Warning',
    message: expect.stringMatching(/database/),
  });
  expect(writesTo(pool.set)[0].body).toEqual({ instanceIds: ['0'] });
});

test.each([
  ['permission is withdrawn', (pool) => pool.annotate({ 'telltale.dev/allow-scale-down': 'false' })],
  [
    'an autoscaler takes over',
    (pool) =>
      world.api.patch(pool.machinePool, { metadata: { annotations: { 'cluster.x-k8s.io/replicas-managed-by': 'x' } } }),
  ],
  [
    'the pool is deleted after its owner',
    (pool) => world.api.delete(pool.machinePool).then(() => world.api.delete(pool.pool)),
  ],
])('lifts its cordon when %s', async (_title, change) => {
  const pool = await blockedPool({ replicas: 2 });
  await pool.shows({ reason: 'ScaleDownBlocked' });
  expect(await isCordoned(pool.nodes[0])).toBe(true);
  await change(pool);
  await pool.until((object) => expect(object?.metadata.annotations?.['telltale.dev/draining']).toBeUndefined());
  expect(await isCordoned(pool.nodes[0])).toBe(false);
  expect(writesTo(pool.set)).toEqual([]);
});

test("leaves someone else's cordon", async () => {
  const pool = await blockedPool();
  await world.api.patch(pool.nodes[0]!, { spec: { unschedulable: true } });
  await pool.scale(2);
  await pool.shows({ reason: 'ScaleDownBlocked' });
  await pool.scale(3);
  expect((await pool.settled()).metadata.annotations).toEqual(ALLOW_SCALE_DOWN);
  expect(await isCordoned(pool.nodes[0])).toBe(true);
});

test('remembers a cordon that it cannot lift yet, but does not let it hold up a deletion', async () => {
  const pool = await blockedPool({ replicas: 2 });
  await pool.shows({ reason: 'ScaleDownBlocked' });
  await world.api.delete(pool.secret('shop-kubeconfig'));
  await pool.scale(3);
  await pool.event('CordonNotLifted');
  expect((await pool.settled()).metadata.annotations).toHaveProperty(['telltale.dev/draining']);
  await world.api.delete(pool.pool);
  await pool.until((object) => expect(object).toBeUndefined());
});

test('a deletion whose reply is lost is not repeated on another instance', async () => {
  const set = world.azure.addScaleSet(3);
  set.intercept = (request) => (request.method === 'POST' ? { ...answerFor(set, request), status: 0 } : undefined);
  const pool = await world.managed(set, { annotations: ALLOW_SCALE_DOWN, machinePool: { replicas: 2 } });
  await written(set, 1);
  set.state = 'Succeeded';
  await morePasses(pool.running);
  set.finish();
  await pool.settled();
  expect(writesTo(set)).toHaveLength(1);
});

test('keeps the cordon of an instance that Azure is deleting but does not yet show so', async () => {
  const set = world.azure.addScaleSet(2);
  set.intercept = (request) => {
    const reply = answerFor(set, request);
    set.instances[0]!.state = 'Succeeded';
    return reply;
  };
  const pool = await world.addPool(set, { annotations: ALLOW_SCALE_DOWN, machinePool: { replicas: 1 } });
  const [node] = await createNodes(world.api, set, pool.namespace);
  const running = await world.start([pool.namespace]);
  await written(set, 1);
  await morePasses(running);
  expect(await isCordoned(node)).toBe(true);
});
