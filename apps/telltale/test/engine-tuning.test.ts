import { execFileSync } from 'node:child_process';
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

/** Sets the flags in a running process, and calls an empty WebAssembly function until it is optimised or time is up. */
function compilerAfter(milliseconds: number, flags: string[]) {
  const module = '0061736d0100000001040160000003020100070501016600000a040102000b';
  const script = `
    ${JSON.stringify(flags)}.forEach((flag) => v8.setFlagsFromString(flag));
    const { f } = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from('${module}', 'hex'))).exports;
    const end = performance.now() + ${milliseconds};
    do f(); while (%IsLiftoffFunction(f) && performance.now() < end);
    %IsLiftoffFunction(f) ? 'Liftoff' : 'TurboFan'`;
  const options = ['--no-opt', '--wasm-tiering-budget=1000', '--allow-natives-syntax'];
  return execFileSync(process.execPath, [...options, '-p', script], { encoding: 'utf8' }).trim();
}

it.skipIf(Number.parseInt(process.versions.node) > 24)('keeps a running V8 from optimising WebAssembly', () => {
  expect(compilerAfter(20_000, [])).toBe('TurboFan');
  expect(compilerAfter(500, flagsWith(''))).toBe('Liftoff');
});

it('sets no flag that this V8 complains of', async () => {
  const { stderr } = await telltale('run', '--help');
  expect(stderr).toBe('');
});
