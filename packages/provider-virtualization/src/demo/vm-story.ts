import { conditionOf, isTrue, type RawObject, type Stage, type Story } from '@telltale/core';
import { VirtualMachineInstance } from '../kinds/instance.js';
import { VirtualMachine } from '../kinds/virtual-machine.js';
import { condition, createUnschedulablePod, guest, refTo } from './stand-ins.js';

const NO_NODE = '0/3 nodes are available: 3 Insufficient memory.';

function printableStatusOf(vm: RawObject): string | undefined {
  return VirtualMachine.parse(vm).status?.printableStatus;
}

export const vmThatFindsANode: Story = {
  title: 'A VM that cannot be scheduled, and then runs',

  async play(stage: Stage): Promise<void> {
    const { cluster } = stage;
    const vm = refTo(VirtualMachine, 'warehouse', stage);
    const shows = async (expected: string, also: (current: RawObject) => boolean): Promise<void> => {
      await stage.until(`the VM to be ${expected}`, async () => {
        const current = await cluster.get(vm);
        return current && printableStatusOf(current) === expected && also(current);
      });
      await stage.pause();
    };

    stage.say('A user asks for a VM with 256Gi of memory. Telltale creates its instance.');
    await cluster.create({ ...vm, spec: { runStrategy: 'Always', template: { spec: guest('256Gi') } } });
    stage.follow(vm, printableStatusOf);
    const vmi = await stage.until('a VMI', () => cluster.get(refTo(VirtualMachineInstance, 'warehouse', stage)));
    await shows('Starting', (current) => conditionOf(current, 'Ready') !== undefined);

    stage.say("No node is large enough. The scheduler's own words appear on the VM.");
    const pod = await createUnschedulablePod(stage, vmi, { name: 'virt-launcher-warehouse', verdict: NO_NODE });
    const stuck = [
      condition('Ready', 'False', 'GuestNotRunning', 'The guest has not started'),
      condition('PodScheduled', 'False', 'Unschedulable', NO_NODE),
    ];
    await cluster.patch(vmi, { status: { phase: 'Scheduling', conditions: stuck } });
    await shows('ErrorUnschedulable', (current) => conditionOf(current, 'PodScheduled')?.message === NO_NODE);

    stage.say('A larger node joins and the guest boots. The complaint goes, and the new conditions arrive.');
    await cluster.patchStatus(pod, { phase: 'Running', conditions: [condition('PodScheduled', 'True')] });
    const running = [condition('Ready', 'True'), condition('AgentConnected', 'True')];
    await cluster.patch(vmi, { status: { phase: 'Running', conditions: running } });
    await shows('Running', (current) => isTrue(current, 'Ready') && !conditionOf(current, 'PodScheduled'));
  },
};
