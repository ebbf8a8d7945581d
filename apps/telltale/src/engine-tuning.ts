// V8's defaults suit a program that computes in bursts. A controller mostly waits, and is judged by its memory.
import { setFlagsFromString } from 'node:v8';

/** Before other modules load, since they make the heap grow, or once the runtime has loaded. */
export type Moment = 'start' | 'loaded';

interface Tuning {
  readonly flag: string;
  readonly at: Moment;
  /** A flag of the user's that matches this has the last word. */
  readonly unless: RegExp;
  /** The major versions of Node whose V8 knows the flag, which would otherwise print an error. */
  readonly upToNode: number;
  readonly fromNode?: number;
}

const TUNINGS: readonly Tuning[] = [
  // The young generation would grow to 32 MiB or more in a cold start, and stay mostly empty. A running process cannot
  // set its size, but loading the runtime leaves it at a good one.
  { flag: '--semi-space-growth-factor=1', at: 'loaded', unless: /semi.space/, upToNode: 24 },
  // Waking other threads costs more than collecting so small a space.
  { flag: '--no-parallel-scavenge', at: 'start', unless: /parallel.scavenge/, upToNode: 24 },
  // The old generation would grow to four times the cache between collections.
  { flag: '--heap-growing-percent=50', at: 'start', unless: /heap.growing/, upToNode: 24 },
  // Optimising undici's parser, which is one huge WebAssembly function, would take 35 MiB and make no request cheaper.
  // `--liftoff-only` implies these two, but not once Node 24 is running.
  { flag: '--no-wasm-dynamic-tiering', at: 'start', unless: /liftoff|wasm/, upToNode: 24 },
  { flag: '--no-wasm-tier-up', at: 'start', unless: /liftoff|wasm/, upToNode: 24 },
  // Three more full collections would follow each one that is needed, to return memory that is soon wanted again.
  { flag: '--no-memory-reducer', at: 'start', unless: /memory.reducer/, upToNode: 20 },
  // Most functions of a pass run once for each change, so optimising them early costs more than it saves.
  { flag: '--interrupt-budget=500000', at: 'start', unless: /interrupt.budget/, upToNode: 20 },
  { flag: '--invocation-count-for-turbofan=30000', at: 'start', unless: /invocation/, fromNode: 24, upToNode: 24 },
  // Maglev, which Node 20 lacks, compiles cheaply enough to pay off for them.
  { flag: '--invocation-count-for-maglev=50', at: 'start', unless: /invocation/, fromNode: 24, upToNode: 24 },
  { flag: '--minimum-invocations-after-ic-update=100', at: 'start', unless: /invocation/, fromNode: 24, upToNode: 24 },
  // While every core is busy, Maglev's finished jobs would pile up to 20 MiB and more before a thread frees them.
  { flag: '--no-maglev-destroy-on-background', at: 'start', unless: /maglev.destroy/, fromNode: 24, upToNode: 24 },
];

export function tuneEngineForRunning(moment: Moment): void {
  const given = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  const node = Number.parseInt(process.versions.node);
  for (const { flag, at, unless, fromNode = 0, upToNode } of TUNINGS)
    if (at === moment && node >= fromNode && node <= upToNode && !unless.test(given)) setFlagsFromString(flag);
}
