import {
  ConfigMap,
  HOUR,
  MINUTE,
  Requeue,
  Secret,
  Watched,
  controlledBy,
  inject,
  injectable,
  optional,
  resource,
  secretValue,
  task,
  z,
} from '@telltale/core';
import { FakeClock, consistently, crdOf, eventually } from '@telltale/testing';
import { describe, expect, it } from 'vitest';
import { Widget, scene, showSize, startRelay, withControlPlane } from './harness.js';

const plane = withControlPlane();
const passesAre = (running, count) => eventually(() => expect(running.passes).toHaveLength(count));
const passesStay = async (running, count) => (
  await passesAre(running, count),
  consistently(() => expect(running.passes).toHaveLength(count), 0.5)
);

describe('what wakes an object', () => {
  it('is what it read: an absent object, a selector, an owner or an index, and nothing else', async () => {
    const { start, create, sees, client } = await scene(plane);
    const widget = await create();
    const queries = [
      { labels: { for: 'a' } },
      { ownerUid: widget.metadata.uid },
      { index: { name: 'target', valueOf: ({ data }) => data?.target, equals: 'a' } },
    ];
    const running = await start(
      async ({ read, setStatus }) => {
        const found = [
          await read.get(ConfigMap, 'named'),
          ...(await Promise.all(queries.map((query) => read.list(ConfigMap, query)))).flat(),
        ];
        setStatus({ seen: `[${found.filter(Boolean).map(({ metadata }) => metadata.name)}]` });
      },
      { reads: [ConfigMap] },
    );
    await sees('[]');
    await create('unrelated', { kind: 'ConfigMap' });
    const named = await create('named', { kind: 'ConfigMap' });
    await sees('[named]');
    await client.patch(named, { binaryData: { undeclared: '' } });
    await passesStay(running, 2);
    const labelled = await create('labelled', { kind: 'ConfigMap', metadata: { labels: { for: 'a' } } });
    await sees('[named,labelled]');
    await create('owned', { kind: 'ConfigMap', metadata: { ownerReferences: [controlledBy(widget)] } });
    await sees('[named,labelled,owned]');
    await create('indexed', { kind: 'ConfigMap', data: { target: 'a' } });
    await sees('[named,labelled,owned,indexed]');
    await client.patch(labelled, { metadata: { labels: null } });
    await sees('[named,owned,indexed]');
  });

  it('is never the echo of its own status write, so a changing message cannot defeat the back-off', async () => {
    const { start, create, client, get } = await scene(plane);
    const widget = await create();
    const clock = new FakeClock();
    const running = await start(
      ({ conditions, error }) => {
        conditions.Note.setFalse('Failing', String(Math.random()));
        throw error.transient('Broke', 'it broke');
      },
      {},
      { clock },
    );
    await passesStay(running, 1);
    clock.advance(300);
    await passesStay(running, 2);
    // Someone else's change runs it at once, and the count goes on: the third wait is about a second.
    await client.patch(widget, { metadata: { labels: { poked: 'yes' } } });
    await passesAre(running, 3);
    clock.advance(790);
    await passesStay(running, 3);
    clock.advance(420);
    await passesAre(running, 4);
    expect(await get()).toHaveCondition('Note', { reason: 'Failing' });
  });

  it('is a deadline, the same one after a restart, and a resync after a terminal error', async () => {
    const { start, create, sees } = await scene(plane);
    const born = Date.parse((await create()).metadata.creationTimestamp);
    const sync = ({ object, timeouts, setStatus, error }) => {
      const { expired } = timeouts.life.since(object.metadata.creationTimestamp);
      setStatus({ seen: expired ? 'old' : 'young' });
      throw error.terminal('Bad', 'it is bad');
    };
    const timeouts = { life: { default: '10m' } };
    const first = await start(sync, { timeouts }, { clock: new FakeClock(born) });
    await sees('young');
    await first.kill();
    const clock = new FakeClock(born + 9 * MINUTE);
    const second = await start(sync, { timeouts }, { clock });
    await passesAre(second, 1);
    clock.advance(MINUTE - 1);
    await passesStay(second, 1);
    clock.advance(1);
    await sees('old');
    await passesAre(second, 2);
    clock.advance(10 * HOUR);
    await passesStay(second, 3);
  });

  it('is a service, which holds passes back until it has started', async () => {
    const { start, create, sees } = await scene(plane);
    await create();
    let open;
    @injectable()
    class Counter {
      count = -1;
      stopped = false;
      constructor(
        @inject(Watched) private watched: Watched,
        @inject(Requeue) private requeue: Requeue,
      ) {}
      async start() {
        await new Promise((resolve) => (open = resolve));
        this.count = 0;
        this.watched.onChange(
          ConfigMap,
          () => ((this.count = this.watched.list(ConfigMap).length), this.requeue.all(Widget)),
        );
      }
    }
    const running = await start(
      ({ setStatus }, { counter }) => setStatus({ seen: String(counter.count) }),
      { reads: [ConfigMap], needs: { counter: Counter } },
      { definition: { services: [Counter] }, waitUntilReady: false },
    );
    await eventually(() => expect(open).toBeDefined());
    expect([running.unready(), running.passes]).toEqual([['test: its services are starting'], []]);
    open();
    await sees('0');
    await create('one', { kind: 'ConfigMap' });
    await sees('1');
  });
});

