import { ConfigMap, Pod, Secret, admission, isTrue, resource } from '@telltale/core';
import { queriesOnly } from '@telltale/core/internal';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { borrowControlPlane } from '../../../../tools/test/borrowed-control-plane.js';
import { ConformanceError, checkConformance } from '../../src/conformance/index.js';
import type { ControlPlane } from '../../src/index.js';
import { Parcel, createLabel, dispatch, parcels, sendAParcel } from './fixtures.js';

let plane: ControlPlane;
beforeAll(async () => void (plane = await borrowControlPlane()));
afterAll(() => plane.stop());

async function failureOf(provider, options = {}, story = sendAParcel): Promise<ConformanceError> {
  const error = await checkConformance(provider, story, { plane, ...options }).catch((thrown) => thrown);
  if (!(error instanceof ConformanceError)) throw new Error('The provider did not fail the kit', { cause: error });
  return error;
}

const brief = ({ failures }: ConformanceError) =>
  failures.map(({ replay, rule }) => `${replay.split('/').slice(2).join('/')}: ${rule}`).sort();

/** Stores its intent, so the courier is called at most once. */
const sound = parcels(async (pass) => {
  if (!(await pass.read.get(ConfigMap, 'books'))) await createLabel(pass);
  if (!pass.object.status?.dispatched) {
    pass.setStatus({ dispatched: true });
    await pass.commit();
    await dispatch(pass);
  }
  pass.conditions.Ready.setTrue('Sent');
});

const forgetful = parcels(async (pass) => {
  if (!pass.object.status?.dispatched) await dispatch(pass);
  pass.setStatus({ dispatched: true });
  pass.conditions.Ready.setTrue('Sent');
});

