import { setMaxListeners } from 'node:events';
import { SECOND, sleep, type Clock, type LabelSelector } from '@telltale/core';
import { Aborted, checkOwnership } from '@telltale/core/host';
import { Cache } from '../cache/cache.js';
import { ApiClient } from '../cluster/api-client.js';
import type { ClusterAccess } from '../cluster/kubeconfig.js';
import { Transport } from '../cluster/transport.js';
import { collectProcessMetrics, requestCounter } from '../metrics/process-metrics.js';
import { MetricRegistry } from '../metrics/registry.js';
import { systemClock } from '../ports/system-clock.js';
import { HostedProvider, type ComposedProvider } from './hosted-provider.js';
import type { Logger } from './logger.js';
import type { PassReport, Surroundings } from './surroundings.js';

export interface RuntimeOptions {
  readonly access: ClusterAccess;
  readonly providers: readonly ComposedProvider[];
  readonly log: Logger;
  /** Limits namespaced kinds to these. Empty means all. */
  readonly namespaces?: readonly string[] | undefined;
  /** Reconcile only primary objects that match. */
  readonly selector?: LabelSelector | undefined;
  /** The time of passes, deadlines and back-off. Connections always keep real time. */
  readonly clock?: Clock | undefined;
  readonly onPass?: ((report: PassReport) => void) | undefined;
}

const EVENT_FLUSH_LIMIT = 2 * SECOND;

/** Runs providers on one cluster, with one transport and one cache between them. */
export class Runtime {
  private readonly registry = new MetricRegistry();
  private readonly transport: Transport;
  private readonly cache: Cache;
  private readonly providers: HostedProvider[];
  /** Aborts when shutdown begins. */
  private readonly serving = new AbortController();
  /** Aborts when shutdown ends. The watches go on until then, for the passes that are still running. */
  private readonly alive = new AbortController();
  private watching: Promise<void> | undefined;

  constructor({ access, providers, log, namespaces = [], selector, clock = systemClock, onPass }: RuntimeOptions) {
    checkOwnership(providers.map(({ configuration }) => configuration));
    setMaxListeners(0, this.serving.signal, this.alive.signal);
    this.transport = new Transport(
      access,
      systemClock,
      requestCounter(this.registry, new URL(access.cluster.server).host),
    );
    collectProcessMetrics(this.registry);
    const api = new ApiClient(this.transport);
    this.cache = new Cache({ api, clock: systemClock, log }, namespaces);
    const surroundings: Surroundings = {
      api,
      cache: this.cache,
      clock,
      metrics: this.registry,
      selector,
      signal: this.alive.signal,
      onPass,
    };
    this.providers = providers.map(
      (composed) =>
        new HostedProvider(composed, log.child({ provider: composed.configuration.provider.name }), surroundings),
    );
  }

  /** Resolves when every provider runs, which may be never, or at shutdown. Each runs as soon as it can. */
  async start(): Promise<void> {
    this.watching = this.cache.run(this.alive.signal);
    await Promise.all(this.providers.map((provider) => provider.start(this.serving.signal)));
  }

  /** Why it is not ready; empty if it is. */
  unready(): string[] {
    return this.serving.signal.aborted ? ['shutting down'] : this.providers.flatMap((provider) => provider.unready());
  }

  /** Every metric, in Prometheus's text format. */
  metrics(): Promise<string> {
    return this.registry.scrape();
  }

  /** Lets running passes, and effects that must not repeat, end and be recorded. */
  async stop(): Promise<void> {
    this.serving.abort(new Aborted('shutting down'));
    await Promise.all(this.providers.map((provider) => provider.drain()));
    const flushed = Promise.all(this.providers.map((provider) => provider.flushEvents()));
    await Promise.race([flushed, sleep(systemClock, EVENT_FLUSH_LIMIT, this.alive.signal)]);
    await this.halt();
  }

  /** Stops at once: passes and tasks are aborted before this returns, and nothing more is written. */
  async halt(): Promise<void> {
    const halted = this.providers.map((provider) => provider.halt());
    for (const controller of [this.serving, this.alive]) controller.abort(new Aborted('stopped'));
    await Promise.all([...halted, this.watching]);
    this.transport.close();
  }
}
