import { mirror, resource, z, type ObjectOf } from '@telltale/core';

const text = z.string().optional();
const integer = z.int().optional();
/** A field of which only the presence matters. */
const present = z.object({}).optional();
const cloneSource = z.object({ namespace: text }).optional();

const volume = z.object({
  dataVolume: z.object({ name: text }).optional(),
  persistentVolumeClaim: z.object({ claimName: text }).optional(),
});

const devices = z.object({ interfaces: z.array(z.object({ state: text })).optional() });

const dataVolumeTemplate = z.object({
  metadata: z.object({ name: text }).optional(),
  spec: z
    .object({ sourceRef: present, source: z.object({ pvc: cloneSource, snapshot: cloneSource }).optional() })
    .optional(),
});

// Loose, because a patch replaces the whole list.
const stateChangeRequest = z.looseObject({
  action: z.string(),
  uid: text,
  data: z.record(z.string(), z.string()).optional(),
});

const startFailure = z.object({ consecutiveFailCount: integer, lastFailedVMIUID: text, retryAfterTimestamp: text });

export const NO_INSTANCE = 'VMI does not exist';

/** Only the fields that decide something. What is copied to other objects comes from the raw VM. */
export const VirtualMachine = resource('kubevirt.io/v1', 'VirtualMachine', {
  shortNames: ['vm', 'vms'],
  stateField: 'printableStatus',
  spec: z.object({
    running: z.boolean().optional(),
    runStrategy: text,
    template: z
      .object({
        spec: z
          .object({ domain: z.object({ devices: devices.optional() }).optional(), volumes: z.array(volume).optional() })
          .optional(),
      })
      .optional(),
    dataVolumeTemplates: z.array(dataVolumeTemplate).optional(),
    instancetype: present,
    preference: present,
    updateVolumesStrategy: text,
  }),
  status: z.object({
    created: z.boolean().optional(),
    ready: z.boolean().optional(),
    printableStatus: text,
    desiredGeneration: integer,
    observedGeneration: integer,
    runStrategy: text,
    startFailure: startFailure.optional(),
    stateChangeRequests: z.array(stateChangeRequest).optional(),

    restoreInProgress: text,
    volumeUpdateState: z.object({ volumeMigrationState: present }).optional(),
    volumeRequests: z.array(z.object({})).optional(),
    memoryDumpRequest: present,
    changedBlockTracking: z.object({ state: text }).optional(),
  }),
  owns: [
    'created',
    'ready',
    'printableStatus',
    'desiredGeneration',
    'observedGeneration',
    'runStrategy',
    'startFailure',
    'stateChangeRequests',
  ],

  dialect: 'kubevirt',
  conditions: {
    Ready: {
      description: 'The guest is up. Copied from the VMI whenever that has the condition.',
      ...mirror('Ready', {
        missing: { status: 'False', reason: 'VMIConditionMissing', message: 'VMI is missing the Ready condition' },
      }),
      False: {
        VMINotExists: 'There is no VMI. If a start waits for a DataVolume, the message names it.',
        VMIConditionMissing: 'The VMI has not reported Ready yet.',
      },
    },
    Failure: {
      description: 'An operation on behalf of the VM failed. The errors of the VMI itself arrive as Synchronized.',
      polarity: 'negative',
      unreported: 'absent',
      True: {
        FailedCreate:
          'The VMI, its revision or a DataVolume could not be created, a DataVolume is over quota, or the run strategy is invalid.',
        FailedDelete: 'The VMI could not be deleted.',
        UnsupportedFeature: 'The VM uses a feature without which it is not safe to start. The message names the field.',
      },
    },
    RestartRequired: {
      description: 'The VMI does not run what the template now says.',
      polarity: 'neutral',
      unreported: 'absent',
      True: 'The spec of the template has changed since the VMI was started.',
    },
  },
  mirrorAll: {
    description: 'Every other condition of the VMI, for as long as the VMI has it.',
    except: ['ManualRecoveryRequired'],
    polarity: { Synchronized: 'positive', PodScheduled: 'positive' },
  },
});

export type Vm = ObjectOf<typeof VirtualMachine>;
export type StateChangeRequest = z.output<typeof stateChangeRequest>;
export type StartFailure = z.output<typeof startFailure>;
