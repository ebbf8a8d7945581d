import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ConditionManager, aggregate, mirror, summary } from '../src/index.js';
import { SEEDED, T0, at, gist, objectOf } from './helpers.js';

const managerOf = (rules, stored: unknown[] = []) =>
  new ConditionManager<any>(
    { dialect: 'metav1', conditions: {}, ...rules },
    { object: objectOf('Thing', { status: { conditions: stored } }), now: T0 },
  );
const source = (conditions, metadata = {}) => objectOf('Source', { metadata, status: { conditions } });
const resolved = (manager): any[] => manager.resolve().conditions;

describe('mirror', () => {
  const mirrored = (declaration, from) => {
    const manager = managerOf({ conditions: { Copy: declaration } });
    return { ...manager.mirror('Copy', from), condition: resolved(manager)[0] };
  };

  it("copies the source's time but not its generation, in the target's dialect", () => {
    const original = {
      type: 'Ready',
      status: 'False',
      reason: 'Slow',
      message: 'm',
      severity: 'Info',
      lastProbeTime: at(1),
      observedGeneration: 9,
    };
    const from = source([{ ...original, lastTransitionTime: '2020-01-01T01:00:00.5+01:00' }], { generation: 9 });
    expect(mirrored(mirror('Ready'), from)).toStrictEqual({
      found: true,
      stale: false,
      condition: {
        type: 'Copy',
        status: 'False',
        reason: 'Slow',
        message: 'm',
        lastTransitionTime: '2020-01-01T00:00:00Z',
        observedGeneration: 1,
      },
    });
  });

  it.each([
    ['2021-12-31T23:59:59Z', '2021-12-31T23:59:59Z'],
    ['2020-02-29T00:00:00Z', '2020-02-29T00:00:00Z'],
    ['2021-02-29T00:00:00Z', '2021-03-01T00:00:00Z'],
    ['2021-04-31T00:00:00Z', '2021-05-01T00:00:00Z'],
    ['2021-01-01T24:00:00Z', '2021-01-02T00:00:00Z'],
    ['2021-13-01T00:00:00Z', at(0)],
  ])('stores the time %s as %s, which the server accepts', (lastTransitionTime, stored) => {
    const from = source([{ type: 'Ready', status: 'True', lastTransitionTime }]);
    expect(mirrored(mirror('Ready'), from).condition.lastTransitionTime).toBe(stored);
  });

  it.each([undefined, 'Synchronizing with the Domain failed.'])(
    'takes the declared fallback for the reason %s',
    (reason) => {
      const { condition } = mirrored(
        mirror('Ready', { fallbackReason: 'Copied' }),
        source([{ type: 'Ready', status: 'True', reason }]),
      );
      expect(condition).toMatchObject({ reason: 'Copied', lastTransitionTime: at(0) });
    },
  );

  it('is Unknown, or the declared fallback, without a source', () => {
    expect(gist([mirrored(mirror('Ready'), undefined).condition])).toEqual(['Copy/Unknown/NotYetReported']);
    const missing = { status: 'False', reason: 'Absent' } as const;
    expect(mirrored(mirror('Ready', { missing }), source([]))).toMatchObject({ found: false, condition: missing });
  });

  it('marks a source that lags as stale', () => {
    const from = source([{ type: 'Ready', status: 'True', reason: 'Old', observedGeneration: 1 }], { generation: 2 });
    expect(mirrored(mirror('Ready'), from).stale).toBe(true);
  });
});

describe('mirror all', () => {
  const rules = {
    dialect: 'kubevirt',
    conditions: { Own: { unreported: 'absent' } },
    mirrorAll: { except: ['Theirs'] },
  };
  const isTrue = (type) => ({ type, status: 'True', lastTransitionTime: at(0) });

  it('owns every type but the listed ones, and removes what the source no longer has', () => {
    const manager = managerOf(rules, [isTrue('Theirs'), isTrue('Earlier')]);
    manager.mirrorAll(source([isTrue('New'), isTrue('Own'), { type: 'Theirs', status: 'False' }]));
    expect(gist(resolved(manager))).toEqual(['Theirs/True', 'New/True']);
    manager.mirrorAll(undefined);
    expect(gist(resolved(manager))).toEqual(['Theirs/True']);
  });

  it('does not go on vouching for copies that a pass did not get to', () => {
    expect(gist(resolved(managerOf(rules, [isTrue('Paused')])))).toEqual(['Paused/Unknown/NotYetReported']);
  });
});

