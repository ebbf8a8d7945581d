import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { PRIORITIES, WorkQueue, type Priority } from '../src/controller/work-queue.js';

function setUp() {
  const queue = new WorkQueue();
  const add = (key: string, priority: Priority = 'change') => queue.add({ key, priority, trigger: '' });
  const drain = () =>
    Array.from({ length: 100 }, () => queue.take()?.key)
      .filter(Boolean)
      .join(' ');
  return { queue, add, drain };
}

describe('WorkQueue', () => {
  it('serves deadlines, then changes, then the background, each in order of arrival', () => {
    const { add, drain } = setUp();
    add('list', 'background');
    for (const key of ['b', 'a', 'b']) add(key);
    add('due', 'deadline');
    expect(drain()).toBe('due b a list');
  });

  it('keeps the highest class that a key was given', () => {
    const { add, drain } = setUp();
    add('other');
    for (const priority of ['background', 'deadline', 'change'] as const) add('a', priority);
    expect(drain()).toBe('a other');
  });

  it('owes exactly one more run for any number of changes during a run', () => {
    const { queue, add, drain } = setUp();
    add('a');
    queue.take();
    for (let change = 0; change < 3; change++) add('a');
    expect(drain()).toBe('');
    queue.done('a');
    expect(drain()).toBe('a');
    queue.done('a');
    expect(drain()).toBe('');
  });

  it('gives the lowest class one slot in ten', () => {
    const { add, drain } = setUp();
    for (let index = 0; index < 30; index++) add(`change${index}`);
    for (const key of 'xyz') add(key, 'background');
    const order = drain().split(' ');
    expect([...'xyz'].map((key) => order.indexOf(key))).toEqual([9, 19, 29]);
  });

  it('never runs a key twice at a time, never runs one unasked, and loses no request', () => {
    const key = fc.constantFrom(...'abcde');
    const command = fc.oneof(
      { weight: 4, arbitrary: fc.record({ add: key, priority: fc.constantFrom(...PRIORITIES) }) },
      { weight: 3, arbitrary: fc.constant({ take: true }) },
      { weight: 3, arbitrary: fc.record({ done: key }) },
      { weight: 1, arbitrary: fc.constant({ clear: true }) },
    );
    fc.assert(
      fc.property(fc.array(command, { maxLength: 80, size: 'max' }), (commands: any[]) => {
        const { queue, add } = setUp();
        const [asked, running] = [new Map<string, number>(), new Set<string>()];
        const take = () => {
          const work = queue.take();
          if (!work) return expect([...asked.keys()].filter((waiting) => !running.has(waiting))).toEqual([]);
          expect([running.has(work.key), PRIORITIES.indexOf(work.priority)]).toEqual([false, asked.get(work.key)]);
          asked.delete(work.key);
          running.add(work.key);
        };
        for (const { add: added, priority, done, clear } of commands) {
          if (added) {
            add(added, priority);
            asked.set(added, Math.min(PRIORITIES.indexOf(priority), asked.get(added) ?? Infinity));
          } else if (clear) {
            queue.clear();
            asked.clear();
          } else if (!done) take();
          else if (running.delete(done)) queue.done(done);
        }
        for (const finished of running) queue.done(finished);
        running.clear();
        for (let round = 0; round < 6; round++) take();
        expect(asked.size).toBe(0);
      }),
      { seed: 20261225, numRuns: 300 },
    );
  });
});
