import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { polarityOf, readConditions } from '../src/host.js';
import { ConditionManager, Redactor, resource } from '../src/index.js';
import { SEEDED, T0, at, gist, objectOf } from './helpers.js';

const DIALECTS = ['metav1', 'kubevirt', 'capi-v1beta1'] as const;
const plain = {
  True: { Yes: 'It is so.', Indeed: 'It is so too.' },
  False: { No: { meaning: 'It is not.', severity: 'Warning' } },
} as const;
const conditions = {
  A: plain,
  Failure: { polarity: 'negative', unreported: 'absent', True: { Broke: 'It broke.' } },
  Record: { ...plain, unreported: 'keep' },
  Open: { open: true, unreported: 'absent' },
} as const;

function pass(
  dialect,
  stored,
  report: (handles) => void = () => {},
  { now = T0, generation = 1, redact = undefined as any, ...options } = {},
) {
  const object = objectOf('Thing', { metadata: { generation }, status: { conditions: stored } });
  const manager = new ConditionManager({ dialect, conditions }, { object, now, redact });
  report(manager.handles);
  return manager.resolve(options) as { conditions: any[]; changed: boolean };
}
const yes = ({ A }) => A.setTrue('Yes');

describe('the catalogue', () => {
  it('refuses at run time what the types refuse', () => {
    expect(() => pass('metav1', [], ({ A }) => A.setTrue('No'))).toThrow(/no reason No for the status True/);
  });

  it('gives the sentence of a reason as its message', () => {
    expect(pass('metav1', [], yes).conditions[0].message).toBe('It is so.');
  });

  it('lets an open type take any reason, and replaces one that the dialect would refuse', () => {
    const open = (reason) => pass('metav1', [], ({ Open }) => Open.setFalse(reason)).conditions[1].reason;
    expect([open('Migrating'), open('not legal!'), open(undefined)]).toEqual([
      'Migrating',
      'NoReasonReported',
      'NoReasonReported',
    ]);
  });

  it.each([
    [{ 'no spaces': plain }, /not a legal condition type/],
    [{ A: { True: 'No reason.' } }, /needs a reason/],
    [{ A: { True: { 'bad-reason': '' } } }, /"bad-reason"/],
    [{ A: { summary: ['B'] }, B: { summary: ['A'] } }, /summary of itself/],
  ])('is checked when it is declared: %j', (declared, problem) => {
    expect(() => resource('example.com/v1', 'Thing', { conditions: declared })).toThrow(problem);
  });

  it('allows a status without a reason outside metav1', () => {
    const Thing = resource('example.com/v1', 'Thing', {
      dialect: 'capi-v1beta1',
      conditions: { A: { True: 'Fine.' } },
    });
    const manager = new ConditionManager(Thing, { object: objectOf('Thing'), now: T0 });
    manager.handles.A.setTrue();
    expect(manager.resolve().conditions).toEqual([{ type: 'A', status: 'True', lastTransitionTime: at(0) }]);
  });

  it('declares polarity, and never guesses it', () => {
    const rules = { dialect: 'metav1', conditions } as const;
    expect(['A', 'Failure', 'Ready', 'constructor'].map((type) => polarityOf(rules, type))).toEqual([
      'positive',
      'negative',
      'neutral',
      'neutral',
    ]);
  });
});

describe('what a pass does not report', () => {
  const stored = pass(
    'metav1',
    [],
    ({ A, Failure, Record }) => (A.setTrue('Yes'), Failure.setTrue('Broke'), Record.setTrue('Yes')),
  ).conditions;

  it('appears as Unknown on the first pass', () => {
    expect(gist(pass('metav1', []).conditions)).toEqual(['A/Unknown/NotYetReported']);
  });

  it('follows the policy of its type', () => {
    expect(gist(pass('metav1', stored).conditions)).toEqual(['A/Unknown/NotYetReported', 'Record/True/Yes']);
  });

  it('keeps its stored value where a fact was not available', () => {
    expect(pass('metav1', stored, () => {}, { partial: true })).toEqual({ conditions: stored, changed: false });
  });

  it('can be kept or removed on request', () => {
    const { conditions } = pass('metav1', stored, ({ A, Record }) => (A.keep(), Record.remove()));
    expect(gist(conditions)).toEqual(['A/True/Yes']);
  });

  it('keeps its old observedGeneration if it is kept', () => {
    const { conditions } = pass('metav1', stored, yes, { generation: 7 });
    expect(conditions.map((condition) => condition.observedGeneration)).toEqual([7, 1]);
  });
});

