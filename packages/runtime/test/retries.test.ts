import { SyncError } from '@telltale/core';
import { describe, expect, it } from 'vitest';
import { Retries } from '../src/controller/retries.js';

const transient = (retryAfter?) => SyncError.transient('Broke', '', { retryAfter });
function setUp() {
  const retries = new Retries({ base: 1000, max: 60_000 });
  return (errors: SyncError[], { uid = 'u', generation = 1, ...rest }: any = {}) =>
    retries.delayAfter('a', { outcome: 'finished', before: { metadata: { uid, generation } }, errors, ...rest });
}
const about = (nominal) => expect.toSatisfy((delay) => delay >= nominal * 0.8 && delay <= nominal * 1.2);

describe('the delay after a pass', () => {
  it('doubles while any error is transient', () => {
    const after = setUp();
    expect([1, 2, 3].map(() => after([SyncError.terminal('Bad', ''), transient()]))).toEqual(
      [1000, 2000, 4000].map(about),
    );
  });

  it.each([
    ['a pass without a transient error', (after) => (after([SyncError.terminal('Bad', '')]), after([transient()]))],
    ['a new generation', (after) => after([transient()], { generation: 2 })],
    ['a new UID', (after) => after([transient()], { uid: 'other' })],
  ])('starts again after %s', (_name, next) => {
    const after = setUp();
    for (let pass = 0; pass < 4; pass++) after([transient()]);
    expect(next(after)).toEqual(about(1000));
  });

  it('takes Retry-After as a floor', () => {
    expect(setUp()([transient(30_000)])).toBe(30_000);
  });

  it('is none for terminal and waiting errors, unless a poll is stated', () => {
    const after = setUp();
    expect(after([SyncError.terminal('Bad', ''), SyncError.waiting('Absent', '')])).toBeUndefined();
    expect(after([SyncError.waiting('Absent', '', { retryAfter: 700 })], { pollAfter: 900 })).toBe(700);
  });

  it('is zero after one conflict, and backs off if they repeat', () => {
    const after = setUp();
    expect([1, 2, 3].map(() => after([], { outcome: 'conflict' }))).toEqual([0, about(1000), about(2000)]);
  });
});