describe('what a pass reads', () => {
  it('is read-only, without managedFields; raw if it is reconciled, else trimmed', async () => {
    const { start, create } = await scene(plane);
    await create('a', { kind: 'ConfigMap', data: { a: '1' }, immutable: true });
    await create('a', { spec: { undeclared: true } });
    let seen;
    await start(async ({ raw, read }) => (seen = [raw, await read.get(ConfigMap, 'a')]), { reads: [ConfigMap] });
    await eventually(() =>
      expect(seen).toMatchObject([{ spec: { undeclared: true } }, { kind: 'ConfigMap', data: { a: '1' } }]),
    );
    expect(JSON.stringify(seen)).not.toMatch(/managedFields|immutable/);
    expect(() => (seen[0].spec.size = 1)).toThrow(TypeError);
    expect(() => (seen[1].data.a = '2')).toThrow(TypeError);
  });

  it('takes a Secret by name and live, in any namespace, and never calls an unwatched namespace empty', async () => {
    const [{ start, create, sees, events }, elsewhere] = [await scene(plane), await scene(plane)];
    await elsewhere.create('key', { kind: 'Secret', stringData: { value: 'live' } });
    await create();
    await start(
      async ({ read, setStatus }) => {
        setStatus({ seen: secretValue(await read.require(Secret, 'key', elsewhere.namespace), 'value') });
        await read.get(ConfigMap, 'any', elsewhere.namespace);
      },
      { reads: [Secret, ConfigMap] },
    );
    await sees('live');
    await eventually(async () => expect(await events()).toMatchObject([{ reason: 'NamespaceNotWatched' }]));
    expect(
      new Set(
        plane
          .requests()
          .filter(({ resource }) => resource === 'secrets')
          .map(({ verb }) => verb),
      ),
    ).toEqual(new Set(['get']));
  });

  it('reports a malformed object on that object alone, and never takes it for absent', async () => {
    const { start, create, sees, events } = await scene(plane);
    await Promise.all([
      create('a', { spec: { size: 1 } }),
      create('bad', { spec: { size: 'large' } }),
      create('reader', { spec: { size: 2 } }),
    ]);
    await start(async (pass) => (pass.object.spec.size === 2 && (await pass.read.get(Widget, 'bad')), showSize(pass)));
    await sees('1');
    await eventually(async () =>
      expect((await events()).map(({ involvedObject, reason }) => `${involvedObject.name} ${reason}`).sort()).toEqual([
        'bad InvalidObject',
        'reader InvalidObject',
      ]),
    );
  });

  it('takes an optional kind for empty until it is installed, and waits for a required one', async () => {
    const { start, create, sees, client, ref } = await scene(plane);
    const Gadget = resource('example.com/v1', 'Gadget', { spec: z.object({}).optional() });
    await create();
    await start(async ({ read, setStatus }) => setStatus({ seen: String((await read.list(Gadget)).length) }), {
      reads: [optional(Gadget)],
    });
    const strict = await start(() => {}, { reads: [Gadget] }, { waitUntilReady: false });
    await sees('0');
    await eventually(() =>
      expect([strict.unready(), strict.passes]).toEqual([['test: the CRD of Gadget is not installed'], []]),
    );
    await plane.installCrds([crdOf(Gadget)]);
    await client.create(ref('g', 'Gadget', 'example.com/v1'));
    await sees('1');
    await eventually(() => expect(strict.unready()).toEqual([]));
  });

  it('covers only the objects that the selector picks', async () => {
    const { start, create, sees } = await scene(plane);
    await Promise.all([create('a', { metadata: { labels: { shard: 'a' } }, spec: { size: 1 } }), create('b')]);
    const running = await start(showSize, {}, { selector: 'shard in (a)' });
    await sees('1');
    await passesStay(running, 1);
  });
});