describe('summary', () => {
  const open = { open: true };
  function summarised(reports, { dialect = 'metav1', declaration = {} } = {}) {
    const Bad = { ...open, polarity: 'negative', unreported: 'absent' };
    const manager = managerOf({
      dialect,
      conditions: { Ready: { ...summary('Bad', 'A', 'B'), ...declaration }, A: open, B: open, Bad },
    });
    for (const [type, [status, reason, severity]] of Object.entries<any>(reports))
      manager.report(type, { status, reason, severity, message: `${reason}!` });
    return resolved(manager)[0];
  }

  it.each([
    [{ A: ['True', 'One'], B: ['True', 'Two'] }, 'True', 'One', ''],
    [{ A: ['True', 'One'] }, 'Unknown', 'NotYetReported', 'B: NotYetReported'],
    [{ A: ['Unknown', 'One'], B: ['False', 'Two'] }, 'False', 'Two', 'B: Two!'],
    [{ B: ['False', 'Two'], A: ['False', 'One'] }, 'False', 'One', 'A: One!; B: Two!'],
    [{ A: ['True', 'One'], B: ['True', 'Two'], Bad: ['True', 'Broke'] }, 'False', 'Broke', 'Bad: Broke!'],
  ])('of %j is %s/%s', (reports, status, reason, message) => {
    expect(summarised(reports)).toMatchObject({ status, reason, message });
  });

  it.each([
    ['neither declared nor present', {}, [], 'Unknown'],
    ['written by others', {}, [{ type: 'Other', status: 'True', reason: 'Done' }], 'True'],
    ['declared to exist only in trouble', { polarity: { Other: 'negative' } }, [], 'True'],
  ])('of a type that is %s', (_what, rules, stored, status) => {
    const manager = managerOf({ ...rules, conditions: { Ready: summary('Other') } }, stored);
    expect(resolved(manager).at(-1)).toMatchObject({ type: 'Ready', status });
  });

  it('takes the reason that the catalogue fixes', () => {
    expect(summarised({ A: ['False', 'One'] }, { declaration: { False: { NotReady: '' } } }).reason).toBe('NotReady');
  });

  it("keeps Cluster API's order in its dialect", () => {
    const dialect = 'capi-v1beta1';
    expect(summarised({ A: ['False', 'One', 'Info'], B: ['False', 'Two', 'Error'] }, { dialect })).toMatchObject({
      reason: 'Two',
      severity: 'Error',
    });
    expect(summarised({ A: ['Unknown', 'One'], B: ['True', 'Two'] }, { dialect }).status).toBe('True');
  });

  it('is not made True in that dialect by a negative type that is merely absent', () => {
    expect(summarised({ A: ['Unknown', 'One'], B: ['Unknown', 'Two'] }, { dialect: 'capi-v1beta1' }).status).toBe(
      'Unknown',
    );
  });
});

describe('aggregate', () => {
  const empty = { status: 'True', reason: 'NoMachines' } as const;
  const machine = (name, status, message = 'down') =>
    source([{ type: 'Ready', status, reason: `Is${status}`, message }], { name });
  function over(objects) {
    const manager = managerOf({ conditions: { All: aggregate('Ready', { empty }) } });
    manager.aggregate('All', objects);
    return resolved(manager)[0];
  }

  it('means what was declared for an empty set', () => {
    expect(over([])).toMatchObject(empty);
  });

  it('names at most three messages with three sorted names each, then counts', () => {
    const failing = [...'edcba']
      .map((name) => machine(name, 'False'))
      .concat([...'fghi'].map((name) => machine(name, 'False', `${name}!`)));
    expect(over([machine('z', 'True'), machine('y', 'Unknown'), ...failing])).toMatchObject({
      status: 'False',
      reason: 'IsFalse',
      message: 'a, b, c and 2 more: down; f: f!; g: g!; and 2 more with other messages',
    });
  });

  it('does not depend on the order of the objects', () => {
    const states = fc.array(fc.tuple(fc.constantFrom('True', 'False', 'Unknown'), fc.constantFrom(...'vwxyz')), {
      minLength: 1,
      maxLength: 12,
    });
    fc.assert(
      fc.property(states, (list) => {
        const machines = list.map(([status, message], index) => machine(`m${index}`, status, message));
        const worst = ['False', 'Unknown', 'True'].find((status) => list.some(([found]) => found === status));
        expect(over(machines.toReversed())).toEqual({ ...over(machines), status: worst });
      }),
      SEEDED,
    );
  });
});
