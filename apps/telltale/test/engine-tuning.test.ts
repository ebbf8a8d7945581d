import { setFlagsFromString } from 'node:v8';
import { afterEach, expect, it, vi } from 'vitest';
import { tuneEngineForRunning, type Moment } from '../src/engine-tuning.js';
import { telltale } from './binary.js';

vi.mock('node:v8', () => ({ setFlagsFromString: vi.fn() }));
afterEach(() => void vi.unstubAllEnvs());

function flagsWith(nodeOptions: string, moments: Moment[] = ['start', 'loaded']) {
  vi.stubEnv('NODE_OPTIONS', nodeOptions);
  const set = vi.mocked(setFlagsFromString).mockClear();
  moments.forEach(tuneEngineForRunning);
  return set.mock.calls.flat();
}

it.skipIf(Number.parseInt(process.versions.node) > 24)('leaves to the user what the user has set', () => {
  const all = flagsWith('');
  expect(all).toContain('--semi-space-growth-factor=1');
  expect(flagsWith('', ['start'])).toEqual(all.slice(0, -1));
  expect(flagsWith('--max-semi-space-size=64')).toEqual(all.filter((flag) => !flag.includes('semi-space')));
});

it('sets no flag that this V8 complains of', async () => {
  const { stderr } = await telltale('run', '--help');
  expect(stderr).toBe('');
});
