import { describe, expect, it } from 'vitest';
import { TaskPool } from '../../src/tasks/task-pool.js';

const clock = { now: () => 0, monotonic: () => 0, setTimer: () => () => undefined };
const [old, young] = [1, 2].map((second) => ({
  name: `born-${second}`,
  uid: `uid-${second}`,
  resourceVersion: '1',
  creationTimestamp: `2026-01-01T00:00:0${second}Z`,
}));

function poolOf(limit: number) {
  const woken: string[] = [];
  const pool = new TaskPool({ access: 'query', limit }, limit, clock, (key) => void woken.push(key));
  const request = { action: { verb: 'get', kind: 'Thing', name: 'a' }, timeout: 1, run: () => new Promise(() => {}) };
  const start = async (owner) => (await pool.start(owner, request, () => undefined)).phase;
  return { pool, woken, start };
}

describe('an object that is expected to ask for a task', () => {
  it('is not outrun by a younger one', async () => {
    const { pool, start } = poolOf(1);
    pool.expect(old);
    expect([await start(young), await start(old)]).toEqual(['waiting', 'running']);
  });

  it('hands its place on if it does not ask', async () => {
    const { pool, woken, start } = poolOf(1);
    const giveUp = pool.expect(old);
    await start(young);
    giveUp();
    expect([woken, await start(young)]).toEqual([[young.name], 'running']);
  });

  it('holds up neither an older one nor a spare slot', async () => {
    const [one, two] = [poolOf(1), poolOf(2)];
    one.pool.expect(young);
    two.pool.expect(old);
    expect([await one.start(old), await two.start(young)]).toEqual(['running', 'running']);
  });
});
