import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MINUTE, controller, firstExpired, formatDuration, parseDuration, resource } from '../src/index.js';
import { SEEDED, T0, at, bench, objectOf } from './helpers.js';

const Thing = resource('example.com/v1', 'Thing');
const timeouts = {
  short: { default: '5m', annotation: 'example.com/short' },
  long: { default: '15m', annotation: 'example.com/long-seconds', syntax: 'seconds' },
  progress: { default: '30m', setting: 'progressDeadline', zero: 'off' },
} as const;

async function judge(ask: (pass: any) => unknown, { settings = {}, annotations = {}, age = 0 } = {}) {
  let answer: any;
  const test = bench(controller(Thing, { timeouts, sync: (pass) => void (answer = ask(pass)) }), { settings });
  test.clock.advance(age);
  const result = await test.run(objectOf('Thing', { metadata: { annotations } }));
  return { answer, result, events: test.events };
}
const short = ({ timeouts }) => timeouts.short.since(at(0));

describe('a deadline', () => {
  it('is its anchor plus the timeout, and has expired from that very moment', async () => {
    expect((await judge(short, { age: 5 * MINUTE - 1 })).result.deadlines).toMatchObject([
      { name: 'short', at: T0 + 5 * MINUTE, expired: false },
    ]);
    expect((await judge(short, { age: 5 * MINUTE })).answer.expired).toBe(true);
  });

  it('does not exist without an anchor, and is not due with one in the future', async () => {
    const { answer, result } = await judge(({ timeouts }) => timeouts.short.since(undefined));
    expect([answer.expired, result.deadlines]).toEqual([false, []]);
    expect((await judge(({ timeouts }) => timeouts.short.since(at(9999)))).answer.expired).toBe(false);
  });

  it.each(['yesterday', '1', '2026-13-01T00:00:00Z'])('is an error with the anchor %s', async (anchor) => {
    const { result } = await judge(({ timeouts }) => timeouts.short.since(anchor));
    expect(result.errors).toMatchObject([
      { kind: 'terminal', reason: 'InvalidTimestamp', message: expect.stringContaining(anchor) },
    ]);
  });

  it('can be any stored time', async () => {
    const { result } = await judge(({ deadline }) => [
      deadline('retry', at(7)),
      deadline('drain', at(1), { after: 2000 }),
    ]);
    expect(result.deadlines.map((deadline) => deadline.at - T0)).toEqual([7000, 3000]);
  });

  it('is judged by one reading of the clock', async () => {
    const test = bench(
      controller(Thing, {
        timeouts,
        sync(pass) {
          test.clock.step(10 * MINUTE);
          short(pass);
        },
      }),
    );
    expect((await test.run(objectOf('Thing'))).deadlines[0].expired).toBe(false);
  });
});

describe('tiers', () => {
  const tiers = (guard) => (pass) => firstExpired(guard && short(pass), pass.timeouts.long.since(at(0)))?.name;

  it('report the first that has expired among those whose guards hold', async () => {
    expect((await judge(tiers(true), { age: 20 * MINUTE })).answer).toBe('short');
    expect((await judge(tiers(false), { age: 6 * MINUTE })).answer).toBeUndefined();
  });

  it('never let a long specific tier postpone the catch-all', async () => {
    expect((await judge(tiers(true), { age: 20 * MINUTE, settings: { shortTimeout: '2h' } })).answer).toBe('long');
  });
});

describe('overrides', () => {
  const resolved = async (name, options) => (await judge(({ timeouts }) => timeouts[name].resolve(), options)).answer;

  it('go from the annotation to the setting to the default, and say which won', async () => {
    const settings = { shortTimeout: '2m' };
    expect(await resolved('short', { settings, annotations: { 'example.com/short': '1m' } })).toEqual({
      duration: MINUTE,
      source: 'the annotation example.com/short of Thing ns/a',
    });
    expect(await resolved('short', { settings })).toEqual({ duration: 2 * MINUTE, source: 'the setting shortTimeout' });
    expect(await resolved('short', {})).toEqual({
      duration: 5 * MINUTE,
      source: 'the default of the setting shortTimeout',
    });
  });

  it.each([
    ['90', 90_000],
    ['0', 0],
    ['-3', 0],
  ])("keep upstream's syntax: %s seconds", async (text, duration) => {
    expect((await resolved('long', { annotations: { 'example.com/long-seconds': text } })).duration).toBe(duration);
  });

  it('take zero for off only where that is declared', async () => {
    expect((await judge(short, { settings: { shortTimeout: '0s' } })).answer.expired).toBe(true);
    const { answer, result } = await judge(({ timeouts }) => timeouts.progress.since(at(0)), {
      settings: { progressDeadline: '0s' },
    });
    expect([answer.expired, result.deadlines]).toEqual([false, []]);
  });

  it.each(['300', '-1m', ''])(
    'ignore the bad annotation "%s" with a warning, and go on to the next source',
    async (text) => {
      const sources = [text, '7s'].map((value) => ({
        object: objectOf('Policy', { metadata: { annotations: { t: value } } }),
        annotation: 't',
      }));
      const { answer, events } = await judge(({ timeouts }) => timeouts.short.resolve(sources));
      expect(answer.duration).toBe(7000);
      expect(events).toMatchObject([
        {
          type: 'Warning',
          reason: 'InvalidTimeout',
          once: true,
          message: expect.stringContaining('annotation t of Policy'),
        },
      ]);
    },
  );

  it.each([300, '5 minutes', '-5m'])('stop start-up for the bad setting %s', async (shortTimeout) => {
    await expect(judge(short, { settings: { shortTimeout } })).rejects.toThrow(
      /^providers\.test\.shortTimeout: .*duration/,
    );
  });
});

describe('Go durations', () => {
  it.each([
    ['1h30m', 5_400_000],
    ['1.1s', 1100],
    ['.5m', 30_000],
    ['+1500us', 1.5],
    ['-2s', -2000],
    ['0', 0],
  ])('%s is %d ms', (text, expected) => {
    expect(parseDuration(text)).toBe(expected);
  });

  it.each(['', '5', '1d', 's', '1m 30s', '1e3s', '1m-', '3000000h'])('"%s" is none', (text) => {
    expect(parseDuration(text)).toBeUndefined();
  });

  it('survive formatting', () => {
    fc.assert(
      fc.property(fc.nat(), (milliseconds) => parseDuration(formatDuration(milliseconds)) === milliseconds),
      SEEDED,
    );
  });
});
