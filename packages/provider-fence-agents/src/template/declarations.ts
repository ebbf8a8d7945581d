import { task, type Pass } from '@telltale/core';
import type { Outcome } from '../agent/run.js';
import { secretsByName } from '../check.js';
import { FenceAgentsRemediationTemplate } from '../resources/template.js';

export const declarations = {
  reads: [secretsByName],
  writes: { patch: [FenceAgentsRemediationTemplate] },
  tasks: {
    // An effect, although it switches nothing: bad logins lock accounts. The limit counts templates.
    status: task<{ generation: number | undefined; outcome: Outcome }>({
      access: 'effect',
      limit: 4,
      mustNotRepeat: true,
    }),
  },
  events: {
    StatusValidationSampleExceedsNodes: '`statusValidationSample` asks for more nodes than the template names.',
    AgentUnavailable: 'The system lacks the resources to start the agent. It is tried again.',
  },
} as const;

export type TemplatePass = Pass<typeof FenceAgentsRemediationTemplate, typeof declarations>;
