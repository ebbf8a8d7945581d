import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { HOUR, MINUTE, TimeoutScheduler } from '../src/index.js';
import { KeyedHeap } from '../src/timeouts/keyed-heap.js';
import { FakeClock, SEEDED, T0 } from './helpers.js';

function setUp() {
  const clock = new FakeClock(T0);
  const woken: [string, string, number][] = [];
  const scheduler = new TimeoutScheduler(clock, (key, cause) => woken.push([key, cause, clock.monotonic()]));
  const finish = (key, offsets: number[], rest = {}) =>
    scheduler.schedule(key, { now: clock.now(), deadlines: offsets.map((offset) => T0 + offset), ...rest });
  return { clock, woken, scheduler, finish };
}

describe('TimeoutScheduler', () => {
  it('wakes once, at the earliest of the deadlines and the delay', () => {
    const { clock, woken, finish } = setUp();
    finish('a', [900, 500], { delay: 700 });
    finish('b', [900], { delay: 700 });
    clock.advance(HOUR);
    expect(woken).toEqual([
      ['a', 'deadline', 500],
      ['b', 'delay', 700],
    ]);
    expect(clock.pendingTimers).toBe(0);
  });

  it('cancels a deadline that a finished pass no longer asks for', () => {
    const { clock, woken, finish } = setUp();
    finish('a', [500]);
    finish('a', [900]);
    clock.advance(HOUR);
    expect(woken).toEqual([['a', 'deadline', 900]]);
  });

  it('never loses a deadline to an error, however long the back-off', () => {
    const { clock, woken, finish } = setUp();
    finish('a', [5000]);
    finish('a', [], { failed: true, delay: 1000 });
    clock.advance(1000);
    finish('a', [9000], { failed: true, delay: 5 * MINUTE });
    clock.advance(HOUR);
    expect(woken).toEqual([
      ['a', 'delay', 1000],
      ['a', 'deadline', 5000],
    ]);
  });

  it('sets no timer for an expired deadline, but wakes for one that came due during the pass', () => {
    const { clock, woken, scheduler, finish } = setUp();
    finish('expired', [0, -5]);
    expect(clock.pendingTimers).toBe(0);
    clock.advance(100);
    scheduler.schedule('overtaken', { now: T0, deadlines: [T0 + 50] });
    clock.advance(0);
    expect(woken).toEqual([['overtaken', 'deadline', 100]]);
  });

  it('ends wake-ups for an object that is gone, and for all at shutdown', () => {
    const { clock, woken, scheduler, finish } = setUp();
    for (const key of 'ab') finish(key, [500], { delay: 400 });
    scheduler.cancel('a');
    expect([scheduler.hasWakeUp('a'), scheduler.hasWakeUp('b')]).toEqual([false, true]);
    scheduler.cancelAll();
    expect(clock.pendingTimers).toBe(0);
    clock.advance(HOUR);
    expect(woken).toEqual([]);
  });

  it('sleeps a minute at most, so a deadline in 30 days is neither early nor late', () => {
    const { clock, woken, finish } = setUp();
    const setTimer = vi.spyOn(clock, 'setTimer');
    finish('a', [30 * 24 * HOUR]);
    clock.advance(31 * 24 * HOUR);
    expect(woken).toEqual([['a', 'deadline', 30 * 24 * HOUR]]);
    expect(setTimer.mock.calls.every(([delay]) => delay <= MINUTE)).toBe(true);
  });

  it('follows steps of the wall clock with deadlines, and not with delays', () => {
    const { clock, woken, finish } = setUp();
    finish('deadline', [HOUR]);
    finish('retry', [], { delay: 2 * MINUTE });
    clock.step(2 * HOUR);
    clock.advance(3 * MINUTE);
    expect(woken).toEqual([
      ['deadline', 'deadline', MINUTE],
      ['retry', 'delay', 2 * MINUTE],
    ]);
  });

  it('refuses a time that is not a number', () => {
    expect(() => setUp().finish('a', [NaN])).toThrow(RangeError);
  });

  it('wakes exactly as a naive model does, with one timer', () => {
    const key = fc.constantFrom(...'abcde');
    const span = fc.integer({ min: 1, max: 200_000 });
    const command = fc.oneof(
      fc.record({
        key,
        deadlines: fc.array(span, { maxLength: 3 }),
        delay: fc.option(span, { nil: undefined }),
        failed: fc.boolean(),
      }),
      fc.record({ cancel: key }),
      fc.record({ advance: span }),
    );
    fc.assert(
      fc.property(fc.array(command, { maxLength: 40 }), (commands: any[]) => {
        const { clock, woken, scheduler, finish } = setUp();
        const model = new Map<string, { deadlines: number[]; due: number }>();
        const expected: string[] = [];
        for (const { key, deadlines, delay, failed, cancel, advance } of [...commands, { advance: HOUR }]) {
          const now = clock.monotonic();
          if (key) {
            const own = deadlines.map((offset) => now + offset);
            const all = [...own, ...(failed ? (model.get(key)?.deadlines ?? []) : [])].filter((time) => time > now);
            model.set(key, { deadlines: all, due: Math.min(...all, now + (delay ?? Infinity)) });
            finish(key, own, { delay, failed });
          } else if (cancel) {
            model.delete(cancel);
            scheduler.cancel(cancel);
          } else {
            clock.advance(advance);
            for (const [name, entry] of model) {
              if (entry.due > now + advance) continue;
              expected.push(`${name}@${entry.due}`);
              entry.due = Infinity;
            }
          }
          expect(clock.pendingTimers).toBeLessThanOrEqual(1);
        }
        expect(woken.map(([name, , time]) => `${name}@${time}`).sort()).toEqual(expected.sort());
      }),
      SEEDED,
    );
  });
});

describe('KeyedHeap', () => {
  it('always has the least entry first', () => {
    const change = fc.tuple(fc.integer({ min: 0, max: 30 }).map(String), fc.option(fc.integer({ min: 0, max: 100 })));
    fc.assert(
      fc.property(fc.array(change, { maxLength: 150, size: 'max' }), (changes) => {
        const [heap, model] = [new KeyedHeap(), new Map<string, number>()];
        for (const [key, time] of changes) {
          for (const target of [heap, model]) void (time === null ? target.delete(key) : target.set(key, time));
        }
        const drained: [string, number][] = [];
        for (let entry = heap.first; entry; entry = heap.first) {
          drained.push([entry.key, entry.at]);
          heap.delete(entry.key);
        }
        expect(new Map(drained)).toEqual(model);
        expect(drained.map(([, time]) => time)).toEqual([...model.values()].sort((left, right) => left - right));
      }),
      SEEDED,
    );
  });
});
