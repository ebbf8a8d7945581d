// For people who ask why a pool is stuck.
import { conditionOf, type Health, type HealthFacts } from '@telltale/core';
import type { PoolPass } from '../declarations.js';
import type { AzureMachinePool } from '../kinds.js';
import type { ScaleSetAddress } from '../scale-sets.js';
import { listOf } from '../text.js';

/** Reasons of `Ready` that do not pass by themselves. */
const NEEDS_A_PERSON = new Set([
  'InvalidConfiguration',
  'NamespaceNotAllowedByIdentity',
  'ScaleSetMismatch',
  'ScaleSetClaimed',
  'AuthenticationFailed',
  'AuthorizationFailed',
  'ScaleSetNotFound',
  'ScaleSetProvisionFailed',
  'ScaleSetScaleFailed',
  'BootstrapDataUnavailable',
  'ScaleDownNotAllowed',
]);

/** Follows `Ready`, and so leaves out an old image, which nothing is going to replace. */
export function healthOf({ object }: HealthFacts<AzureMachinePool>): Health {
  const { status = 'Unknown', reason = '' } = conditionOf(object, 'Ready') ?? {};
  if (status === 'True') return 'Current';
  if (NEEDS_A_PERSON.has(reason)) return 'Failed';
  return status === 'False' || reason === 'WaitingForOwner' ? 'InProgress' : 'Unknown';
}

/** Names the scale set as a cause, by what the last read of it left in the status. */
export function blameStored({ object: pool, blame }: PoolPass, { resourceGroup, name }: ScaleSetAddress): void {
  const metadata = { name: `${resourceGroup}/${name}`, uid: '', resourceVersion: '' };
  const scaleSet = { apiVersion: 'Microsoft.Compute', kind: 'VirtualMachineScaleSet', metadata };
  const running = conditionOf(pool, 'ScaleSetRunning');
  if (running?.status === 'False' && running.reason) blame(scaleSet, running.reason, running.message ?? '');
  const failed = (pool.status?.instances ?? [])
    .filter(({ provisioningState }) => provisioningState === 'Failed')
    .map(({ instanceID = '', instanceName }) => (instanceName ? `${instanceID} (${instanceName})` : instanceID));
  if (failed.length > 0) {
    blame(scaleSet, 'InstancesFailed', `Failed at the last read, and not replaced unasked: ${listOf(failed)}`);
  }
}
