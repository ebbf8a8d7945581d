// The conditions of an AzureMachinePool.

/** Why a scale set was not read in full. All four conditions about it share the reason. */
const unread = {
  WaitingForOwner: 'The pool has no owner reference to a MachinePool, or that MachinePool or its Cluster is missing.',
  InvalidConfiguration: 'Something that leads to the scale set is missing, unsupported or malformed.',
  NamespaceNotAllowedByIdentity: "The identity's `allowedNamespaces` leaves out the pool's namespace.",
  ScaleSetMismatch: '`spec.providerID` names another scale set than the pool now leads to.',
  ScaleSetClaimed: 'Another pool already publishes this scale set.',
  AuthenticationFailed: 'Microsoft Entra refused the credential, or Azure refused its token.',
  AuthorizationFailed: 'The identity lacks a permission in Azure.',
  AzureThrottled: 'Azure is throttling the subscription, which is left alone for as long as Azure asked.',
  AzureUnavailable: 'Azure answered with an error, or not at all.',
} as const;

export type UnreadReason = keyof typeof unread;

const unreadOrMissing = { ...unread, ScaleSetNotFound: 'The scale set does not exist.' } as const;

const notRunning = {
  ScaleSetProvisionFailed: {
    meaning: 'The scale set is Failed, which one failed instance is enough for. It still scales.',
    severity: 'Warning',
  },
  Canceled: { meaning: 'The last operation on the scale set was canceled. It still scales.', severity: 'Warning' },
  ScaleSetCreating: { meaning: 'Azure is creating the scale set.', severity: 'Info' },
  ScaleSetDeleting: { meaning: 'Azure is deleting the scale set.', severity: 'Info' },
  Deleted: { meaning: 'Azure has deleted the scale set.', severity: 'Info' },
  ScaleSetNotFound: { meaning: 'The scale set does not exist, and Telltale does not create it.', severity: 'Error' },
} as const;

const notAtSize = {
  ScaleSetScaleFailed: { meaning: 'The last write for this count was refused or failed.', severity: 'Error' },
  BootstrapDataUnavailable: { meaning: 'A scale-up needs bootstrap data that it cannot send.', severity: 'Warning' },
  ScaleSetScalingUp: { meaning: 'There are fewer instances than desired.', severity: 'Info' },
  ScaleDownNotAllowed: { meaning: 'There are too many instances, and scale-down is off.', severity: 'Warning' },
  ScaleDownBlocked: {
    meaning: 'A pod, the way to the workload cluster or instance protection holds up the scale-down.',
    severity: 'Warning',
  },
  ScaleSetScalingDown: { meaning: 'There are more instances than desired.', severity: 'Info' },
} as const;

export const catalogue = {
  Ready: {
    description:
      'The first of ScaleSetRunning and ScaleSetDesiredReplicas that is not True. Unlike `status.ready`, it gates nothing.',
    open: true,
    True: 'The scale set is running with the desired number of instances.',
    False: { ...notRunning, ...notAtSize },
    Unknown: unread,
  },
  ScaleSetRunning: {
    description: "The scale set's provisioning state. A state that is not listed here is its own reason.",
    open: true,
    True: 'The scale set is Succeeded or Updating.',
    False: notRunning,
    Unknown: unread,
  },
  ScaleSetDesiredReplicas: {
    description: "Whether the number of instances is the MachinePool's `spec.replicas`.",
    True: 'The scale set has the desired number of instances.',
    False: notAtSize,
    Unknown: unreadOrMissing,
  },
  ScaleSetModelUpdated: {
    description: "Whether every instance runs the scale set's image. Telltale does not replace those that do not.",
    True: "Every instance runs the scale set's image.",
    False: { ScaleSetModelOutOfDate: { meaning: 'Some instances run another image.', severity: 'Info' } },
    Unknown: unreadOrMissing,
  },
  Paused: {
    description: 'Present only while the pool or its Cluster is paused.',
    polarity: 'neutral',
    unreported: 'absent',
    True: { Paused: 'Nothing is read, scaled or cleaned up.' },
  },
} as const;

/** The types that say what was read of the scale set. */
export const OBSERVED_TYPES = ['Ready', 'ScaleSetRunning', 'ScaleSetDesiredReplicas', 'ScaleSetModelUpdated'] as const;