describe('with a cache that lags', () => {
  it('a pass still sees its own creates, deletes and status', async () => {
    const { start, create, sees, writes } = await scene(plane);
    const relay = await startRelay(plane);
    await create();
    relay.holdWatches();
    const running = await start(
      async ({ object, read, write, setStatus, again }) => {
        const child = await read.get(ConfigMap, 'child');
        const stage = object.status?.seen ?? 'new';
        if (stage === 'new' && !child) await write.create(ConfigMap, { metadata: { name: 'child' } });
        else if (stage === 'new') setStatus({ seen: 'created' });
        else if (child) await write.delete(child);
        else setStatus({ seen: 'deleted' });
        if (stage !== 'deleted') again();
      },
      { reads: [ConfigMap], writes: { create: [ConfigMap], delete: [ConfigMap] } },
      { kubeconfig: relay.kubeconfig },
    );
    await sees('deleted');
    await passesAre(running, 5);
    relay.releaseWatches();
    await passesStay(running, 5);
    expect(writes().map(({ verb, code }) => `${verb} ${code}`)).toEqual([
      'create 201',
      'patch 200',
      'delete 200',
      'patch 200',
    ]);
  });

  it.each([
    ['by name', (read) => read.get(ConfigMap, 'child')],
    ['in a list', async (read) => (await read.list(ConfigMap)).at(0)],
  ])('a pass finds %s what it created without hearing so', async (_, find) => {
    const { start, create, sees } = await scene(plane);
    const relay = await startRelay(plane);
    await create();
    relay.holdWatches();
    relay.intercept = (incoming, response) => {
      if (incoming.method !== 'POST' || !incoming.url!.includes('/configmaps')) return false;
      void create('child', { kind: 'ConfigMap' }).finally(() => response.destroy());
      return true;
    };
    let hasTried = false;
    await start(
      async ({ read, write, setStatus }) => {
        if (hasTried) return setStatus({ seen: (await find(read)) ? 'found' : 'missed' });
        hasTried = true;
        await write.create(ConfigMap, { metadata: { name: 'child' } });
      },
      { reads: [ConfigMap], writes: { create: [ConfigMap] } },
      { kubeconfig: relay.kubeconfig },
    );
    await sees('found');
  });

  it('a pass sees a patch of which it never heard', async () => {
    const { start, create, client, sees } = await scene(plane);
    const relay = await startRelay(plane);
    const [child] = [await create('child', { kind: 'ConfigMap', data: { state: 'old' } }), await create()];
    const patch = { data: { state: 'new' } };
    relay.holdWatches();
    relay.intercept = (incoming, response) => {
      if (incoming.method !== 'PATCH' || !incoming.url!.includes('/configmaps')) return false;
      void client.patch(child, patch).finally(() => response.destroy());
      return true;
    };
    let hasTried = false;
    await start(
      async ({ read, write, setStatus }) => {
        const found = await read.require(ConfigMap, 'child');
        if (hasTried) return setStatus({ seen: found.data.state });
        hasTried = true;
        await write.patch(found, patch);
      },
      { reads: [ConfigMap], writes: { patch: [ConfigMap] } },
      { kubeconfig: relay.kubeconfig },
    );
    await sees('new');
  });

  it.each([false, true])(
    'a conflict runs the pass again on fresh data, quietly; merging an outcome: %s',
    async (merge) => {
      const { start, create, sees, client, events } = await scene(plane);
      const relay = await startRelay(plane);
      const widget = await create('a', { spec: { size: 1 } });
      relay.holdWatches();
      const running = await start(
        async (pass) => {
          if (pass.object.spec.size === 1) await client.patch(widget, { spec: { size: 2 } });
          showSize(pass);
          await pass.commit({ merge });
        },
        {},
        { kubeconfig: relay.kubeconfig },
      );
      await sees('2');
      await passesAre(running, 2);
      expect(running.passes.map(({ result }) => (result.after.status as any)?.seen ?? result.outcome)).toEqual([
        merge ? '1' : 'conflict',
        '2',
      ]);
      expect([await events(), running.logs.filter(({ level }) => level === 'error')]).toEqual([[], []]);
    },
  );

  it('a delete spares a successor of the same name', async () => {
    const { start, create, client, sees, get } = await scene(plane);
    const relay = await startRelay(plane);
    const [first] = [await create('c', { kind: 'ConfigMap' }), await create()];
    relay.holdWatches();
    await start(
      async ({ read, write, setStatus }) => {
        const child = await read.require(ConfigMap, 'c');
        if (child.metadata.uid !== first.metadata.uid) return setStatus({ seen: 'successor' });
        await client.delete(first);
        await create('c', { kind: 'ConfigMap' });
        await write.delete(child);
      },
      { reads: [ConfigMap], writes: { delete: [ConfigMap] } },
      { kubeconfig: relay.kubeconfig },
    );
    await sees('successor');
    expect(await get('c', 'ConfigMap')).toBeDefined();
  });
});

