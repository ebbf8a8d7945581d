import { duration, settings, z } from '@telltale/core';

export class Settings extends settings({
  agentsDirectory: z
    .string()
    .min(1)
    .default('/usr/sbin')
    .describe('The only place that agents come from; `PATH` is not searched. Symbolic links in it are followed.'),
  secretNamespaces: z
    .array(z.string().regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/, 'is not the name of a namespace'))
    .optional()
    .describe('Where `telltale manifests` grants the Role that reads Secrets; by default the install namespace.'),
  maxConcurrentFencings: z
    .int()
    .min(1)
    .default(5)
    .describe('Fencing runs at a time. The oldest remediation goes first; one that waits for a retry holds no slot.'),
  recheckInterval: duration('30s', { positive: true }).describe(
    'How often a refusal is looked at again, because Secrets and agents cannot be watched.',
  ),
  allowCommandParameters: z
    .boolean()
    .default(false)
    .describe(
      'Permits parameters that name a program to run: `*_script`, `*_path` (`api_path` is always allowed), `exec`, `ssh_options`, `runonfail` and `runonwarn`.',
    ),
}) {}
