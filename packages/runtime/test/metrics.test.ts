import { ConfigMap, MINUTE, SECOND, resource } from '@telltale/core';
import { FakeClock, eventually } from '@telltale/testing';
import { describe, expect, it } from 'vitest';
import * as catalogue from '../src/metrics/catalogue.js';
import { countConditions } from '../src/metrics/condition-counts.js';
import { scene, showSize, withControlPlane } from './harness.js';
import { valueOf } from './scrape.js';

const plane = withControlPlane();
const RESULTS = 'controller_runtime_reconcile_total';

/** Waits until one scrape has all of these: a name, perhaps labels, and a value. */
function shows(running, ...expected: any[][]) {
  return eventually(async () => {
    const scrape = await running.metrics();
    const found = expected.map((row) => [...row.slice(0, -1), valueOf(scrape, row[0], row.length > 2 ? row[1] : {})]);
    expect(found).toEqual(expected);
  });
}

it('starts every metric of a controller at zero', async () => {
  const { start } = await scene(plane);
  const running = await start(showSize, { timeouts: { job: { default: '1m' } }, writes: { create: [ConfigMap] } });
  const scrape = await running.metrics();
  const { PASSES, QUEUE, OBJECTS, MODES } = catalogue;
  const values = [PASSES, QUEUE, OBJECTS, MODES]
    .flatMap((group) => Object.values(group))
    .map(({ name, buckets }) => [name, valueOf(scrape, buckets ? `${name}_count` : name, { controller: 'widgets' })]);
  expect(Object.fromEntries(values.filter(([, value]) => value !== 0))).toEqual({
    controller_runtime_max_concurrent_reconciles: 8,
    telltale_controller_mode: 1,
    // A widget declares no reasons.
    telltale_conditions: undefined,
  });
  for (const result of ['success', 'error', 'requeue', 'requeue_after'])
    expect(valueOf(scrape, RESULTS, { result })).toBe(0);
  const host = `127.0.0.1:${plane.port}`;
  expect(valueOf(scrape, 'rest_client_requests_total', { code: '200', method: 'GET', host })).toBeGreaterThan(0);
});

it('sorts passes by how they ended, and knows which objects still fail', async () => {
  const { start, create, client, ref } = await scene(plane);
  let conflicted = false;
  const passes = {
    fine: showSize,
    polls: ({ poll }) => poll(MINUTE),
    waits: ({ error }) => Promise.reject(error.waiting('NoJob', 'not yet')),
    refused: ({ error }) => Promise.reject(error.terminal('BadSpec', 'never')),
    panics: () => Promise.reject(new TypeError('oops')),
    async conflicts({ object, setStatus }) {
      if (conflicted) return;
      conflicted = true;
      await client.patch(object, { spec: { size: 2 } });
      setStatus({ seen: 'stale' });
    },
  };
  for (const name of Object.keys(passes)) await create(name);
  const clock = new FakeClock();
  const backoff = { base: 10 * MINUTE, max: 10 * MINUTE };
  const running = await start((pass) => passes[pass.object.metadata.name](pass), { backoff }, { clock });
  await shows(
    running,
    [RESULTS, { result: 'error' }, 2],
    [RESULTS, { result: 'requeue' }, 1],
    [RESULTS, { result: 'requeue_after' }, 1],
    ['controller_runtime_reconcile_errors_total', 2],
    ['controller_runtime_terminal_reconcile_errors_total', 1],
    ['controller_runtime_reconcile_panics_total', 1],
    ['workqueue_retries_total', { name: 'widgets' }, 2],
    ['telltale_sync_errors_total', { reason: 'NoJob', kind: 'waiting' }, 1],
    ['telltale_sync_errors_total', { reason: 'BadSpec', kind: 'terminal' }, 1],
    ['telltale_sync_errors_total', { reason: 'InternalError', kind: 'transient' }, 1],
    ['rest_client_requests_total', { code: '409', method: 'PATCH' }, 1],
    ['telltale_failing_objects', 3],
  );

  clock.advance(30 * SECOND);
  await client.patch(ref('refused'), { spec: { size: 1 } });
  await client.delete(ref('panics'));
  await shows(
    running,
    ['controller_runtime_terminal_reconcile_errors_total', 2],
    ['telltale_longest_failure_seconds', { kind: 'terminal' }, 30],
    ['telltale_failing_objects', { kind: 'transient' }, 0],
  );
  expect(await running.metrics()).not.toMatch(/"(refused|fine)"/);
});

