// V8's defaults suit a program that computes in bursts. A controller mostly waits, and is judged by its memory.
import { setFlagsFromString } from 'node:v8';

interface Tuning {
  readonly flag: string;
  /** A flag of the user's that matches this has the last word. */
  readonly unless: RegExp;
  /** The major versions of Node whose V8 knows the flag, which would otherwise print an error. */
  readonly upToNode: number;
}

const TUNINGS: readonly Tuning[] = [
  // The young generation would grow to 32 MiB or more in a cold start, and stay mostly empty.
  { flag: '--semi-space-growth-factor=1', unless: /semi.space/, upToNode: 24 },
  // Waking other threads costs more than collecting so small a space.
  { flag: '--no-parallel-scavenge', unless: /parallel.scavenge/, upToNode: 24 },
  // The old generation would grow to four times the cache between collections.
  { flag: '--heap-growing-percent=50', unless: /heap.growing/, upToNode: 24 },
  // Most functions of a pass run once for each change, so optimising them early costs more than it saves.
  { flag: '--interrupt-budget=500000', unless: /interrupt.budget/, upToNode: 20 },
];

/** Call it before other modules load, since they make the heap grow. */
export function tuneEngineForRunning(): void {
  const given = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  const node = Number.parseInt(process.versions.node);
  for (const { flag, unless, upToNode } of TUNINGS)
    if (node <= upToNode && !unless.test(given)) setFlagsFromString(flag);
}
