import { MINUTE } from '@telltale/core';

export type TimeoutName = 'unschedulable' | 'pending';

interface TimeoutAnnotations {
  /** On a migration, in whole seconds. virt-controller obeys it too. */
  readonly onMigration: string;
  /** On a MigrationPolicy or a Namespace, as a duration. */
  readonly inherited: string;
  /** When virt-controller deletes the pod unless `onMigration` says otherwise. */
  readonly upstreamLimit: number;
}

export const TIMEOUTS: Readonly<Record<TimeoutName, TimeoutAnnotations>> = {
  unschedulable: {
    onMigration: 'kubevirt.io/migrationUnschedulablePodTimeoutSeconds',
    inherited: 'telltale.dev/migration-unschedulable-timeout',
    upstreamLimit: 5 * MINUTE,
  },
  pending: {
    onMigration: 'kubevirt.io/migrationPendingPodTimeoutSeconds',
    inherited: 'telltale.dev/migration-pending-timeout',
    upstreamLimit: 15 * MINUTE,
  },
};

/** On a migration: a JSON object of the annotations that Telltale wrote there, with their values. */
export const MANAGED_TIMEOUTS = 'telltale.dev/managed-timeouts';