describe('what a pass writes', () => {
  it('takes an existing child for done if it is ours, and names it if not', async () => {
    const { start, create, sees, events } = await scene(plane);
    await create('a', { kind: 'ConfigMap', metadata: { ownerReferences: [controlledBy(await create())] } });
    await Promise.all([create('b'), create('b', { kind: 'ConfigMap' })]);
    await start(
      async ({ object, write, setStatus }) => {
        await write.create(ConfigMap, {
          metadata: { name: object.metadata.name, ownerReferences: [controlledBy(object)] },
        });
        setStatus({ seen: 'done' });
      },
      { writes: { create: [ConfigMap] } },
    );
    await sees('done');
    await eventually(async () =>
      expect(await events()).toMatchObject([
        { message: expect.stringMatching(/ConfigMap .*\/b already exists and is not ours/) },
      ]),
    );
  });

  it('is accepted by the server however odd its text, and is not written again after a restart', async () => {
    const { start, create, get, writes } = await scene(plane);
    await create();
    const sync = ({ conditions }) => conditions.Note.setFalse('not a legal reason', `\ud800 ${'😀'.repeat(40_000)}`);
    await passesAre(await start(sync), 1);
    expect(await get()).toHaveCondition('Note', { reason: 'NoReasonReported', message: /\[truncated\]$/ });
    await passesStay(await start(sync), 1);
    expect(writes()).toHaveLength(1);
  });

  it('holds an object with its finalizer, and lets it go without an error', async () => {
    const { start, create, get, client } = await scene(plane);
    const widget = await create();
    const running = await start(
      ({ object, finalizer }) => (object.metadata.deletionTimestamp ? finalizer.remove() : finalizer.add()),
      { finalizer: 'example.com/ours' },
    );
    await eventually(async () => expect((await get()).metadata.finalizers).toEqual(['example.com/ours']));
    await client.delete(widget);
    await eventually(() => expect(running.passes.at(-1)!.result.outcome).toBe('gone'));
    expect([await get(), running.passes.flatMap(({ result }) => result.errors)]).toEqual([undefined, []]);
  });
});

