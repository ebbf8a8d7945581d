// One controller on the ports of `explain`. Nothing here knows any provider.
import { Clock, Http, Log, NotAvailable, Outside, Requeue, Watched } from '@telltale/core';
import type { Controller, DependencyContainer, RawObject, Resource } from '@telltale/core';
import { PassRunner, Reader, bindRecordingPorts, createTaskPools, diagnose, queriesOnly } from '@telltale/core/host';
import type { Diagnosis, Unchecked } from '@telltale/core/host';
import { systemClock, type ComposedProvider } from '@telltale/runtime';
import { SourceReader, uncheckedOf, type Sighting } from './source-reader.js';
import type { Source } from './source.js';

export interface Examination extends Diagnosis {
  readonly unchecked: readonly Unchecked[];
  /** It lacked a fact from outside, and so did not get to its end. */
  readonly isPartial: boolean;
  /** What the pass read, in that order. */
  readonly sightings: readonly Sighting[];
  /** The kinds that it could not be sure to have seen. */
  readonly unseen: ReadonlySet<string>;
}

const ignore = (): void => undefined;
const silence: Log = { debug: ignore, info: ignore, warn: ignore, error: ignore };

function outOfReach(what: string): NotAvailable {
  return new NotAvailable(what, 'explain asks nothing outside the cluster');
}

const nothingOutside: Outside = {
  ...queriesOnly,
  allowQuery(what: string): never {
    throw outOfReach(what);
  },
};

/** Only the origin is named: the rest of a URL may hold a token. */
function refuseRequest(url: string): Promise<never> {
  return Promise.reject(outOfReach(URL.canParse(url) ? new URL(url).origin : 'an answer over HTTP'));
}

/** Tells the time at which the current pass is judged. */
class SetClock implements Clock {
  time = 0;
  readonly monotonic = (): number => systemClock.monotonic();
  readonly setTimer: Clock['setTimer'] = (delay, callback) => systemClock.setTimer(delay, callback);

  now(): number {
    return this.time;
  }
}

export class Examiner {
  private readonly reader: SourceReader;
  private readonly runner: PassRunner;
  private readonly signal = new AbortController().signal;

  /** One for each controller of the provider. Its services are constructed, and never started. */
  static allOf(composed: ComposedProvider, source: Source): Examiner[] {
    const clock = new SetClock();
    bindServicePorts(composed.container, clock);
    const { controllers } = composed.configuration;
    return Object.values(controllers).map((controller) => new Examiner(controller, composed, source, clock));
  }

  readonly provider: string;

  private constructor(
    readonly controller: Controller,
    { configuration, container }: ComposedProvider,
    source: Source,
    private readonly clock: SetClock,
  ) {
    this.provider = configuration.provider.name;
    this.reader = new SourceReader(source);
    const ports = container.createChildContainer().registerInstance<Reader>(Reader, this.reader);
    bindRecordingPorts(ports, nothingOutside);
    const pools = createTaskPools(controller, configuration, clock, ignore);
    this.runner = new PassRunner(controller, configuration, { ports, services: container }, pools);
  }

  async examine(object: RawObject, now: number): Promise<Examination> {
    this.clock.time = now;
    const { sightings, gaps } = this.reader.follow();
    const result = await this.runner.run(object, this.signal);
    const diagnosis = diagnose(this.controller, result);
    const uncollected = [...gaps].filter(([kind, { isSlight }]) => !isSlight || diagnosis.lacking.includes(kind));
    return {
      ...diagnosis,
      unchecked: [...uncollected.map(([kind, gap]) => uncheckedOf(kind, gap)), ...result.unchecked],
      isPartial: result.unchecked.length > 0,
      sightings: [...sightings.values()],
      unseen: new Set(gaps.keys()),
    };
  }
}

function bindServicePorts(container: DependencyContainer, clock: Clock): void {
  container
    .registerInstance(Clock, clock)
    .registerInstance(Log, silence)
    .registerInstance(Outside, nothingOutside)
    .registerInstance<Http>(Http, { get: refuseRequest, open: refuseRequest })
    .registerInstance<Requeue>(Requeue, { all: ignore, one: ignore })
    .registerInstance<Watched>(Watched, {
      list({ kind }: Resource): never {
        throw new NotAvailable(`what a service makes of each ${kind}`, 'explain starts no service');
      },
      onChange: () => ignore,
    });
}
