// The objects that are made from a VM. They are copied from the raw VM, so that fields unknown here are kept.
import { controlledBy, type JsonObject, type Labels, type NewObject, type RawObject } from '@telltale/core';
import { v5 as nameBasedUuid } from 'uuid';
import { CREATED_BY, FINALIZER, VM_GENERATION } from '../kinds/instance.js';

export interface InstanceSpec extends JsonObject {
  priorityClassName?: string;
  domain?: JsonObject & {
    firmware?: JsonObject & { uuid?: string };
    devices?: JsonObject & { autoattachInputDevice?: boolean; inputs?: unknown[] };
  };
}

export interface Template<Spec> {
  metadata?: { name?: string; labels?: Labels; annotations?: Labels; finalizers?: string[] };
  spec?: Spec;
}

interface VmSpec extends JsonObject {
  template?: Template<InstanceSpec>;
  dataVolumeTemplates?: Template<JsonObject & { priorityClassName?: string }>[];
}

/** KubeVirt's, so that a guest sees the same machine whichever controller starts it. */
const FIRMWARE_NAMESPACE = '6a1a24a1-4061-4607-8bf4-a3963d0c5895';

export function specOf(vm: RawObject): VmSpec {
  return vm.spec as VmSpec;
}

export function generationOf(vm: RawObject): number {
  return vm.metadata.generation ?? 1;
}

export function revisionPrefix(vm: RawObject): string {
  return `revision-start-vm-${vm.metadata.uid}-`;
}

export function revisionName(vm: RawObject): string {
  return `${revisionPrefix(vm)}${generationOf(vm)}`;
}

export function newRevision(vm: RawObject): NewObject {
  return {
    metadata: { name: revisionName(vm), ownerReferences: [controlledBy(vm)] },
    revision: generationOf(vm),
    data: { spec: vm.spec },
  };
}

/** virt-api's webhook fills in every other default. */
export function newInstance(vm: RawObject, { paused }: { paused: boolean }): NewObject {
  const { metadata, spec: original } = specOf(vm).template ?? {};
  const spec: InstanceSpec = structuredClone(original ?? {});
  const domain = (spec.domain ??= {});
  if (!domain.firmware?.uuid) {
    domain.firmware = { ...domain.firmware, uuid: nameBasedUuid(vm.metadata.name, FIRMWARE_NAMESPACE) };
  }
  if (domain.devices?.autoattachInputDevice && !domain.devices.inputs?.length) {
    domain.devices.inputs = [{ name: 'default-0', type: '' }];
  }
  if (paused) spec.startStrategy = 'Paused';
  return {
    metadata: {
      name: vm.metadata.name,
      labels: metadata?.labels,
      annotations: { ...metadata?.annotations, [VM_GENERATION]: String(generationOf(vm)) },
      ownerReferences: [controlledBy(vm)],
      finalizers: [FINALIZER],
    },
    spec,
    status: { virtualMachineRevisionName: revisionName(vm) },
  };
}

/** From the entry `index` of `spec.dataVolumeTemplates`, and in the VM's namespace whatever that entry says. */
export function newDataVolume(vm: RawObject, index: number): NewObject {
  const { template, dataVolumeTemplates } = specOf(vm);
  const { metadata, spec } = dataVolumeTemplates?.[index] ?? {};
  const inherited = spec?.priorityClassName ? undefined : template?.spec?.priorityClassName;
  return {
    metadata: {
      name: metadata?.name ?? '',
      labels: { ...metadata?.labels, [CREATED_BY]: vm.metadata.uid },
      annotations: { ...metadata?.annotations, 'cdi.kubevirt.io/allowClaimAdoption': 'true' },
      finalizers: metadata?.finalizers,
      ownerReferences: [controlledBy(vm)],
    },
    spec: inherited ? { ...spec, priorityClassName: inherited } : spec,
  };
}
