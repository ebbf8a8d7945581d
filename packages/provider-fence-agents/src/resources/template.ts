import { resource, z, type ObjectOf } from '@telltale/core';
import { refusalReasons } from '../refusal.js';
import { API_VERSION } from '../upstream.js';
import { fencingSpec } from './spec.js';

const messageByNode = z.record(z.string(), z.string()).optional();

export const FenceAgentsRemediationTemplate = resource(API_VERSION, 'FenceAgentsRemediationTemplate', {
  shortNames: ['fartemplate'],
  spec: z
    .object({
      statusValidationSample: z.union([z.int(), z.string()]).optional(),
      template: z.object({ spec: fencingSpec.prefault({}) }).prefault({}),
    })
    .prefault({}),
  status: z.object({ validationFailed: messageByNode, validationPassed: messageByNode }),
  owns: ['validationFailed', 'validationPassed'],
  conditions: {
    Valid: {
      description: 'Whether a remediation made from this template would be accepted, for each node that it names.',
      True: { Valid: 'The agent, the parameters and the Secrets are acceptable.' },
      False: refusalReasons,
    },
    FenceAgentStatusValidationSucceeded: {
      description: 'Whether the devices of the nodes in `spec.statusValidationSample` report that the power is on.',
      // It records that a round was run, which must not be repeated.
      unreported: 'keep',
      True: { ValidationSucceeded: 'Every sampled node is reported to be on.' },
      False: {
        ValidationFailed: 'A sampled node failed; see `status.validationFailed`. Change the spec to ask again.',
      },
      Unknown: { ValidationInProgress: 'The sampled nodes are being asked, one at a time.' },
    },
  },
});

export type Template = ObjectOf<typeof FenceAgentsRemediationTemplate>;
