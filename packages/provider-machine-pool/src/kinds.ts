import { labelSelectorSchema, resource, z, type ObjectOf } from '@telltale/core';
import { catalogue } from './catalogue.js';

const CAPI = 'cluster.x-k8s.io/v1beta2';
const CAPZ = 'infrastructure.cluster.x-k8s.io/v1beta1';

const text = z.string().optional();
const count = z.number().optional();
const reference = z.object({ kind: text, name: text, namespace: text }).optional();

export const AzureMachinePool = resource(CAPZ, 'AzureMachinePool', {
  shortNames: ['amp'],
  spec: z
    .object({
      providerID: text,
      providerIDList: z.array(z.string()).optional(),
      template: z.object({ osDisk: z.object({ osType: text }).optional() }).optional(),
      strategy: z.object({ rollingUpdate: z.object({ deletePolicy: text }).optional() }).optional(),
    })
    .prefault({}),
  status: z.object({
    ready: z.boolean().optional(),
    replicas: count,
    provisioningState: text,
    instances: z
      .array(
        z.object({
          providerID: text,
          instanceID: text,
          instanceName: text,
          provisioningState: text,
          latestModelApplied: z.boolean().optional(),
        }),
      )
      .optional(),
    // Loose, because a write replaces the whole list, CAPZ's entries included.
    longRunningOperationStates: z
      .array(z.looseObject({ serviceName: text, type: text, name: text, resourceGroup: text, data: text }))
      .optional(),
  }),
  owns: ['ready', 'replicas', 'provisioningState', 'instances', 'longRunningOperationStates'],
  dialect: 'capi-v1beta1',
  conditions: catalogue,
});
export type AzureMachinePool = ObjectOf<typeof AzureMachinePool>;

export const MachinePool = resource(CAPI, 'MachinePool', {
  shortNames: ['mp'],
  spec: z
    .object({
      clusterName: text,
      replicas: count,
      template: z
        .object({
          spec: z
            .object({
              bootstrap: z.object({ configRef: reference, dataSecretName: text }).optional(),
              deletion: z.object({ nodeDrainTimeoutSeconds: count }).optional(),
            })
            .optional(),
        })
        .optional(),
    })
    .prefault({}),
});
export type MachinePool = ObjectOf<typeof MachinePool>;

export const Cluster = resource(CAPI, 'Cluster', {
  shortNames: ['cl'],
  spec: z.object({ paused: z.boolean().optional(), infrastructureRef: reference }).prefault({}),
});
export type Cluster = ObjectOf<typeof Cluster>;

export const AzureCluster = resource(CAPZ, 'AzureCluster', {
  spec: z
    .object({ subscriptionID: text, resourceGroup: text, azureEnvironment: text, identityRef: reference })
    .prefault({}),
});
export type AzureCluster = ObjectOf<typeof AzureCluster>;

export const AzureClusterIdentity = resource(CAPZ, 'AzureClusterIdentity', {
  spec: z
    .object({
      type: text,
      tenantID: text,
      clientID: text,
      clientSecret: z.object({ name: text, namespace: text }).optional(),
      certPath: text,
      allowedNamespaces: z
        .object({ list: z.array(z.string()).optional(), selector: labelSelectorSchema.optional() })
        .optional(),
    })
    .prefault({}),
});
export type AzureClusterIdentity = ObjectOf<typeof AzureClusterIdentity>;
