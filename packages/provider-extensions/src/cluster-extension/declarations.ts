import { Namespace, Secret, live, optional, resource, type Pass, type Read } from '@telltale/core';
import { LINKED, causeReadOf, readsForCauses } from '@telltale/core/internal';
import { ClusterCatalog } from '../api/cluster-catalog.js';
import { CustomResourceDefinition } from '../api/kinds.js';
import { pullTask } from '../bundle/bundles.js';
import { ClusterExtension } from './kind.js';

export const Account = resource('v1', 'ServiceAccount');

/** Causes are looked for with Telltale's own rights, so that an installer needs none on pods. */
const causeReads: Read[] = [LINKED.Deployment, LINKED.StatefulSet, LINKED.Job, LINKED.Claim]
  .flatMap(readsForCauses)
  .map(({ kind, verb }) => causeReadOf(kind, verb));
const CAUSE_READS = [...new Set([causeReadOf(LINKED.Deployment, 'get'), ...causeReads])];

export const declarations = {
  reads: [
    optional(ClusterCatalog),
    live(ClusterExtension),
    live(Namespace),
    live(Account),
    live(CustomResourceDefinition),
    live(Secret, 'get', 'list'),
    ...CAUSE_READS,
  ],
  writes: { patch: [ClusterExtension], delete: [Secret] },
  tasks: { pull: pullTask(4) },
  timeouts: {
    rollout: {
      default: '0s',
      setting: 'rolloutDeadline',
      annotation: 'telltale.dev/progress-deadline',
      zero: 'off',
      description:
        'How long the rollout of a ClusterExtension without progressDeadlineMinutes may take before Progressing reports it. 0s is no limit.',
    },
  },
  events: {
    Installed: 'A bundle has become healthy.',
    DataKept: 'A CRD, claim, volume or namespace that is no longer wanted holds data, and is left in place.',
    FieldsDropped: 'The bundle has fields that this API server does not know. They are left out.',
    LeftToGarbageCollector:
      'There is no identity to uninstall as, so the garbage collector removes what holds no data.',
    ResolutionFailed: 'No bundle could be chosen.',
    BundleRefused: 'The chosen bundle cannot be installed.',
    UnsafeCrdChange: 'The chosen bundle changes a CRD so that stored objects could be lost.',
    PullFailed: 'The image of a bundle could not be pulled. It is retried.',
    RequirementMissing: 'The cluster lacks an API, package, namespace or service account that is needed.',
    RightsMissing: 'The service account lacks rights.',
    NoIdentity: 'There is no service account, and installWithOwnRights is not set.',
    ChildNotOurs: "An object of the bundle exists already, and is somebody else's.",
    UnreadableRecord: 'The annotation that records what is installed cannot be read.',
  },
} as const;

export type ExtensionPass = Pass<typeof ClusterExtension, typeof declarations>;
