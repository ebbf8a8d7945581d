// Which instances a scale-down removes.
import { createHash } from 'node:crypto';
import { compareText, isTrue } from '@telltale/core';
import type { Instance, ScaleSet } from '../scale-sets.js';
import type { WorkloadNode } from './workload.js';

const DELETE_MACHINE = 'cluster.x-k8s.io/delete-machine';
const AUTOSCALER_TAINT = 'ToBeDeletedByClusterAutoscaler';

export function isLeaving({ state }: Instance): boolean {
  return state === 'Deleting';
}

/** By the smaller count, so that neither surplus instances of Azure's own nor a deletion under way costs another. */
export function excessOf({ capacity, instances }: ScaleSet, desired: number): number {
  return Math.max(0, Math.min(capacity, instances.filter((instance) => !isLeaving(instance)).length) - desired);
}

export function isRemovable(instance: Instance): boolean {
  return !instance.isProtected && !isLeaving(instance);
}

/** `Oldest` unless the policy says otherwise. `Random` gives the same order in every pass. */
export function byDeletePolicy(instances: readonly Instance[], policy: string | undefined): Instance[] {
  const keyOf = ({ providerId, createdAt = 0 }: Instance): number => {
    if (policy === 'Random') return createHash('sha256').update(providerId).digest().readUInt32BE();
    return policy === 'Newest' ? -createdAt : createdAt;
  };
  return instances
    .map((instance) => ({ instance, key: keyOf(instance) }))
    .sort((left, right) => left.key - right.key || compareText(left.instance.id, right.instance.id))
    .map(({ instance }) => instance);
}

/** Marked Nodes first, then instances without a Ready Node, then the rest; each by the delete policy. */
export function byPreference(
  instances: readonly Instance[],
  nodesOf: (instance: Instance) => readonly WorkloadNode[],
  policy: string | undefined,
): Instance[] {
  const rankOf = (instance: Instance): number => {
    const nodes = nodesOf(instance);
    if (nodes.some(isMarked)) return 0;
    return nodes.some((node) => isTrue(node, 'Ready')) ? 2 : 1;
  };
  return byDeletePolicy(instances, policy).sort((left, right) => rankOf(left) - rankOf(right));
}

function isMarked({ metadata, spec }: WorkloadNode): boolean {
  const isTainted = spec.taints?.some(({ key }) => key === AUTOSCALER_TAINT) ?? false;
  return isTainted || metadata.annotations?.[DELETE_MACHINE] !== undefined;
}
