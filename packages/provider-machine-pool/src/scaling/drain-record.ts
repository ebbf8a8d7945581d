// The instances that are being drained, and since when, in an annotation of the pool.
import { z } from '@telltale/core';
import type { AzureMachinePool } from '../kinds.js';
import { invalid } from '../locate/problems.js';
import type { ScaleSetAddress } from '../scale-sets.js';
import { parseJson, sameName } from '../text.js';
import { timestamp } from './operation.js';

export const DRAINING = 'telltale.dev/draining';

const record = z.object({ scaleSet: z.string(), instances: z.record(z.string(), timestamp) });

/** The start of each drain, by instance ID. */
export type Drains = ReadonlyMap<string, string>;

export function drainsOf(pool: AzureMachinePool, { resourceGroup, name }: ScaleSetAddress): Drains {
  const text = pool.metadata.annotations?.[DRAINING];
  if (text === undefined) return new Map();
  const { data } = record.safeParse(parseJson(text));
  if (!data) {
    throw invalid(
      `The annotation ${DRAINING} is not as Telltale wrote it. Remove it, and uncordon the Nodes that have the ` +
        'annotation telltale.dev/cordoned.',
    );
  }
  // Instance IDs repeat between scale sets, so the record of a former one must not choose victims here.
  return new Map(sameName(data.scaleSet, `${resourceGroup}/${name}`) ? Object.entries(data.instances) : []);
}

/** The value of the annotation, or null to remove it. */
export function formatDrains(drains: Drains, { resourceGroup, name }: ScaleSetAddress): string | null {
  if (drains.size === 0) return null;
  return JSON.stringify({ scaleSet: `${resourceGroup}/${name}`, instances: Object.fromEntries(drains) });
}
