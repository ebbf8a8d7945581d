// What the user asks of a pool.
import { SECOND, keyOf } from '@telltale/core';
import type { AzureMachinePool, MachinePool } from '../kinds.js';
import { invalid } from '../locate/problems.js';

export const ALLOW_SCALE_DOWN = 'telltale.dev/allow-scale-down';
const REPLICAS_MANAGED_BY = 'cluster.x-k8s.io/replicas-managed-by';

export interface Intent {
  /** Undefined if any capacity will do. */
  readonly replicas: number | undefined;
  /** An autoscaler outside Cluster API sets the capacity. */
  readonly isAutoscaled: boolean;
  readonly allowsScaleDown: boolean;
  /** Milliseconds; undefined if a drain may take for ever. */
  readonly drainTimeout: number | undefined;
}

export function intentOf(pool: AzureMachinePool, { metadata, spec }: MachinePool, allowByDefault: boolean): Intent {
  const permission = pool.metadata.annotations?.[ALLOW_SCALE_DOWN] ?? String(allowByDefault);
  if (permission !== 'true' && permission !== 'false') {
    throw invalid(`The annotation ${ALLOW_SCALE_DOWN} is ${JSON.stringify(permission)}: give "true" or "false"`);
  }
  const isAutoscaled = (metadata.annotations?.[REPLICAS_MANAGED_BY] ?? 'false') !== 'false';
  const replicas = isAutoscaled ? undefined : spec.replicas;
  if (replicas !== undefined && replicas < 0)
    throw invalid(`MachinePool ${keyOf(metadata)} has negative spec.replicas`);
  const seconds = spec.template?.spec?.deletion?.nodeDrainTimeoutSeconds ?? 0;
  return {
    replicas,
    isAutoscaled,
    allowsScaleDown: permission === 'true',
    drainTimeout: seconds > 0 ? seconds * SECOND : undefined,
  };
}
