// The related objects that hold a VM up, for whoever asks why.
import { conditionOf, type KubeObject } from '@telltale/core';
import { describeDataVolume, hasError } from '../kinds/data-volume.js';
import type { Vmi } from '../kinds/instance.js';
import { obstacleOf } from '../kinds/launcher-pod.js';
import type { StartFailure, Vm } from '../kinds/virtual-machine.js';
import { awaitsBinding, isProvisioning, type Surroundings } from './printable-status.js';

export interface Cause {
  object: KubeObject;
  reason: string;
  message: string;
}

export function causesAround({ volumes, pods, meantToRun }: Surroundings): Cause[] {
  const causes: Cause[] = [];
  for (const volume of volumes) {
    const { dataVolume, claim } = volume;
    if (dataVolume && (hasError(dataVolume) || isProvisioning(volume, meantToRun))) {
      const reason = hasError(dataVolume) ? 'DataVolumeError' : 'Provisioning';
      causes.push({ object: dataVolume, reason, message: describeDataVolume(dataVolume) });
    } else if (claim && awaitsBinding(volume, meantToRun)) {
      const message = `PersistentVolumeClaim ${claim.metadata.name} is not bound to a volume`;
      causes.push({ object: claim, reason: 'WaitingForVolumeBinding', message });
    }
  }
  for (const pod of pods) {
    const obstacle = obstacleOf(pod);
    if (obstacle) causes.push({ object: pod, ...obstacle });
  }
  return causes;
}

/** The VMI's most telling complaint. What it says about its pod is left out if a deeper cause is known. */
export function causeInInstance(vmi: Vmi, { deeperKnown }: { deeperKnown: boolean }): Cause | undefined {
  for (const type of deeperKnown ? ['Synchronized'] : ['Synchronized', 'PodScheduled', 'Ready']) {
    const { status, reason = type, message = `${type} is False` } = conditionOf(vmi, type) ?? {};
    if (status === 'False') return { object: vmi, reason, message };
  }
  return undefined;
}

/** What holds up a VM that has no VMI, or one without a complaint. */
export function causeInVm(vm: Vm, startFailure: StartFailure | undefined): Cause | undefined {
  const restore = vm.status?.restoreInProgress;
  if (restore) return { object: vm, reason: 'RestoreInProgress', message: `The restore ${restore} has not finished` };
  if (!startFailure) return undefined;
  const count = startFailure.consecutiveFailCount ?? 1;
  const instances = count === 1 ? 'The last VMI' : `Each of the last ${count} VMIs`;
  return {
    object: vm,
    reason: 'CrashLoopBackOff',
    message: `${instances} ended before its guest ran; see the VM's events`,
  };
}