it('shows a queue behind stuck passes, and their running out of time', async () => {
  const { start, create } = await scene(plane);
  for (const name of ['a', 'b', 'c']) await create(name);
  const clock = new FakeClock();
  const running = await start(() => new Promise(() => undefined), { workers: 2 }, { clock });
  await shows(running, ['controller_runtime_active_workers', 2], ['workqueue_adds_total', 3]);
  clock.advance(20 * SECOND);
  await shows(
    running,
    ['workqueue_depth', { priority: 'background' }, 1],
    ['workqueue_unfinished_work_seconds', 40],
    ['workqueue_longest_running_processor_seconds', 20],
  );
  clock.advance(40 * SECOND);
  await shows(
    running,
    ['controller_runtime_reconcile_timeouts_total', 2],
    ['controller_runtime_reconcile_time_seconds_sum', 120],
    ['workqueue_work_duration_seconds_sum', 120],
    ['workqueue_queue_duration_seconds_sum', 60],
    ['workqueue_depth', 0],
  );
});

it('counts a timeout once, also across a restart, and calls it overdue until a pass has dealt with it', async () => {
  const { start, create, client, sees } = await scene(plane);
  const widget = await create();
  const clock = new FakeClock(widget.metadata.creationTimestamp);
  let refusing = true;
  const sync = ({ object, timeouts, error, setStatus }) => {
    if (!timeouts.job.since(object.metadata.creationTimestamp).expired) return setStatus({ seen: 'in time' });
    if (refusing) throw error.transient('Refused', 'not now');
    setStatus({ seen: 'late' });
  };
  const [declarations, FIRED] = [{ timeouts: { job: { default: '1m' } } }, 'telltale_timeouts_fired_total'];
  const running = await start(sync, declarations, { clock });
  await sees('in time');
  await shows(running, [RESULTS, { result: 'requeue_after' }, 1], [FIRED, 0], ['telltale_deadlines_overdue', 0]);
  clock.advance(MINUTE);
  await shows(
    running,
    [RESULTS, { result: 'error' }, 1],
    [FIRED, { timeout: 'job' }, 1],
    ['telltale_deadlines_overdue', 1],
  );
  refusing = false;
  clock.advance(SECOND);
  await shows(running, [RESULTS, { result: 'success' }, 1], [FIRED, 1], ['telltale_deadlines_overdue', 0]);
  refusing = true;
  await client.patch(widget, { spec: { size: 1 } });
  await shows(running, [RESULTS, { result: 'error' }, 2], [FIRED, 1], ['telltale_deadlines_overdue', 0]);

  await running.kill();
  refusing = false;
  await shows(await start(sync, declarations, { clock }), [RESULTS, { result: 'success' }, 1], [FIRED, 0]);
});

it('counts what shadow mode finds once, until it is mended or its object goes', async () => {
  const { start, create, client } = await scene(plane);
  const [a, b] = [await create('a', { spec: { size: 1 } }), await create('b', { spec: { size: 1 } })];
  const running = await start(
    async (pass) => {
      showSize(pass);
      if (pass.object.metadata.name === 'b') await pass.write.create(ConfigMap, { metadata: { name: 'child' } });
    },
    { writes: { create: [ConfigMap] } },
    { mode: 'shadow' },
  );
  const evidence = (passes, objects, drift, withheld) =>
    shows(
      running,
      [RESULTS, passes],
      ['telltale_shadow_objects', objects],
      ['telltale_shadow_drift', drift],
      ['telltale_shadow_withheld', withheld],
      ['telltale_shadow_differences_total', 2],
      ['telltale_shadow_actions_total', { verb: 'create', kind: 'ConfigMap' }, 1],
    );
  await evidence(2, 2, 2, 1);
  await client.patch(b, { metadata: { labels: { touched: 'yes' } } });
  await client.patchStatus(a, { seen: '1' });
  await evidence(4, 2, 1, 1);
  await client.delete(b);
  await evidence(4, 1, 0, 0);
});

describe('counting conditions', () => {
  const Thing = resource('example.com/v1', 'Thing', {
    conditions: { Ready: { open: true, True: { Up: 'It is up.' }, False: { Down: 'It is down.' } } },
  });
  const thing = (reason, type = 'Ready') => ({
    metadata: { name: 'x' },
    status: { conditions: [{ type, status: 'True', reason }] },
  });
  const counted = (...objects) => countConditions(Thing, objects).map((count) => Object.values(count).join(' '));

  it('covers owned types, declared reasons from zero, and no free text', () => {
    expect(counted(thing('Up'), thing('Up'), thing('Up', 'Foreign'), thing('Odd'), thing('pod web-0 failed'))).toEqual([
      'Ready True Up 2',
      'Ready False Down 0',
      'Ready True Odd 1',
      'Ready True Other 1',
    ]);
  });

  it('bounds the number of series, and loses no object', () => {
    const counts = counted(...Array.from({ length: 1000 }, (_, index) => thing(`Reason${index}`)));
    expect([counts.length, counts.at(-1)]).toEqual([203, 'Ready True Other 800']);
  });
});
