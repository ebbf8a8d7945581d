import { describe, expect, it, vi } from 'vitest';
import { queriesOnly } from '../src/host.js';
import { SyncError, controller, resource, task } from '../src/index.js';
import { at, bench, objectOf } from './helpers.js';

const Thing = resource('example.com/v1', 'Thing');
const settle = () => new Promise(setImmediate);

function setUp({ limit = 1, access = 'effect', mustNotRepeat = false, outside = undefined } = {} as any) {
  const runs = new Map<string, { finish(result: string): void; signal: AbortSignal }>();
  let script;
  const test = bench(
    controller(Thing, {
      tasks: { work: task<string>({ access, limit, mustNotRepeat }) },
      sync: (pass) => script(pass),
    }),
    { outside },
  );
  /** One pass on the object of this name, which is the older the earlier its letter. */
  async function pass(name, act) {
    let answer;
    script = async (given) => void (answer = await act(given.tasks.work));
    const result = await test.run(objectOf('Thing', { metadata: { name, creationTimestamp: at(name.charCodeAt(0)) } }));
    return answer ?? result;
  }
  const request = (name, more) => ({
    action: { verb: 'work', kind: 'Thing', name },
    timeout: 1000,
    run: (signal) =>
      new Promise(
        (finish, fail) => (
          runs.set(name, { finish, signal }),
          signal.addEventListener('abort', () => fail(signal.reason))
        ),
      ),
    ...more,
  });
  const start = async (name, more = {}) => (await pass(name, (work) => work.start(request(name, more)))).phase;
  const finish = (name) => (runs.get(name)!.finish(`${name} is done`), settle());
  return { ...test, runs, pass, request, start, finish, pool: test.pools.get('work')! };
}

describe('a task', () => {
  it('outlasts passes, failed ones too, wakes its object, and keeps its result until acknowledged', async () => {
    const { start, pass, finish, woken } = setUp();
    expect(await start('a')).toBe('running');
    await pass('a', () => Promise.reject(SyncError.terminal('Broke', 'no')));
    await finish('a');
    expect(woken).toEqual(['ns/a']);
    expect(await start('a')).toBe('done');
    expect(await pass('a', (work) => work.state())).toMatchObject({ result: 'a is done' });
    expect(await pass('a', (work) => (work.acknowledge(), work.state()))).toEqual({ phase: 'idle' });
  });

  it('gives a free slot to the oldest object that still asks', async () => {
    const { start, pass, finish, woken } = setUp();
    expect([await start('z'), await start('c'), await start('b'), await start('a')]).toEqual([
      'running',
      'waiting',
      'waiting',
      'waiting',
    ]);
    await pass('a', () => {});
    await finish('z');
    expect(woken).toEqual(['ns/b', 'ns/z']);
    expect([await start('c'), await start('b')]).toEqual(['waiting', 'running']);
  });

  it('never overlaps with one of the same exclusion key, which holds up no other', async () => {
    const { start } = setUp({ limit: 2 });
    const phases = [
      await start('a', { exclusive: 'x' }),
      await start('b', { exclusive: 'x' }),
      await start('c', { exclusive: 'y' }),
    ];
    expect(phases).toEqual(['running', 'waiting', 'running']);
  });

  it('stores its intent only after winning a slot, and does not run if that fails', async () => {
    const { start, finish, runs } = setUp();
    const intent = vi.fn(() => Promise.reject(SyncError.transient('Refused', 'no')));
    await start('z');
    await start('a', { intent });
    expect(intent).not.toHaveBeenCalled();
    await finish('z');
    await start('a', { intent });
    expect([intent.mock.calls.length, runs.has('a'), await start('b')]).toEqual([1, false, 'running']);
  });

  it('ends at its timeout', async () => {
    const { start, pass, clock } = setUp();
    await start('a');
    clock.advance(1000);
    await settle();
    expect(await pass('a', (work) => work.state())).toMatchObject({ phase: 'failed', timedOut: true });
  });

  it('holds its slot after a cancellation until it has really ended', async () => {
    const { start, pool } = setUp();
    let end;
    await start('a', { run: () => new Promise((resolve) => (end = resolve)) });
    const cancelled = pool.cancel('uid-of-a');
    expect(await start('b')).toBe('waiting');
    end();
    await cancelled;
    expect([pool.stateOf('uid-of-a').phase, await start('b')]).toEqual(['idle', 'running']);
  });

  it.each([true, false])(
    'at shutdown goes on only if it must not repeat (%s), and nothing new starts',
    async (mustNotRepeat) => {
      const { start, finish, pool, runs } = setUp({ limit: 2, mustNotRepeat });
      await start('a');
      const closed = pool.close();
      expect([runs.get('a')!.signal.aborted, await start('b')]).toEqual([!mustNotRepeat, 'waiting']);
      await Promise.all([finish('a'), closed]);
      expect(pool.unacknowledged()).toEqual(mustNotRepeat ? ['ns/a'] : []);
    },
  );

  it('runs in shadow mode only if it is a query', async () => {
    const intent = vi.fn();
    const effect = setUp({ outside: queriesOnly });
    const result = await effect.pass('a', (work) => work.start(effect.request('a', { intent })));
    expect([result.actions.length, effect.runs.size, intent.mock.calls.length]).toEqual([1, 0, 0]);
    expect(await setUp({ access: 'query', outside: queriesOnly }).start('a')).toBe('running');
  });
});