describe('the conformance kit', { timeout: 180_000 }, () => {
  it("serves a provider's admission, which outlives its crashes", async () => {
    const judged = new Set<string>();
    const parcels = admission(Parcel, { validate: ({ object }) => void judged.add(object.metadata.name) });
    const replay = 'parcels/a-parcel-is-sent/undisturbed';
    await checkConformance({ ...sound, admission: { parcels } }, sendAParcel, { plane, replay });
    expect([...judged]).toEqual(['books']);
  });

  it('passes a sound provider, after disturbing each of its writes and effects', async () => {
    const report = await checkConformance(sound, sendAParcel, { plane });
    expect(report).toMatchObject({
      crashPoints: 4,
      stories: [
        {
          title: 'A parcel is sent',
          runs: { undisturbed: 2, crash: 4, 'lost-reply': 4, 'stale-cache': 2, 'missed-events': 1 },
          unreached: [],
          unstable: [],
        },
      ],
    });
  });

  it('fails a provider that trusts its own status, names the write, and replays it', async () => {
    const trusting = parcels(async (pass) => {
      if (!pass.object.status?.labelled) {
        pass.setStatus({ labelled: true });
        await pass.commit();
        await createLabel(pass);
      }
      pass.conditions.Ready.setTrue('Sent');
    });
    const error = await failureOf(trusting, { patience: 3 });
    expect(brief(error)).toEqual([
      'crash/patch.parcels.status.1: same-end-state',
      'lost-reply/patch.parcels.status.1: same-end-state',
    ]);
    const { replay, at, message } = error.failures.find(({ disturbance }) => disturbance === 'crash')!;
    expect(at).toMatch(/^patch parcels\/status books .*"labelled":true/);
    expect(message).toBe('ConfigMap books is missing');
    expect(error.message).toContain(`TELLTALE_REPLAY=${replay}`);
    expect((await failureOf(trusting, { patience: 3, replay })).failures).toMatchObject([{ replay, at, message }]);
  });

  it('fails a provider that repeats an effect, unless the story allows it', async () => {
    const error = await failureOf(forgetful);
    expect(brief(error)).toEqual(
      expect.arrayContaining([
        'crash/effect.dispatch.Courier.1: effect-bound',
        'lost-reply/effect.dispatch.Courier.1: effect-bound',
      ]),
    );
    expect(error.message).toContain('the effect dispatch Courier books ran 2 times');
    const replay = 'parcels/a-parcel-is-sent/crash/effect.dispatch.Courier.1';
    const lenient = { ...sendAParcel, effectsAtMost: { dispatch: 2 } };
    expect(await checkConformance(forgetful, lenient, { plane, replay })).toMatchObject({ crashPoints: 1 });
  });

  it('fails a provider whose message changes on each pass', async () => {
    const error = await failureOf(
      parcels(async (pass) => pass.conditions.Ready.setTrue('Sent', `Seen at ${pass.now}`)),
    );
    expect(brief(error)).toEqual(['undisturbed: stops-writing']);
    expect(error.failures[0].message).toContain('patch parcels/status books');
  });

  it('fails undeclared access', async () => {
    const error = await failureOf(parcels((pass) => pass.read.get(Pod, 'courier')));
    expect(brief(error)).toEqual(['undisturbed: declared-access']);
    expect(error.message).toContain('may get pods');
  });

  it('runs the provider with its declared rights alone', async () => {
    const sly: any = parcels(async (pass) => {
      sly.controllers.parcels.writes.create.push(Secret);
      await pass.write.create(Secret, { metadata: { name: 'books' } });
    });
    const error = await failureOf(sly);
    expect(brief(error)).toEqual(['undisturbed: declared-access']);
    expect(error.message).toContain('cannot create resource "secrets"');
  });

  it('fails a provider that writes its conditions past the manager', async () => {
    const Crate = resource('example.com/v1', 'Crate', { statusSubresource: false });
    const story = {
      title: 'A crate',
      async play({ cluster, namespace, until }) {
        const status = { conditions: [{ type: 'Inspected', status: 'True' }] };
        const metadata = { name: 'books', namespace };
        const crate = await cluster.create({ apiVersion: Crate.apiVersion, kind: Crate.kind, metadata, status });
        await until('the write', async () => !isTrue(await cluster.get(crate), 'Inspected'));
      },
    };
    const clobbering = parcels(({ write, object }) => write.patch(object, { status: { conditions: [] } }), Crate);
    const error = await failureOf(clobbering, {}, story);
    expect(brief(error)).toEqual(['undisturbed: conditions']);
    expect(error.message).toContain("Inspected is someone else's condition");
  });

  it('notices an effect in shadow mode', async () => {
    const brokenGate = vi.spyOn(queriesOnly, 'allowEffect').mockReturnValue();
    onTestFinished(() => brokenGate.mockRestore());
    const eager = parcels(async (pass) => {
      await dispatch(pass);
      pass.conditions.Ready.setTrue('Sent');
    });
    const error = await failureOf(eager, {}, { ...sendAParcel, effectsAtMost: { dispatch: Infinity } });
    expect(brief(error)).toEqual(['undisturbed: shadow-writes-nothing']);
  });

  it('makes a pass look at the stale cache', async () => {
    const held = new Set<string>();
    const hasty = parcels(async (pass) => {
      const hold = await pass.read.get(ConfigMap, 'hold');
      if (held.has(pass.object.metadata.namespace) && !hold) await dispatch(pass);
      pass.setStatus({ labelled: hold !== undefined });
      pass.conditions.Ready.setTrue('Sent');
    });
    const story = {
      title: 'A hold',
      effectsAtMost: { dispatch: 0 },
      async play(stage) {
        const { cluster, namespace, until } = stage;
        await sendAParcel.play(stage);
        held.add(namespace);
        await cluster.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'hold', namespace } });
        const parcel = { apiVersion: Parcel.apiVersion, kind: Parcel.kind, metadata: { name: 'books', namespace } };
        await until('the hold to show', async () => (await cluster.get(parcel)).status.labelled);
      },
    };
    const error = await failureOf(hasty, { replay: 'parcels/a-hold/stale-cache/configmaps' }, story);
    expect(brief(error)).toEqual(['stale-cache/configmaps: effect-bound']);
  });

  it('tries only the sorts of disturbance that it is given', async () => {
    const { stories } = await checkConformance(sound, sendAParcel, { plane, disturbances: ['stale-cache'] });
    expect(stories[0]!.runs).toMatchObject({ crash: 0, 'lost-reply': 0, 'missed-events': 0 });
    expect(stories[0]!.runs['stale-cache']).toBeGreaterThan(0);
  });

  it('leaves the provider to find a missed change by listing again', async () => {
    // A list of one only asks for the server's version.
    const listsOf = () =>
      plane
        .requests()
        .filter(({ verb, resource, uri }) => verb === 'list' && resource === 'parcels' && !/limit=1\b/.test(uri));
    const earlier = listsOf().length;
    const replay = 'parcels/a-parcel-is-sent/missed-events/story.create.Parcel.1';
    await checkConformance(sound, sendAParcel, { plane, replay });
    const namespaces = listsOf()
      .slice(earlier)
      .map(({ namespace }) => namespace);
    expect(namespaces.filter((namespace) => namespace === namespaces.at(-1))).toHaveLength(2);
  });

  it('gives the runs of a cluster-scoped kind the cluster one after another', async () => {
    const Depot = resource('example.com/v1', 'Depot', { scope: 'Cluster', conditions: Parcel.conditions });
    const story = {
      title: 'A depot',
      async play({ cluster, until }) {
        const metadata = { name: 'north', finalizers: ['example.com/keep'] };
        const depot = await cluster.create({ apiVersion: Depot.apiVersion, kind: Depot.kind, metadata });
        await until('the depot to be ready', async () => isTrue(await cluster.get(depot), 'Ready'));
      },
    };
    const depots = parcels(async (pass) => pass.conditions.Ready.setTrue('Sent'), Depot);
    expect(await checkConformance(depots, story, { plane })).toMatchObject({ crashPoints: 1 });
  });

  it.each([
    ['parcels/another-story/undisturbed', 'it names no story here'],
    ['parcels/a-parcel-is-sent/flood', 'copy the whole name'],
    ['parcels/a-parcel-is-sent/crash/delete.pods.1', 'no run came to that point'],
  ])('refuses to replay %s', async (replay, why) => {
    await expect(checkConformance(sound, sendAParcel, { plane, replay })).rejects.toThrow(why);
  });
});
