import type { Instance, ScaleSet } from '../src/scale-sets.js';

export function instanceOf(id: number, fields: Partial<Instance> = {}): Instance {
  const providerId = `azure:///vm/${id}`;
  return {
    id: String(id),
    providerId,
    state: 'Succeeded',
    createdAt: id,
    hasLatestImage: true,
    isProtected: false,
    ...fields,
  };
}

export function scaleSetOf(size: number, fields: Partial<ScaleSet> = {}): ScaleSet {
  const instances = Array.from({ length: size }, (_, id) => instanceOf(id));
  return { providerId: 'azure:///set', state: 'Succeeded', capacity: size, instances, ...fields };
}
