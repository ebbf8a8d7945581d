import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 50;
const SLOWEST_POLL_MS = 200;

async function attempt<T>(check: () => T | Promise<T>): Promise<T> {
  const result = await check();
  if (result === false) throw new Error(`This check returned false: ${check.toString()}`);
  return result;
}

/** Repeats `check` until it neither throws nor returns `false`, and returns its value. Rethrows the last failure. */
export async function eventually<T>(check: () => T | Promise<T>, seconds = 20): Promise<T> {
  const began = performance.now();
  const deadline = began + seconds * 1000;
  for (;;) {
    try {
      return await attempt(check);
    } catch (error) {
      if (performance.now() >= deadline) throw error;
    }
    // Each check takes CPU from what it waits for, so a long wait asks less often.
    await sleep(Math.min(SLOWEST_POLL_MS, POLL_MS + (performance.now() - began) / 10));
  }
}

/** Repeats `check` for the whole period, and fails as soon as it throws or returns `false`. */
export async function consistently(check: () => unknown, seconds = 1): Promise<void> {
  const deadline = performance.now() + seconds * 1000;
  await attempt(check);
  while (performance.now() < deadline) {
    await sleep(POLL_MS);
    await attempt(check);
  }
}
