import { backoffDelay, type BackoffPolicy } from '@telltale/core';
import type { PassResult } from '@telltale/core/internal';

interface Streak {
  uid: string;
  generation: number | undefined;
  failures: number;
  conflicts: number;
}

/** Counts each object's failures in a row, and says how long it waits for its next pass. */
export class Retries {
  private readonly streaks = new Map<string, Streak>();

  constructor(private readonly policy: BackoffPolicy) {}

  /** Milliseconds until the retry or poll that `result` calls for; undefined if only a change can help. */
  delayAfter(key: string, { outcome, before, errors, pollAfter }: PassResult): number | undefined {
    if (outcome !== 'conflict' && errors.length === 0) {
      this.forget(key);
      return pollAfter;
    }
    const { uid, generation } = before.metadata;
    const known = this.streaks.get(key);
    const streak =
      known?.uid === uid && known.generation === generation ? known : { uid, generation, failures: 0, conflicts: 0 };
    const transient = errors.filter(({ kind }) => kind === 'transient');
    const delays = [pollAfter, ...errors.filter(({ kind }) => kind === 'waiting').map(({ retryAfter }) => retryAfter)];

    if (outcome === 'conflict') {
      delays.push(streak.conflicts === 0 ? 0 : backoffDelay(streak.conflicts, this.policy));
      this.streaks.set(key, { ...streak, conflicts: streak.conflicts + 1 });
    } else if (transient.length > 0) {
      const floors = transient.map(({ retryAfter }) => retryAfter ?? 0);
      delays.push(Math.max(backoffDelay(streak.failures + 1, this.policy), ...floors));
      this.streaks.set(key, { ...streak, failures: streak.failures + 1, conflicts: 0 });
    } else {
      this.streaks.delete(key);
    }
    const wanted = delays.filter((delay) => delay !== undefined);
    return wanted.length > 0 ? Math.min(...wanted) : undefined;
  }

  forget(key: string): void {
    this.streaks.delete(key);
  }
}
