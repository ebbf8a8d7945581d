// What the scheduler and KubeVirt's other controllers would write.
import { controlledBy, formatTimestamp } from '@telltale/core';
import type {
  Condition,
  ConditionStatus,
  JsonObject,
  Labels,
  ObjectRef,
  RawObject,
  Resource,
  Stage,
} from '@telltale/core';
import { CREATED_BY } from '../kinds/instance.js';
import { LAUNCHER_LABELS } from '../kinds/launcher-pod.js';

type NamespacedRef = Omit<ObjectRef, 'metadata'> & { metadata: { name: string; namespace: string } };

export function refTo({ apiVersion, kind }: Resource, name: string, { namespace }: Stage): NamespacedRef {
  return { apiVersion, kind, metadata: { name, namespace } };
}

export function guest(memory: string): JsonObject {
  return {
    domain: { memory: { guest: memory }, devices: { disks: [{ name: 'root', disk: { bus: 'virtio' } }] } },
    volumes: [{ name: 'root', containerDisk: { image: 'images.example/linux:1' } }],
  };
}

export function condition(type: string, status: ConditionStatus, reason?: string, message?: string): Condition {
  return { type, status, reason, message, lastTransitionTime: formatTimestamp(Date.now()) };
}

/** A launcher pod for which the scheduler has found no node. */
export async function createUnschedulablePod(
  { cluster, namespace }: Stage,
  vmi: RawObject,
  { name, labels, verdict }: { name: string; labels?: Labels; verdict: string },
): Promise<RawObject> {
  const pod = await cluster.create({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name,
      namespace,
      labels: { ...LAUNCHER_LABELS, [CREATED_BY]: vmi.metadata.uid, ...labels },
      ownerReferences: [controlledBy(vmi)],
    },
    spec: { containers: [{ name: 'compute', image: 'images.example/virt-launcher:1' }] },
  });
  return cluster.patchStatus(pod, { conditions: [condition('PodScheduled', 'False', 'Unschedulable', verdict)] });
}
