import { controller, resource } from '@telltale/core';
import { describe, expect, it } from 'vitest';
import { brokenConditionRules } from '../../src/conformance/condition-rules.js';
import { ExpectedState, endStateOf } from '../../src/conformance/end-state.js';

const [NOON, LATER] = ['2026-01-01T12:00:00Z', '2026-01-01T12:00:05Z'];

describe('the rules for conditions', () => {
  const conditions = { Ready: { True: { Fine: '' }, False: { Broken: '' } }, Stalled: { open: true } };
  const owner = controller(resource('example.com/v1', 'Lift', { conditions }), { sync() {} });
  const ready = { type: 'Ready', status: 'True', reason: 'Fine', lastTransitionTime: NOON, observedGeneration: 2 };
  const foreign = { type: 'Audited', status: 'True' };
  const lift = (conditions, floor = 1): any => ({ metadata: { generation: 2 }, status: { floor, conditions } });
  const judge = (after) => brokenConditionRules([owner], lift([ready, foreign]), after);

  it('allow a transition, and a new message', () => {
    expect(judge(lift([{ ...ready, status: 'False', reason: 'Broken', lastTransitionTime: LATER }, foreign]))).toEqual(
      [],
    );
    expect(judge(lift([{ ...ready, message: 'Still fine' }, foreign]))).toEqual([]);
  });

  it.each([
    ['its lastTransitionTime moved', { lastTransitionTime: LATER }],
    ['not UTC in whole seconds', { status: 'False', reason: 'Broken', lastTransitionTime: '2026-01-01T12:00:05.1Z' }],
    ['undeclared reason Broken', { reason: 'Broken' }],
    ['observedGeneration 3 at generation 2', { observedGeneration: 3 }],
    ['observedGeneration undefined', { observedGeneration: undefined }],
    ['has a severity', { severity: 'Info' }],
  ])('refuse "%s"', (problem, change) => {
    expect(judge(lift([{ ...ready, ...change }, foreign]))).toEqual([expect.stringContaining(problem)]);
  });

  it.each([
    ['Ready is there twice', lift([ready, ready, foreign])],
    ["Audited is someone else's", lift([ready])],
    ["status.floor is someone else's", lift([ready, foreign], 2)],
    ['Ready and Stalled are True together', lift([ready, foreign, { ...ready, type: 'Stalled' }])],
  ])('refuse "%s"', (problem, after) => {
    expect(judge(after)).toEqual([expect.stringContaining(problem)]);
  });
});

describe('end states', () => {
  const object = (kind, name, rest = {}): any => ({ kind, metadata: { name, uid: crypto.randomUUID() }, ...rest });
  const state = (...objects) => endStateOf(objects, 'somewhere');
  const expecting = (make, ignore: RegExp[] = []) => new ExpectedState(state(...make()), state(...make()), ignore);

  it('tell a reference to the present object from one to its predecessor', () => {
    const pair = (uid?) => {
      const owner = object('Lift', 'a');
      return [owner, object('Pod', 'b', { spec: { owner: uid ?? owner.metadata.uid } })];
    };
    expect(expecting(pair).differences(state(...pair()))).toEqual([]);
    expect(expecting(pair).differences(state(...pair(crypto.randomUUID())))).toEqual([
      'Pod b .spec.owner is "<uuid>", not "<uid of Lift a>"',
    ]);
  });

  it('leave out what differs undisturbed, and count objects whose names do', () => {
    let serial = 0;
    const make = () => [object('Lift', 'a', { spec: { serial: serial++ } }), object('Pod', `pod-${serial}`)];
    const expected = expecting(make);
    expect(expected.unstable).toEqual(['Lift a .spec.serial']);
    expect(expected.differences(state(...make()))).toEqual([]);
    expect(expected.differences(state(...make(), object('Pod', 'leak')))).toEqual([
      'the number of other Pod objects is 2, not 1',
      'They are: Pod pod-4, Pod leak',
    ]);
  });

  it('never show the value of a Secret, and can ignore a path', () => {
    const secret = (key = 'b2xk') => [object('Secret', 'a', { data: { key } })];
    expect(expecting(secret).differences(state(...secret('bmV3')))).toEqual([
      expect.stringMatching(/^Secret a .data.key is <digest \w{8}>, not <digest \w{8}>$/),
    ]);
    expect(expecting(secret, [/\.data\.key/]).differences(state(...secret('bmV3')))).toEqual([]);
  });
});
