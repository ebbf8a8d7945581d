import { isBeingDeleted, resource, z, type ObjectOf } from '@telltale/core';

const text = z.string().optional();

export const VirtualMachineInstance = resource('kubevirt.io/v1', 'VirtualMachineInstance', {
  shortNames: ['vmi', 'vmis'],
  statusSubresource: false,
  dialect: 'kubevirt',
  spec: z.object({ domain: z.object({ firmware: z.object({ uuid: text }).optional() }).optional() }).optional(),
  status: z.object({
    phase: text,
    phaseTransitionTimestamps: z.array(z.object({ phase: text })).optional(),
    migrationState: z.object({ startTimestamp: text, endTimestamp: text }).optional(),
    virtualMachineRevisionName: text,
  }),
});

export type Vmi = ObjectOf<typeof VirtualMachineInstance>;

/** Every VM has a revision in the cache and few are ever looked into, so the template is kept as JSON text. */
const packed = z.unknown().transform((template): string => JSON.stringify(template));

/** The VM's spec as it was when its VMI was started. */
export const ControllerRevision = resource('apps/v1', 'ControllerRevision', {
  fields: {
    // Other controllers keep revisions too, and their data can have any shape.
    data: z
      .object({ spec: z.object({ template: packed }) })
      .optional()
      .catch(undefined),
  },
});

/** On every VM, and on each VMI that is created for one. */
export const FINALIZER = 'kubevirt.io/virtualMachineControllerFinalize';
/** On a VMI: the newest generation of its VM whose template it runs. */
export const VM_GENERATION = 'kubevirt.io/vm-generation';
/** The UID of a DataVolume's VM, or of a launcher pod's VMI. */
export const CREATED_BY = 'kubevirt.io/created-by';

export function isFinal({ status }: Vmi): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

/** It runs or is on its way there. */
export function isAlive(vmi: Vmi): boolean {
  return !isFinal(vmi) && !isBeingDeleted(vmi);
}

export function hasRun({ status }: Vmi): boolean {
  return (
    status?.phase === 'Running' || (status?.phaseTransitionTimestamps ?? []).some(({ phase }) => phase === 'Running')
  );
}
