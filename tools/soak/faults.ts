import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, type ControlPlane, type FaultProxy } from '@telltale/testing';
import type { FenceLog } from './fence-log.js';
import { PATIENCE_SECONDS } from './patience.js';
import type { Deployment, Replica } from './replicas.js';

export interface Targets {
  readonly plane: ControlPlane;
  readonly proxy: FaultProxy;
  readonly deployment: Deployment;
  readonly fenceLog: FenceLog;
  /** Collects the machines that were being fenced at a SIGTERM, which must not be fenced again. */
  readonly fencedAtShutdown: string[];
}

export type Faults = Readonly<Record<string, (targets: Targets) => Promise<void> | void>>;

/** Longer than a Lease lasts. */
const OUTAGE = 20_000;

/** The worst moment for a fault: an intent is stored, and its outcome is not. */
async function leaderWhileFencing({ deployment, fenceLog }: Targets): Promise<{ leader: Replica; machine: string }> {
  const leader = await deployment.leaderOf('fence-agents');
  const isFirstRun = (machine: string, at: number, all: string[]): boolean => all.indexOf(machine) === at;
  const machines = (): string[] => fenceLog.started().filter(isFirstRun);
  const before = machines().length;
  await eventually(() => machines().length > before, PATIENCE_SECONDS);
  return { leader, machine: machines()[before] ?? '' };
}

async function end(replica: Replica, signal: NodeJS.Signals, expected: number | string): Promise<void> {
  replica.expected = expected;
  replica.signal(signal);
  await eventually(() => !replica.isRunning, PATIENCE_SECONDS);
}

/** Each may cost a process its life. */
export const DEADLY: Faults = {
  async 'SIGKILL to the leader while it fences'(targets: Targets): Promise<void> {
    await end((await leaderWhileFencing(targets)).leader, 'SIGKILL', 'SIGKILL');
  },
  'the API server is killed and restarted': ({ plane }: Targets): Promise<void> => plane.restartApiServer(),
  async 'SIGTERM to the leader while it fences'(targets: Targets): Promise<void> {
    const { leader, machine } = await leaderWhileFencing(targets);
    targets.fencedAtShutdown.push(machine);
    await end(leader, 'SIGTERM', 0);
  },
  async 'the leader is paused for 20 s while it fences'(targets: Targets): Promise<void> {
    const { leader } = await leaderWhileFencing(targets);
    leader.signal('SIGSTOP');
    await sleep(OUTAGE);
    await end(leader, 'SIGCONT', 1);
  },
  async 'both replicas are cut off for 20 s'({ proxy }: Targets): Promise<void> {
    proxy.partition();
    await sleep(OUTAGE);
    proxy.heal();
  },
};

/** Every process must survive these. */
export const SURVIVABLE: Faults = {
  'every connection is reset'({ proxy }: Targets): void {
    proxy.resetConnections();
  },
  'every open connection goes silent'({ proxy }: Targets): void {
    proxy.blackhole();
  },
};
