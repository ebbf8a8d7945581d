import { Pod, conditionOf, isBeingDeleted, watch, type Labels, type ObjectOf, type Read } from '@telltale/core';

export type LauncherPod = ObjectOf<typeof Pod>;

export interface Obstacle {
  reason: string;
  message: string;
}

export const LAUNCHER_LABELS: Labels = { 'kubevirt.io': 'virt-launcher' };
/** On the target pod of a migration: that migration's UID. */
export const MIGRATION_UID = 'kubevirt.io/migrationJobUID';

/** The other pods of the cluster never reach the cache. */
export const launcherPods: Read<typeof Pod> = watch(Pod, { labels: LAUNCHER_LABELS });

export function isPending(pod: LauncherPod): boolean {
  return pod.status?.phase === 'Pending' && !isBeingDeleted(pod);
}

/** The scheduler's verdict, if it found no node. */
export function whyUnschedulable(pod: LauncherPod): Obstacle | undefined {
  const { status, reason, message = 'no node fits' } = conditionOf(pod, 'PodScheduled') ?? {};
  return status === 'False' && reason === 'Unschedulable' ? { reason, message } : undefined;
}

/** What each waiting container waits for. Init containers come first, since they hold up the others. */
export function whyWaiting({ status }: LauncherPod): Obstacle[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])].flatMap(({ name, state }) => {
    const { reason, message } = state?.waiting ?? {};
    return reason ? { reason, message: `container ${name} is waiting: ${reason}${message ? `: ${message}` : ''}` } : [];
  });
}

const ROUTINE_WAITS = new Set(['PodInitializing', 'ContainerCreating']);

/** What best explains why a pod is still Pending. */
export function obstacleOf(pod: LauncherPod): Obstacle | undefined {
  const waits = whyWaiting(pod);
  return whyUnschedulable(pod) ?? waits.find(({ reason }) => !ROUTINE_WAITS.has(reason)) ?? waits[0];
}
