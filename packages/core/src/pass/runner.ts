import type { EngineContext } from '../children/engine.js';
import { ChildMemory } from '../children/memory.js';
import { PassChildren } from '../children/pass-children.js';
import { reportUnjudged } from '../children/readiness.js';
import type { ProviderConfiguration } from '../hosting/configuration.js';
import type { Controller } from '../contract/controller.js';
import { EventSink, Log, Outside, Reader, Writer, type Action } from '../contract/ports.js';
import { Aborted, Conflict, Gone } from '../errors/interruptions.js';
import { SyncError } from '../errors/sync-error.js';
import type { RawObject } from '../objects/metadata.js';
import { whenAborted } from '../support/abort.js';
import { resolve, type DependencyContainer } from '../support/di.js';
import type { JsonObject } from '../support/json.js';
import { TaskPool } from '../tasks/task-pool.js';
import { Clock } from '../time/clock.js';
import { MINUTE } from '../time/duration.js';
import type { Deadline } from '../timeouts/timeout.js';
import { assemblePass } from './assemble.js';
import { timeoutsOf } from './deadlines.js';
import { PassOutside } from './outside.js';
import { PassRecord, type Assumption, type Cause, type PassPorts, type Unchecked } from './record.js';
import { announceErrors } from './reporting.js';
import { StatusWriter } from './status.js';

export const PASS_TIMED_OUT = 'PassTimedOut';
const PASS_TIME_LIMIT = MINUTE;

export interface PassResult {
  /** `finished` with or without errors; else the interruption that ended it. */
  readonly outcome: 'finished' | 'conflict' | 'gone' | 'aborted';
  readonly now: number;
  /** The object as it was read, and as the pass's own writes left it or would have. */
  readonly before: RawObject;
  readonly after: RawObject;
  readonly errors: readonly SyncError[];
  readonly deadlines: readonly Deadline[];
  readonly pollAfter: number | undefined;
  readonly again: boolean;
  /** Writes and effects that were tried or recorded, but for the status. */
  readonly actions: readonly Action[];
  readonly causes: readonly Cause[];
  readonly unchecked: readonly Unchecked[];
  readonly assumptions: readonly Assumption[];
  /** A step lacked a fact or an effect. */
  readonly partial: boolean;
}

/** One pool for each task that the controller declares. They outlive passes and changes of mode. */
export function createTaskPools(
  { tasks }: Controller,
  { values }: ProviderConfiguration,
  clock: Clock,
  wake: (key: string) => void,
): Map<string, TaskPool> {
  const pools = Object.entries(tasks).map(([name, declaration]): [string, TaskPool] => {
    const limit = typeof declaration.limit === 'number' ? declaration.limit : values[declaration.limit.setting];
    if (typeof limit !== 'number') throw new TypeError(`The limit of the task ${name} is not a numeric setting`);
    return [name, new TaskPool(declaration, limit, clock, wake)];
  });
  return new Map(pools);
}

/** Runs passes of one controller on whatever ports its container holds. It is the same in every mode. */
export class PassRunner {
  private readonly ports: PassPorts;
  private readonly services: JsonObject = {};
  private readonly ofChildren: EngineContext | undefined;

  constructor(
    private readonly controller: Controller,
    private readonly configuration: ProviderConfiguration,
    /** `services` is the provider's container: a service must not capture the ports of one controller or mode. */
    { ports, services }: { ports: DependencyContainer; services: DependencyContainer },
    private readonly pools: ReadonlyMap<string, TaskPool>,
  ) {
    this.ports = {
      clock: resolve(ports, Clock),
      log: resolve(ports, Log),
      reader: resolve(ports, Reader),
      writer: resolve(ports, Writer),
      outside: resolve(ports, Outside),
      events: resolve(ports, EventSink),
    };
    for (const [name, needed] of Object.entries(controller.needs)) this.services[name] = resolve(services, needed);
    this.ofChildren = controller.children && {
      controller: titleOf(controller, configuration),
      memory: new ChildMemory(this.ports.clock),
    };
  }

  /** Never rejects. `signal` ends the pass with nothing more written. */
  async run(raw: RawObject, signal: AbortSignal): Promise<PassResult> {
    const record = new PassRecord(this.controller, this.ports, raw);
    const status = new StatusWriter(record);
    const outside = new PassOutside(record, this.pools);
    let outcome = await settle(record, signal, () => this.sync(record, status, outside, signal));
    record.over = true;
    if (outcome === 'finished') {
      outside.leaveOtherLines();
      if (this.ofChildren) reportUnjudged(record, status.conditions);
      // On the host's signal, not the pass's own, so that a pass that ran out of time can still say so.
      outcome = await settle(record, signal, () => status.finish({ key: record.key, signal }));
    }
    if (outcome !== 'aborted') announceErrors(record);
    const { now, latest, errors, deadlines, pollAfter, again, actions, causes, unchecked, partial } = record;
    return {
      outcome,
      now,
      before: raw,
      after: latest,
      errors,
      deadlines,
      pollAfter,
      again,
      actions,
      causes,
      unchecked,
      assumptions: record.assumptions,
      partial,
    };
  }

  /** Ends when `sync` does or when it is aborted: code that ignores its signal must not hold a worker for ever. */
  private async sync(
    record: PassRecord,
    status: StatusWriter,
    outside: PassOutside,
    signal: AbortSignal,
  ): Promise<void> {
    let interrupt: (reason: Error) => void = () => undefined;
    const stopListening = whenAborted(signal, () => {
      interrupt(new Aborted('the controller stopped'));
    });
    const cancelTimer = this.ports.clock.setTimer(PASS_TIME_LIMIT, () => {
      interrupt(SyncError.transient(PASS_TIMED_OUT, 'The pass did not finish within a minute'));
    });
    try {
      await new Promise<void>((finish, fail) => {
        interrupt = (reason: Error): void => {
          fail(reason);
          record.interrupt(reason);
        };
        signal.throwIfAborted();
        const { configuration, ofChildren } = this;
        const children = ofChildren && new PassChildren(record, ofChildren);
        const syncing = (): Promise<void> | void =>
          this.controller.sync(assemblePass(record, status, outside, configuration, children) as never, this.services);
        const running = children?.around(syncing, status.conditions, timeoutsOf(record, configuration)) ?? syncing();
        Promise.resolve(running).then(finish, fail);
      });
    } finally {
      cancelTimer();
      stopListening();
    }
  }
}

/** Hosts also run copies of a controller with another `sync`, so it is known by its declaration. */
function titleOf({ reads }: Controller, { provider }: ProviderConfiguration): string {
  const [name] = Object.entries(provider.controllers).find(([, other]) => other.reads === reads) ?? [];
  return `${provider.name}/${name ?? ''}`;
}

async function settle(
  record: PassRecord,
  signal: AbortSignal,
  work: () => Promise<void>,
): Promise<PassResult['outcome']> {
  try {
    await work();
  } catch (thrown) {
    if (signal.aborted || thrown instanceof Aborted) return 'aborted';
    if (thrown instanceof Conflict) return 'conflict';
    if (thrown instanceof Gone) return 'gone';
    record.absorb(thrown);
  }
  return 'finished';
}