describe.each(DIALECTS)('in the dialect %s', (dialect) => {
  const stored = pass(dialect, [], yes, { now: T0 + 999 }).conditions;
  const later = { now: T0 + 60_000 };

  it('moves lastTransitionTime with the status alone, in whole seconds', () => {
    const timeAfter = (report) => pass(dialect, stored, report, later).conditions[0].lastTransitionTime;
    expect(timeAfter(({ A }) => A.setTrue('Indeed', 'other words'))).toBe(at(0));
    expect(timeAfter(({ A }) => A.setFalse('No'))).toBe(at(60));
  });

  it('has only its own fields', () => {
    const extra = { metav1: { observedGeneration: 1 }, kubevirt: {}, 'capi-v1beta1': { severity: 'Warning' } }[dialect];
    expect(pass(dialect, [], ({ A }) => A.setFalse('No')).conditions).toStrictEqual([
      { type: 'A', status: 'False', reason: 'No', message: 'It is not.', lastTransitionTime: at(0), ...extra },
    ]);
  });

  it('omits an empty message unless it is required', () => {
    expect(pass(dialect, [], ({ A }) => A.setTrue('Yes', '')).conditions[0].message).toBe(
      dialect === 'metav1' ? '' : undefined,
    );
  });

  it('writes a new message, but nothing for a probe time, a null or a field outside the dialect', () => {
    expect(pass(dialect, stored, ({ A }) => A.setTrue('Yes', 'news'), later).changed).toBe(true);
    expect(pass(dialect, [{ ...stored[0], lastProbeTime: at(5), severity: null, extra: 1 }], yes, later).changed).toBe(
      false,
    );
  });

  it('redacts a message first, then cuts it at a code point', () => {
    const limit = dialect === 'capi-v1beta1' ? 10240 : 32768;
    const secrets = new Redactor();
    secrets.add('hunter2-hunter2-hunter2-hunter2');
    const text = `${'😀'.repeat(limit - 20)}hunter2-hunter2-hunter2-hunter2${'x'.repeat(100)}`;
    const { message } = pass(dialect, [], ({ A }) => A.setTrue('Yes', text), { redact: secrets.redact }).conditions[0];
    expect([...message]).toHaveLength(limit);
    expect(message).toMatch(/😀\*\*\*x+ \[truncated\]$/u);
  });
});

describe('ownership', () => {
  const foreign = [{ type: 'Zeta', status: true, anything: { at: 'all' } }, 'not even an object', { type: 'Alpha' }];

  it('carries foreign entries over untouched and in order, and appends new types in catalogue order', () => {
    const { conditions } = pass('metav1', foreign, ({ A, Record }) => (Record.setTrue('Yes'), A.setTrue('Yes')));
    expect(conditions.slice(0, 3)).toEqual(foreign);
    expect(gist(conditions.slice(3))).toEqual(['A/True/Yes', 'Record/True/Yes']);
  });

  it('ignores the order of stored conditions, and mends a duplicate', () => {
    const both = ({ A, Record }) => (A.setTrue('Yes'), Record.setTrue('Yes'));
    const stored = pass('kubevirt', [], both).conditions;
    expect(pass('kubevirt', stored.toReversed(), both).changed).toBe(false);
    expect(pass('kubevirt', [...stored, stored[0]], both)).toEqual({ conditions: stored, changed: true });
  });

  it('reads any shape', () => {
    expect(
      readConditions([...foreign, null, { type: 'T', status: 'True', reason: 5, lastTransitionTime: null }]),
    ).toEqual([
      { type: 'Zeta', status: 'Unknown' },
      { type: 'Alpha', status: 'Unknown' },
      { type: 'T', status: 'True' },
    ]);
  });
});

describe('for any history of reports', () => {
  const text = fc
    .array(fc.constantFrom('a', ' ', '😀', '\ud800', '\udc00', '\n'), { maxLength: 6 })
    .map((units) => units.join(''));
  const report = fc.record({
    status: fc.constantFrom('True', 'False', 'Unknown'),
    reason: fc.option(text, { nil: undefined }),
    message: text,
  });
  const foreign = fc.array(fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constant({ type: 'Foreign', status: 'True' })), {
    maxLength: 3,
  });
  // What the server does to text: a lone surrogate does not survive UTF-8.
  const throughTheServer = (list) =>
    JSON.parse(JSON.stringify(list), (_key, value) =>
      typeof value === 'string' ? Buffer.from(value).toString() : value,
    );

  it('equal facts cause no second write, foreign entries survive, and time moves only with status', () => {
    fc.assert(
      fc.property(
        fc.constantFrom(...DIALECTS),
        foreign,
        fc.array(report, { minLength: 1, maxLength: 6 }),
        (dialect, others, reports) => {
          let stored = throughTheServer(others);
          const initial = stored;
          let since = 0;
          reports.forEach((reported, index) => {
            const set = ({ Open }) => Open.set(reported);
            if (reported.status !== reports[index - 1]?.status) since = index;
            stored = throughTheServer(pass(dialect, stored, set, { now: T0 + index * 1000 }).conditions);
            expect(stored.slice(0, others.length)).toEqual(initial);
            expect(stored.at(-1)).toMatchObject({
              type: 'Open',
              status: reported.status,
              lastTransitionTime: at(since),
            });
            expect(pass(dialect, stored, set, { now: T0 + 3_600_000 }).changed).toBe(false);
          });
        },
      ),
      SEEDED,
    );
  });
});
