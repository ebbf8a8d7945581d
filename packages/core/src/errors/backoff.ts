import { MINUTE } from '../time/duration.js';

/** Milliseconds. */
export interface BackoffPolicy {
  readonly base: number;
  readonly max: number;
}

export const DEFAULT_BACKOFF: BackoffPolicy = { base: 250, max: 5 * MINUTE };
const JITTER = 0.2;

/** The wait after the `failures`th failure in a row: doubling from `base`, give or take 20%, and never above `max`. */
export function backoffDelay(
  failures: number,
  { base, max }: BackoffPolicy,
  random: () => number = Math.random,
): number {
  const nominal = Math.min(max, base * 2 ** (failures - 1));
  // The band is cut off at `max`, not the draw, or half of all long waits would be the same.
  const [shortest, longest] = [nominal * (1 - JITTER), Math.min(max, nominal * (1 + JITTER))];
  return shortest + (longest - shortest) * random();
}