describe('events', () => {
  it('count repeats, record a state once even across a restart, and hold 1024 bytes', async () => {
    const { start, create, events } = await scene(plane);
    await create();
    const sync = ({ events }) => [1, 2, 3].forEach(() => events.warning('State', 'é'.repeat(2000), { once: true }));
    await start((pass) => (sync(pass), [1, 2, 3].forEach(() => pass.events.normal('Repeat', 'again'))));
    const counts = async () => (await events()).map(({ reason, count }) => `${reason} ${count}`).sort();
    await eventually(async () => expect(await counts()).toEqual(['Repeat 3', 'State 1']));
    const restarted = await start(sync);
    await passesAre(restarted, 1);
    await restarted.stop();
    expect(await counts()).toEqual(['Repeat 3', 'State 1']);
    expect(Buffer.byteLength((await events()).find(({ reason }) => reason === 'State').message)).toBe(1024);
  });

  it('come in a burst of 25 for each object, then one every 5 minutes', async () => {
    const { start, create, events } = await scene(plane);
    await create();
    const clock = new FakeClock();
    let sent = 0;
    const running = await start(
      ({ events, poll }) => (
        poll(5 * MINUTE),
        Array.from({ length: 30 }, () => events.normal('Noise', String(sent++)))
      ),
      {},
      { clock },
    );
    await eventually(async () => expect(await events()).toHaveLength(25));
    clock.advance(5 * MINUTE);
    await passesAre(running, 2);
    await eventually(async () => expect(await events()).toHaveLength(26));
    await consistently(async () => expect(await events()).toHaveLength(26), 0.5);
  });

  it('are forgotten with their object', async () => {
    const { start, create, client, events, sees } = await scene(plane);
    const [child] = [await create('c', { kind: 'ConfigMap' }), await create()];
    await start(
      async ({ read, events, setStatus }) => {
        const seen = (await read.get(ConfigMap, 'c')) ? 'there' : 'gone';
        events.normal('Noted', 'the same', { about: child });
        setStatus({ seen });
      },
      { reads: [ConfigMap] },
    );
    await sees('there');
    await client.delete(child);
    // One that was remembered would be counted as a repeat.
    await eventually(async () => expect((await events()).map(({ count }) => count)).toEqual([1, 1]));
  });

  it('never fail or delay a pass', async () => {
    const { start, create, sees } = await scene(plane);
    const relay = await startRelay(plane);
    relay.intercept = ({ url }) => url!.includes('/events');
    await create('a', { spec: { size: 1 } });
    const running = await start(
      (pass) => (pass.events.normal('Lost', 'never answered'), showSize(pass)),
      {},
      { kubeconfig: relay.kubeconfig },
    );
    await sees('1');
    await passesAre(running, 1);
    expect(running.passes[0].result.errors).toEqual([]);
  });
});

describe('workers and shutdown', () => {
  it('runs 8 passes at a time; at shutdown it takes no new keys and lets those finish', async () => {
    const { start, create, writes } = await scene(plane);
    await Promise.all([...'abcdefghij'].map((name) => create(name)));
    const releases: (() => void)[] = [];
    const running = await start(
      async (pass) => (await new Promise<void>((release) => releases.push(release)), showSize(pass)),
    );
    await eventually(() => expect(releases).toHaveLength(8));
    const stopped = running.stop();
    expect(running.unready()).toEqual(['shutting down']);
    for (const release of releases) release();
    await stopped;
    expect(releases).toHaveLength(8);
    await eventually(() => expect(writes()).toHaveLength(8));
  });

  it('aborts a pass that has not ended after 25 s', async () => {
    const { start, create } = await scene(plane);
    await create();
    const clock = new FakeClock();
    let signal;
    const running = await start((pass) => new Promise(() => (signal = pass.signal)), {}, { clock });
    await eventually(() => expect(signal).toBeDefined());
    const stopped = running.stop();
    clock.advance(24_999);
    await consistently(() => !signal.aborted, 0.2);
    clock.advance(1);
    await stopped;
    expect(signal.aborted).toBe(true);
  });

  it('waits for an effect that must not repeat and stores its outcome, but ends one whose object is gone', async () => {
    const { start, create, client, get } = await scene(plane);
    const [, doomed] = [await create(), await create('doomed')];
    const runs = new Map();
    const running = await start(
      async ({ object: { metadata, status }, tasks: { work }, setStatus, commit }) => {
        if (status?.seen) return;
        const run = (signal) =>
          new Promise(
            (finish) => (runs.set(metadata.name, { finish, signal }), signal.addEventListener('abort', finish)),
          );
        const state = await work.start({
          action: { verb: 'work', kind: 'Widget', name: metadata.name },
          timeout: HOUR,
          run,
        });
        if (state.phase !== 'done') return;
        setStatus({ seen: state.result });
        await commit();
        work.acknowledge();
      },
      { tasks: { work: task({ access: 'effect', limit: 2, mustNotRepeat: true }) } },
    );
    await eventually(() => expect(runs.size).toBe(2));
    await client.delete(doomed);
    await eventually(() => runs.get('doomed').signal.aborted);
    const stopped = running.stop();
    await consistently(() => !runs.get('a').signal.aborted, 0.3);
    runs.get('a').finish('outcome');
    await stopped;
    expect((await get()).status.seen).toBe('outcome');
  });
});
