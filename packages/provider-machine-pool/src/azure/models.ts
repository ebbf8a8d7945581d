// From the SDK's models to the controller's.
import type { ImageReference, VirtualMachineScaleSet, VirtualMachineScaleSetInstanceView } from '@azure/arm-compute';
import type { VirtualMachineScaleSetVM } from '@azure/arm-compute';
import { jsonEqual, z } from '@telltale/core';
import { ScaleSetError, type Instance, type OperationState, type ScaleSet } from '../scale-sets.js';
import { describeError, errorBody } from './answers.js';

/** What a Uniform instance and a Flexible scale set's VM have in common. */
export type Machine = Pick<
  VirtualMachineScaleSetVM,
  | 'id'
  | 'name'
  | 'instanceId'
  | 'provisioningState'
  | 'timeCreated'
  | 'osProfile'
  | 'storageProfile'
  | 'protectionPolicy'
>;

const operationBody = z.object({ status: z.string(), error: errorBody });

export function incomplete(): ScaleSetError {
  return new ScaleSetError('AzureUnavailable', 'Azure sent a reply that cannot be used. Telltale tries again.');
}

/** As cloud-provider-azure writes it in a Node, which Cluster API matches by exact string. */
export function providerIdOf(id: string | undefined): string {
  if (!id) throw incomplete();
  return `azure://${id.replace(/(?<=\/resourceGroups\/)[^/]+/i, (group) => group.toLowerCase())}`;
}

function capitalised(state: string | undefined): string | undefined {
  return state ? state.charAt(0).toUpperCase() + state.slice(1) : undefined;
}

function imageOf({ exactVersion, ...reference }: ImageReference = {}): Record<string, string> {
  const given = Object.entries(reference).filter(([, value]) => Boolean(value));
  return Object.fromEntries(given.map(([field, value]) => [field, value.toLowerCase()]));
}

export function scaleSetOf(model: VirtualMachineScaleSet, machines: readonly Machine[]): ScaleSet {
  const image = imageOf(model.virtualMachineProfile?.storageProfile?.imageReference);
  // A listing that shifts between its pages can show an instance twice.
  const instances = new Map(machines.map((machine) => [machine.id?.toLowerCase(), instanceOf(machine, image)]));
  const state = capitalised(model.provisioningState);
  if (state === undefined) throw incomplete();
  return {
    providerId: providerIdOf(model.id),
    state,
    // A Flexible scale set without a VM profile has no SKU.
    capacity: model.sku?.capacity ?? instances.size,
    etag: model.etag,
    upgradeMode: model.upgradePolicy?.mode,
    instances: [...instances.values()],
  };
}

function instanceOf(machine: Machine, image: Record<string, string>): Instance {
  const id = machine.instanceId ?? machine.name;
  if (!id) throw incomplete();
  const { protectFromScaleIn, protectFromScaleSetActions } = machine.protectionPolicy ?? {};
  return {
    id,
    providerId: providerIdOf(machine.id),
    computerName: machine.osProfile?.computerName,
    state: capitalised(machine.provisioningState),
    createdAt: machine.timeCreated?.getTime(),
    // Azure's own flag turns false with every new join token.
    hasLatestImage: jsonEqual(imageOf(machine.storageProfile?.imageReference), image),
    isProtected: protectFromScaleIn === true || protectFromScaleSetActions === true,
  };
}

export function failureOf({ statuses }: VirtualMachineScaleSetInstanceView): string | undefined {
  const status = statuses?.find(({ level, code = '' }) => level === 'Error' || /\/failed\b/i.test(code));
  return status && describeError(status.code ?? 'Failed', status.message);
}

export function operationStateOf(body: unknown): OperationState {
  const { data } = operationBody.safeParse(body);
  if (!data) throw incomplete();
  if (/^Succeeded$/i.test(data.status)) return { status: 'succeeded' };
  if (!/^(Failed|Cancell?ed)$/i.test(data.status)) return { status: 'running' };
  const { code = data.status, message = 'The operation ended without saying why.' } = data.error ?? {};
  return { status: 'failed', error: describeError(code, message) };
}
