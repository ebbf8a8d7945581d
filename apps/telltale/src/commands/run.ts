import { messageOf } from '@telltale/core';
import {
  Runtime,
  createLogger,
  loadClusterAccess,
  metricsRoutes,
  probeRoutes,
  serve,
  type Endpoint,
} from '@telltale/runtime';
import { compose } from '../composition-root.js';
import type { RunOptions } from '../options.js';
import { pickProviders } from '../pick-providers.js';
import { shutdownRequested } from '../signals.js';
import { wantsColour } from '../terminal.js';

export async function run(options: RunOptions): Promise<number> {
  const configurations = await pickProviders(options);
  const access = loadClusterAccess(options);
  const format = options.logFormat ?? (process.stderr.isTTY ? 'pretty' : 'json');
  const log = createLogger({ level: options.logLevel, format, colour: wantsColour(process.stderr) });
  const runtime = new Runtime({
    access,
    providers: compose(configurations),
    log,
    namespaces: options.namespace,
    selector: options.watchLabelSelector,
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
      const routes = probeRoutes(() => runtime.unready());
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
    const signal = await Promise.race([shutdown, runtime.start().then(() => shutdown)]);
    log.info('Shutting down', { signal });
    await runtime.stop();
    return 0;
  } finally {
    await runtime.halt();
    for (const endpoint of endpoints) endpoint.close();
  }
}
