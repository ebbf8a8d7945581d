import { resource, z, type ObjectOf } from '@telltale/core';

const labels = z.record(z.string(), z.string()).optional();

/** It declares no conditions and owns no field, so its status is never written. */
export const VirtualMachineInstanceMigration = resource('kubevirt.io/v1', 'VirtualMachineInstanceMigration', {
  shortNames: ['vmim', 'vmims'],
  dialect: 'kubevirt',
  spec: z.object({ vmiName: z.string().optional() }),
  status: z.object({ phase: z.string().optional() }),
});

export const MigrationPolicy = resource('migrations.kubevirt.io/v1alpha1', 'MigrationPolicy', {
  scope: 'Cluster',
  spec: z.object({
    selectors: z.object({ virtualMachineInstanceSelector: labels, namespaceSelector: labels }).optional(),
  }),
});

export type Migration = ObjectOf<typeof VirtualMachineInstanceMigration>;
export type Policy = ObjectOf<typeof MigrationPolicy>;
