import { describe, expect, it, vi } from 'vitest';
import { Aborted, Conflict, driftOf, healthOf, queriesOnly } from '../src/host.js';
import {
  MINUTE,
  NotAvailable,
  Pod,
  Secret,
  SyncError,
  controller,
  presentWhileFailing,
  resource,
  z,
} from '../src/index.js';
import { at, bench, gist, objectOf } from './helpers.js';
import { sharedAbort } from '../src/support/abort.js';

const yesNo = { True: { Yes: '' }, False: { No: '' } };
const Thing = resource('example.com/v1', 'Thing', {
  spec: z.object({ size: z.number().optional() }).prefault({}),
  status: z.object({ count: z.number().optional(), map: z.record(z.string(), z.string()).optional() }),
  owns: ['count', 'map'],
  conditions: { A: yesNo, B: yesNo, Failure: { polarity: 'negative', unreported: 'absent', True: { Broke: '' } } },
  observedGeneration: true,
});
const declare = (sync: (pass: any) => unknown, more = {}) =>
  controller(Thing, {
    writes: { patch: [Thing] },
    finalizer: 'example.com/ours',
    errors: presentWhileFailing('Failure'),
    ...more,
    sync: async (pass) => void (await sync(pass)),
  });
async function run(sync, object = objectOf('Thing'), options = {}) {
  const test = bench(declare(sync), options);
  const result = await test.run(object);
  return { ...test, result, conditions: gist(result.after.status?.conditions) };
}
const fine = ({ conditions: { A, B } }) => (A.setTrue('Yes'), B.setTrue('Yes'));
const settled = async (more = {}) => ({ ...(await run(fine)).result.after, ...more });
const broke = () => Promise.reject(SyncError.transient('Broke', 'it broke'));

