import { ConfigMap, Pod } from '@telltale/core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ConformanceError, checkConformance } from '../../src/conformance/index.js';
import { startControlPlane, type ControlPlane } from '../../src/index.js';
import { createLabel, dispatch, parcels, sendAParcel } from './fixtures.js';

let plane: ControlPlane;
beforeAll(async () => void (plane = await startControlPlane()));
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
  it('passes a sound provider, after disturbing each of its writes and effects', async () => {
    const report = await checkConformance(sound, sendAParcel, { plane });
    expect(report).toEqual({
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
});
