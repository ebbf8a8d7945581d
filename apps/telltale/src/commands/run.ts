import { once } from 'node:events';
import { SECOND, messageOf } from '@telltale/core';
import {
  Runtime,
  createLogger,
  loadClusterAccess,
  metricsRoutes,
  probeRoutes,
  serve,
  type Endpoint,
} from '@telltale/runtime/internal';
import { compose, misnamingsOf } from '@telltale/core/internal';
import type { Command } from 'commander';
import { tuneEngineForRunning } from '../engine-tuning.js';
import { addRunOptions, webhookOptionsOf, type RunOptions } from './shared-options.js';
import { pickProviders } from '../loading/pick-providers.js';
import { shutdownRequested } from '../terminal/signals.js';
import { wantsColour } from '../terminal/colour.js';

/** A provider's code that ignores its signal, or leaves a timer behind, must not keep the process alive. */
const EXIT_WITHIN = 3 * SECOND;

export function define(command: Command): void {
  addRunOptions(command)
    .description('Run providers on a cluster')
    .action(async (options: RunOptions) => {
      process.exitCode = await run(options);
    });
}

async function run(options: RunOptions): Promise<number> {
  const webhooks = webhookOptionsOf(options);
  tuneEngineForRunning('loaded');
  const configurations = await pickProviders(options);
  const access = loadClusterAccess(options);
  const format = options.logFormat ?? (process.stderr.isTTY ? 'pretty' : 'json');
  const log = createLogger({ level: options.logLevel, format, colour: wantsColour(process.stderr) });
  for (const { provider } of configurations)
    for (const misnaming of misnamingsOf(provider)) log.warn(misnaming, { provider: provider.name });
  const deposed = new AbortController();
  const election = {
    namespace: options.leaderElectionNamespace ?? access.namespace ?? 'default',
    shard: options.shard,
    onLost(): void {
      deposed.abort();
      setTimeout(() => process.exit(1), EXIT_WITHIN).unref();
    },
  };
  const runtime = new Runtime({
    access,
    providers: compose(configurations),
    log,
    namespaces: options.namespace,
    selector: options.watchLabelSelector,
    election: options.leaderElect ? election : undefined,
    webhooks,
  });
  // A promise that one provider forgot to await must not end the others.
  process.on('unhandledRejection', (reason) => {
    log.error(`Unhandled rejection: ${messageOf(reason)}`, {
      stack: reason instanceof Error ? reason.stack : undefined,
    });
  });
  const shutdown = shutdownRequested(() => void runtime.halt());

  const endpoints: Endpoint[] = [];
  try {
    if (options.healthProbeBindAddress) {
      const routes = probeRoutes(
        () => runtime.unready(),
        () => runtime.webhooksUnready(),
      );
      endpoints.push(await serve(options.healthProbeBindAddress, routes, '--health-probe-bind-address'));
    }
    if (options.metricsBindAddress) {
      const routes = metricsRoutes(() => runtime.metrics());
      endpoints.push(await serve(options.metricsBindAddress, routes, '--metrics-bind-address'));
    }
    log.info('Starting', {
      providers: configurations.map(({ provider }) => provider.name),
      server: new URL(access.cluster.server).origin,
    });
    if (options.shard !== undefined && !options.watchLabelSelector && !options.namespace) {
      log.warn(
        '--shard only names Leases. Without --namespace or --watch-label-selector this shard covers every object.',
      );
    }
    const stopped = shutdown.then((signal) => {
      log.info('Shutting down', { signal });
      return runtime.stop();
    });
    await Promise.race([stopped, once(deposed.signal, 'abort'), runtime.start().then(() => stopped)]);
    return deposed.signal.aborted ? 1 : 0;
  } finally {
    await runtime.halt();
    for (const endpoint of endpoints) endpoint.close();
    setTimeout(() => process.exit(), EXIT_WITHIN).unref();
  }
}