describe('a pass', () => {
  it('lets steps fail on their own, and says why a condition is Unknown', async () => {
    const { conditions, result, logs, events } = await run(async ({ step, conditions: { B } }) => {
      await step('first', broke);
      await step('second', () => B.setTrue('Yes'));
    });
    expect(conditions).toEqual(['A/Unknown/NotYetReported', 'B/True/Yes', 'Failure/True/Broke']);
    expect(result.after.status).toMatchObject({ observedGeneration: 1, conditions: [{ message: 'it broke' }, {}, {}] });
    expect(logs).toMatchObject([{ level: 'error', message: 'it broke', step: 'first', object: 'ns/a' }]);
    expect(events).toMatchObject([{ type: 'Warning', reason: 'Broke' }]);
  });

  it('logs waiting as information, with no event; nor does a changed condition emit one', async () => {
    const { logs, events, result } = await run((pass) => (fine(pass), pass.read.require(Thing, 'other')));
    expect(result.errors).toMatchObject([{ kind: 'waiting', message: 'Thing ns/other does not exist' }]);
    expect([logs.map(({ level }) => level), events]).toEqual([['info'], []]);
  });

  it('survives any exception, and logs its stack', async () => {
    const { result, logs } = await run(() => JSON.parse('{'));
    expect(result.errors).toMatchObject([{ kind: 'transient', reason: 'InternalError' }]);
    expect(logs[0].stack).toMatch(/SyntaxError[^]*at /);
  });

  it('does not hand a malformed object to the provider, and says which field is wrong', async () => {
    const sync = vi.fn();
    const { events, result } = await run(sync, objectOf('Thing', { spec: { size: 'large' } }));
    expect(sync).not.toHaveBeenCalled();
    expect(result.errors).toMatchObject([{ kind: 'terminal' }]);
    expect(events).toMatchObject([{ reason: 'InvalidObject', message: expect.stringContaining('spec.size') }]);
  });

  it('reads null as unset', async () => {
    const { result } = await run(fine, objectOf('Thing', { metadata: { labels: null }, spec: { size: null } }));
    expect(result.errors).toEqual([]);
  });

  it('ends on a conflict with no condition, event or log, through steps and rethrow', async () => {
    const { result, writes, events, logs } = await run(({ step, error }) =>
      step('writing', () => Promise.reject(new Conflict()).catch(error.rethrow({ reason: 'Broke' }))),
    );
    expect([result.outcome, writes, events, logs]).toEqual(['conflict', [], [], []]);
  });

  it('gets a minute, after which it is an error and can write nothing', async () => {
    let stuck;
    const test = bench(declare((pass) => new Promise(() => (stuck = pass))));
    const running = test.run(objectOf('Thing'));
    test.clock.advance(MINUTE);
    expect((await running).errors).toMatchObject([{ kind: 'transient', reason: 'PassTimedOut' }]);
    expect(stuck.signal.aborted).toBe(true);
    await expect(stuck.write.patch(stuck.object, { spec: { size: 1 } })).rejects.toThrow();
    expect(test.writes.map(({ verb }) => verb)).toEqual(['status']);
  });

  it('has one signal, which a copy of the pass keeps, and which aborts with the host', async () => {
    const [abort, signals] = [sharedAbort(), [] as AbortSignal[]];
    const test = bench(declare((pass) => new Promise(() => signals.push(pass.signal, { ...pass }.signal))));
    const running = [test.run(objectOf('Thing'), abort.signal), test.run(objectOf('Thing'), abort.signal)];
    expect([signals.length, new Set(signals).size, signals.some(({ aborted }) => aborted)]).toEqual([4, 2, false]);
    abort.abort();
    expect(await Promise.all(running)).toMatchObject([{ outcome: 'aborted' }, { outcome: 'aborted' }]);
    expect(signals.every(({ aborted }) => aborted)).toBe(true);
  });

  it('leaves alone the signal of a pass that is over', async () => {
    const abort = sharedAbort();
    let signal;
    await bench(declare((pass) => void (signal = pass.signal))).run(objectOf('Thing'), abort.signal);
    abort.abort();
    expect(signal.aborted).toBe(false);
  });

  it('writes nothing more once it is aborted, which is no error', async () => {
    const abort = new AbortController();
    const test = bench(declare((pass) => (fine(pass), abort.abort(new Aborted()), pass.commit())));
    expect((await test.run(objectOf('Thing'), abort.signal)).outcome).toBe('aborted');
    expect([test.writes, test.events, test.logs]).toEqual([[], [], []]);
  });

  it.each([
    [({ read }) => read.get(Pod, 'p'), /may get pods/],
    [({ read }) => read.list(Secret), /may list secrets/],
    [({ write, object }) => write.delete(object), /may delete a Thing/],
    [({ setStatus }) => setStatus({ theirs: 1 }), /status\.theirs/],
  ])('refuses undeclared access', async (sync, message) => {
    expect((await bench(declare(sync, { reads: [Secret] })).run(objectOf('Thing'))).errors[0].message).toMatch(message);
  });

  it('keeps secrets out of conditions, events and logs', async () => {
    const test = bench(
      declare(
        ({ secrets, log, events, error }) => {
          secrets.add('hunter2');
          log.info('with hunter2', { nested: ['hunter2'] });
          events.normal('Yes', 'tok-123 and hunter2');
          throw error.transient('Broke', 'refused hunter2', {
            cause: Object.assign(new Error('tok-456'), { request: 'sesame' }),
          });
        },
        { redact: [/tok-\d+/] },
      ),
    );
    await test.run(objectOf('Thing'));
    const everything = JSON.stringify([test.writes, test.events, test.logs]);
    expect(everything).toContain('refused ***');
    expect(everything).not.toMatch(/hunter2|tok-|sesame/);
  });
});

describe('the status write', () => {
  const fieldsSent = async (stored, fields) => {
    const object = await settled();
    const { writes } = await run((pass) => (fine(pass), pass.setStatus(fields)), {
      ...object,
      status: { ...object.status, ...stored },
    });
    const { conditions, ...sent } = writes[0]?.body.status ?? {};
    return writes.length === 0 ? 'nothing' : sent;
  };

  it('holds the version and the whole list', async () => {
    const foreign = { type: 'Theirs', status: 'True', unknown: 1 };
    const { writes } = await run(fine, objectOf('Thing', { status: { conditions: [foreign], theirs: 1 } }));
    expect(writes).toEqual([
      {
        verb: 'status',
        name: 'a',
        body: {
          metadata: { resourceVersion: '1' },
          status: { observedGeneration: 1, conditions: [foreign, expect.anything(), expect.anything()] },
        },
      },
    ]);
  });

  it.each([
    [{}, { map: {}, count: undefined }, 'nothing'],
    [{ map: null, count: 3 }, { map: undefined }, 'nothing'],
    [{}, { count: 0 }, { count: 0 }],
    [{ count: 0 }, { count: undefined }, { count: null }],
    [{ map: { a: '1', b: '2' } }, { map: { a: '1' } }, { map: { a: '1', b: null } }],
    [{ map: { a: '\ufffd' } }, { map: { a: '\ud800' } }, 'nothing'],
  ])('from %j to %j sends %j', async (stored, fields, expected) => {
    expect(await fieldsSent(stored, fields)).toEqual(expected);
  });

  it('on commit leaves unreported types alone, and follows the versions of its own writes', async () => {
    const { writes } = await run(
      async (pass) => {
        pass.conditions.A.setFalse('No');
        await pass.commit();
        await pass.write.patch(pass.object, { spec: { size: 2 } });
        await pass.write.patch(pass.object, { spec: { size: 2 } });
        fine(pass);
      },
      await settled(),
    );
    expect(writes.map(({ verb, body }) => [verb, body.metadata.resourceVersion])).toEqual([
      ['status', '2'],
      ['patch', '3'],
      ['status', '4'],
    ]);
    expect(gist(writes[0].body.status.conditions)).toEqual(['A/False/No', 'B/True/Yes']);
  });
});

