import { duration, settings, z } from '@telltale/core';

const httpsUrl = z.url({ protocol: /^https$/, error: 'expected an https:// URL' });

export class Settings extends settings({
  pollInterval: duration('1m', { positive: true }).describe(
    'The time between reads of a scale set, also after an error. Up to 10% is added as jitter.',
  ),
  activePollInterval: duration('10s', { positive: true }).describe(
    'The same during an operation or a drain, and while the scale set is Creating, Updating or Deleting.',
  ),
  allowScaleDown: z
    .boolean()
    .default(false)
    .describe('Whether pools without the annotation `telltale.dev/allow-scale-down` may lose instances.'),
  resourceManagerEndpoint: httpsUrl
    .optional()
    .describe("Replaces the Resource Manager URL of every cloud. The token's scope stays the cloud's."),
  authorityHost: httpsUrl.optional().describe('Replaces the Microsoft Entra URL of every cloud.'),
  ignoreUpstreamLease: z
    .boolean()
    .default(false)
    .describe('Manage although CAPZ renews its Lease: for a CAPZ whose `--watch-filter` keeps it off these pools.'),
}) {}
