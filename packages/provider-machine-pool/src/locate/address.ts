// Which scale set a pool stands for.
import { keyOf } from '@telltale/core';
import type { AzureCluster, AzureMachinePool } from '../kinds.js';
import type { ScaleSetAddress } from '../scale-sets.js';
import { invalid } from './problems.js';

export const SCALE_SET = 'telltale.dev/scale-set';

const LONGEST_WINDOWS_NAME = 9;
// Neither part may end in a dot, which also keeps `..` out of the request's path.
const GROUP_AND_NAME = /^(?:([\p{L}\p{N}_().-]*[\p{L}\p{N}_()-])\/)?([\w.-]*\w)$/u;

export function addressOf(pool: AzureMachinePool, { metadata, spec }: AzureCluster): ScaleSetAddress {
  const subscription = spec.subscriptionID;
  if (!subscription) throw invalid(`AzureCluster ${keyOf(metadata)} has no spec.subscriptionID`);
  const resourceGroup =
    spec.resourceGroup === undefined || spec.resourceGroup === '' ? metadata.name : spec.resourceGroup;
  const annotation = pool.metadata.annotations?.[SCALE_SET];
  if (annotation === undefined) return { subscription, resourceGroup, name: defaultNameOf(pool) };
  const [, group = resourceGroup, name] = GROUP_AND_NAME.exec(annotation) ?? [];
  if (!name) throw invalid(`The annotation ${SCALE_SET} is ${JSON.stringify(annotation)}: give NAME or GROUP/NAME`);
  return { subscription, resourceGroup: group, name };
}

/** The name that CAPZ gives a scale set. */
function defaultNameOf({ metadata: { name }, spec }: AzureMachinePool): string {
  const isWindows = spec.template?.osDisk?.osType === 'Windows';
  return isWindows && name.length > LONGEST_WINDOWS_NAME ? `win-${name.slice(-5)}` : name;
}