describe('finalizers', () => {
  const deleted = (finalizers) => objectOf('Thing', { metadata: { deletionTimestamp: at(1), finalizers } });

  it('are not added once deletion has begun', async () => {
    expect((await run(({ finalizer }) => finalizer.add(), deleted(['theirs']))).result.actions).toEqual([]);
  });

  it('go only after the status is written, and only our own', async () => {
    const { writes } = await run(
      (pass) => (fine(pass), pass.finalizer.remove()),
      deleted(['theirs', 'example.com/ours']),
    );
    expect(writes.slice(0, 2)).toMatchObject([
      { verb: 'status' },
      { verb: 'patch', body: { metadata: { finalizers: ['theirs'] } } },
    ]);
  });

  it('stay after a terminal error, which says why', async () => {
    const { result, conditions } = await run(
      ({ error }) => Promise.reject(error.terminal('Broke', 'no')),
      deleted(['example.com/ours']),
    );
    expect([result.after.metadata.finalizers, conditions.at(-1)]).toEqual([['example.com/ours'], 'Failure/True/Broke']);
  });
});

describe('outside manage', () => {
  const action = { verb: 'reboot', kind: 'Node', name: 'n' };

  it('an effect is recorded and ends its step, and what follows from it is no drift', async () => {
    const effect = vi.fn();
    const { result } = await run(
      async (pass) => {
        await pass.step('rebooting', async () => (await pass.effect(action, effect), pass.conditions.A.setFalse('No')));
        pass.conditions.B.setFalse('No');
      },
      await settled(),
      { outside: queriesOnly },
    );
    expect(effect).not.toHaveBeenCalled();
    expect(result).toMatchObject({ actions: [action], errors: [] });
    expect(driftOf(declare(fine), result).map(({ path }) => path)).toEqual([
      'status.conditions[B].status',
      'status.conditions[B].reason',
    ]);
  });

  it('a fact that is not available is unchecked, and its conditions and stored error stand', async () => {
    const failing = (await run((pass) => (fine(pass), broke()))).result.after;
    const outside = {
      allowQuery: (what) => {
        throw new NotAvailable(what, 'offline');
      },
    };
    const { result, writes } = await run(({ query }) => query('the cloud', vi.fn()), failing, { outside });
    expect(result).toMatchObject({ unchecked: [{ what: 'the cloud', why: 'offline' }], errors: [] });
    expect(writes).toEqual([]);
  });

  it('a stored error is no drift while the action that may cause it is only recorded', async () => {
    const failing = (await run((pass) => (fine(pass), broke()))).result.after;
    const drift = async (sync) => driftOf(declare(fine), (await run(sync, failing)).result);
    expect(await drift((pass) => (fine(pass), pass.write.patch(pass.object, { spec: { size: 1 } })))).toEqual([]);
    expect(await drift(fine)).toMatchObject([{ path: 'status.conditions[Failure]', computed: null }]);
  });
});

describe('health', () => {
  it.each([
    ['Current', fine, {}],
    ['InProgress', ({ conditions: { A, B } }) => (A.setFalse('No'), B.setTrue('Yes')), {}],
    ['Failed', ({ error }) => Promise.reject(error.terminal('Broke', 'no')), {}],
    ['Terminating', fine, { deletionTimestamp: at(1) }],
  ])('is %s by polarity and errors', async (health, sync, metadata) => {
    expect(healthOf(declare(sync), (await run(sync, objectOf('Thing', { metadata }))).result)).toBe(health);
  });
});
