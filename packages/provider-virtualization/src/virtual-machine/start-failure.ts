import { createHash } from 'node:crypto';
import { formatTimestamp } from '@telltale/core';
import { hasRun, isFinal, type Vmi } from '../kinds/instance.js';
import type { StartFailure, Vm } from '../kinds/virtual-machine.js';
import { strategyOf } from './strategy.js';

/** Milliseconds. */
export interface StartBackoff {
  startBackoffBase: number;
  startBackoffMax: number;
}

const LARGEST_JITTER = 0.5;

export function isFailedStart(vmi: Vmi): boolean {
  return isFinal(vmi) && !hasRun(vmi);
}

/** `status.startFailure`: each VMI that ended before it ran counts once. */
export function startFailureOf(
  vm: Vm,
  vmi: Vmi | undefined,
  now: number,
  backoff: StartBackoff,
): StartFailure | undefined {
  const [strategy, stored] = [strategyOf(vm), vm.status?.startFailure];
  if (strategy === 'Manual' || strategy === 'Halted' || (vmi && hasRun(vmi))) return undefined;
  if (!vmi || !isFinal(vmi) || stored?.lastFailedVMIUID === vmi.metadata.uid) return stored;
  const count = (stored?.consecutiveFailCount ?? 0) + 1;
  return {
    consecutiveFailCount: count,
    lastFailedVMIUID: vmi.metadata.uid,
    retryAfterTimestamp: formatTimestamp(now + startDelay(count, vmi.metadata.uid, backoff)),
  };
}

/** The jitter comes from the UID: VMs that failed together spread out, and yet equal facts give equal status. */
export function startDelay(failures: number, uid: string, { startBackoffBase, startBackoffMax }: StartBackoff): number {
  const fraction = createHash('sha256').update(uid).digest().readUInt32BE() / 2 ** 32;
  return Math.min(startBackoffMax, startBackoffBase * failures ** 2 * (1 + LARGEST_JITTER * fraction));
}
