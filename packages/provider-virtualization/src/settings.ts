import { duration, settings, z } from '@telltale/core';

/** `unschedulableTimeout` and `pendingTimeout` follow from the timeouts that `migration-timeout` declares. */
export class Settings extends settings({
  upstreamVmControllerDisabled: z
    .boolean()
    .default(false)
    .describe('virt-controller runs with `--vm-controller-threads=0`, so `virtual-machine` need not yield to it.'),
  startBackoffBase: duration('10s').describe(
    'After n failed starts in a row, a VM waits this long times n², plus up to 50% jitter.',
  ),
  startBackoffMax: duration('5m').describe('The longest wait after a failed start.'),
}) {}
