import type { Stage, Story } from '@telltale/core';
import { VirtualMachineInstance } from '../kinds/instance.js';
import { MIGRATION_UID } from '../kinds/launcher-pod.js';
import { VirtualMachineInstanceMigration } from '../kinds/migration.js';
import { TIMEOUTS } from '../migration-timeout/annotations.js';
import { condition, createUnschedulablePod, guest, refTo } from './stand-ins.js';

const TIMEOUT = '6s';
const NO_NODE = "0/2 nodes are available: 1 Insufficient memory, 1 node(s) didn't match pod anti-affinity rules.";

export const migrationThatTimesOut: Story = {
  title: 'A migration that times out',

  async play(stage: Stage): Promise<void> {
    const { cluster, namespace } = stage;

    stage.say(`An annotation on this namespace gives a migration ${TIMEOUT} to find a node, instead of 5m.`);
    await cluster.patch(
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
      { metadata: { annotations: { [TIMEOUTS.unschedulable.inherited]: TIMEOUT } } },
    );
    const vmi = await cluster.create({
      ...refTo(VirtualMachineInstance, 'database', stage),
      spec: guest('8Gi'),
      status: { phase: 'Running', conditions: [condition('Ready', 'True')] },
    });
    const migration = await cluster.create({
      ...refTo(VirtualMachineInstanceMigration, 'move-database', stage),
      spec: { vmiName: vmi.metadata.name },
    });
    stage.follow(migration, (current) => VirtualMachineInstanceMigration.parse(current).status?.phase);
    await cluster.patchStatus(migration, { phase: 'Scheduling' });
    await stage.pause();

    stage.say("The only other node is too small for the target pod. The deadline counts from the pod's creation.");
    const pod = await createUnschedulablePod(stage, vmi, {
      name: 'virt-launcher-database-target',
      labels: { [MIGRATION_UID]: migration.metadata.uid },
      verdict: NO_NODE,
    });
    await stage.until('the target pod to be deleted', async () => (await cluster.get(pod)) === undefined);

    stage.say('Telltale has deleted the pod. KubeVirt then fails the migration, and the guest stays where it is.');
    await cluster.patchStatus(migration, { phase: 'Failed' });
    await stage.pause();
  },
};
