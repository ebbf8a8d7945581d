import type { JsonObject } from '@telltale/core';
import type { App } from '../api/kinds.js';
import type { Target } from './record.js';

/** The fields of an App that are ours. All others are the user's. */
export type OurSpec = Required<Pick<App['spec'], 'serviceAccountName' | 'fetch' | 'template' | 'deploy'>>;

export function specFor(target: Target, serviceAccountName: string): OurSpec {
  return { serviceAccountName, fetch: fetchOf(target), template: [{ ytt: {} }], deploy: [{ kapp: {} }] };
}

export function fetchOf({ image, secrets }: Target): JsonObject[] {
  if (!secrets) return [{ image: { url: image } }];
  return [{ inline: { pathsFrom: secrets.map((name) => ({ secretRef: { name } })) } }];
}
