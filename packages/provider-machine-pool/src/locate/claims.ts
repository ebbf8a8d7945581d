// One pool for each scale set, and one scale set for each pool.
import { SyncError, compareText, keyOf } from '@telltale/core';
import type { PoolPass } from '../declarations.js';
import { AzureMachinePool } from '../kinds.js';
import type { ScaleSetAddress } from '../scale-sets.js';
import { sameName } from '../text.js';
import { SCALE_SET, publishedIdOf, resourceIdOf } from './address.js';

export function checkSameScaleSet(pool: AzureMachinePool, address: ScaleSetAddress): void {
  const published = publishedIdOf(pool);
  const wanted = resourceIdOf(address);
  if (published === undefined || sameName(published, wanted)) return;
  throw SyncError.terminal(
    'ScaleSetMismatch',
    `spec.providerID names ${published}, but the pool now leads to ${wanted}. Following would make Cluster API ` +
      'delete every Node of the pool. Undo the change, or clear spec.providerID to confirm it.',
  );
}

function olderFirst({ metadata: left }: AzureMachinePool, { metadata: right }: AzureMachinePool): number {
  return (
    compareText(left.creationTimestamp ?? '', right.creationTimestamp ?? '') || compareText(keyOf(left), keyOf(right))
  );
}

/** `pool` is the reconciled one, as this pass last wrote it. */
export async function checkUnclaimed(pass: PoolPass, pool: AzureMachinePool, address: ScaleSetAddress): Promise<void> {
  const holders = await pass.read.list(AzureMachinePool, {
    allNamespaces: true,
    malformed: 'skip',
    index: {
      name: 'scaleSet',
      valueOf: (other): string | undefined => publishedIdOf(other)?.toLowerCase(),
      equals: resourceIdOf(address).toLowerCase(),
    },
  });
  const [rival] = holders.filter(({ metadata }) => metadata.uid !== pool.metadata.uid).sort(olderFirst);
  if (!rival || (publishedIdOf(pool) !== undefined && olderFirst(pool, rival) < 0)) return;
  const message =
    `AzureMachinePool ${keyOf(rival.metadata)} already publishes the scale set ${address.resourceGroup}/${address.name}. ` +
    `Delete one of the two pools, or name another scale set with the annotation ${SCALE_SET}.`;
  pass.blame(rival, 'ScaleSetClaimed', message);
  throw SyncError.terminal('ScaleSetClaimed', message);
}
