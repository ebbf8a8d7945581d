import { resource, z, type ObjectOf } from '@telltale/core';

const text = z.string().optional();
const flag = z.boolean().optional();
// Loose, so that anything added to a step counts as drift.
const steps = z.array(z.looseObject({})).optional();
const stepResult = z.object({ error: text, exitCode: z.number().optional() }).optional();

export const App = resource('kappctrl.k14s.io/v1alpha1', 'App', {
  spec: z
    .object({ serviceAccountName: text, fetch: steps, template: steps, deploy: steps, paused: flag, canceled: flag })
    .prefault({}),
  status: z.object({
    observedGeneration: z.number().optional(),
    usefulErrorMessage: text,
    fetch: stepResult,
    template: stepResult,
    deploy: stepResult,
  }),
});
export type App = ObjectOf<typeof App>;

export const ClusterCatalog = resource('olm.operatorframework.io/v1', 'ClusterCatalog', {
  scope: 'Cluster',
  spec: z.object({ priority: z.number().optional(), availabilityMode: text }).prefault({}),
  status: z.object({
    urls: z.object({ base: text }).optional(),
    resolvedSource: z.object({ image: z.object({ ref: text }).optional() }).optional(),
  }),
});
export type ClusterCatalog = ObjectOf<typeof ClusterCatalog>;

export const CustomResourceDefinition = resource('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
  scope: 'Cluster',
  shortNames: ['crd', 'crds'],
  spec: z.looseObject({}),
  status: z.object({ storedVersions: z.array(z.string()).optional() }),
});
