import { resource, z, type ObjectOf } from '@telltale/core';
import { refusalReasons } from '../refusal.js';
import { API_VERSION } from '../upstream.js';
import { fencingSpec } from './spec.js';

const notYet = { NotYetReported: 'An error kept the remediation from starting. It is tried again.' } as const;
const started = { RemediationStarted: 'Waiting for a slot, running the agent, between runs, or releasing.' } as const;
const finished = { RemediationFinishedSuccessfully: 'The node was fenced and its workloads released.' } as const;
const recovered = { NodeRecovered: 'The node is back with another boot ID, so nothing was released.' } as const;

export const failureReasons = {
  FenceAgentFailed: 'No run is left. The message has the last exit code and output.',
  FenceAgentTimedOut: 'No run is left, and the last one timed out.',
} as const;
export const outcomeUnknown = {
  FenceAgentOutcomeUnknown: 'A second run was interrupted, so nobody knows whether the node was fenced.',
} as const;

const stopped = {
  ...failureReasons,
  RemediationInterruptedByNHC: 'Node Health Check timed the remediation out.',
  RemediationFinishedNodeNotFound: 'The node does not exist, or is a newer machine of the same name.',
  ...refusalReasons,
} as const;

// All are kept when a pass fails: they record what was done to a machine.
export const FenceAgentsRemediation = resource(API_VERSION, 'FenceAgentsRemediation', {
  shortNames: ['far'],
  spec: fencingSpec.prefault({}),
  status: z.object({ lastUpdateTime: z.string().optional() }),
  conditionsChangedAt: 'lastUpdateTime',
  conditions: {
    Processing: {
      description: 'Whether the remediation is under way.',
      polarity: 'neutral',
      unreported: 'keep',
      True: started,
      False: { ...finished, ...recovered, ...outcomeUnknown, ...stopped },
      Unknown: notYet,
    },
    FenceAgentActionSucceeded: {
      description: 'Whether a run of the agent is known to have succeeded. `True` is never taken back.',
      unreported: 'keep',
      True: { FenceAgentSucceeded: 'The fence agent reported success.' },
      False: stopped,
      Unknown: { ...started, ...recovered, ...outcomeUnknown, ...notYet },
    },
    Succeeded: {
      description: 'The verdict, which Node Health Check reads: `False` makes it escalate.',
      unreported: 'keep',
      True: { ...finished, ...recovered },
      False: { ...outcomeUnknown, ...stopped },
      Unknown: { ...started, ...notYet },
    },
  },
});

export type Remediation = ObjectOf<typeof FenceAgentsRemediation>;
