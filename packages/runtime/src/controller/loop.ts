import { HOUR, SECOND, SyncError, TimeoutScheduler, keyOf, messageOf, sleep } from '@telltale/core';
import type { Clock, Controller, Log, RawObject } from '@telltale/core';
import { Aborted, oldestFirst, sharedAbort } from '@telltale/core/internal';
import type { CancelTimer, Mode, PassResult, PassRunner, TaskPool } from '@telltale/core/internal';
import type { Change } from '../cache/store.js';
import type { ControllerMeter } from '../metrics/controller-meter.js';
import type { CacheReader } from '../ports/cache-reader.js';
import { Fights } from './fights.js';
import { Findings } from './findings.js';
import type { OwnEchoes } from './own-echoes.js';
import { RecentChanges } from './recent-changes.js';
import { Retries } from './retries.js';
import type { Subscriptions } from './subscriptions.js';
import { WorkQueue, type Priority, type Work } from './work-queue.js';

const RESYNC_EVERY = 10 * HOUR;
const SHUTDOWN_GRACE = 25 * SECOND;
const OUTCOME_RETRY = SECOND / 2;

export interface LoopParts {
  readonly controller: Controller;
  readonly runners: Readonly<Record<Mode, PassRunner>>;
  readonly pools: readonly TaskPool[];
  readonly reader: CacheReader;
  readonly subscriptions: Subscriptions;
  readonly echoes: OwnEchoes;
  readonly clock: Clock;
  readonly log: Log;
  readonly meter: ControllerMeter;
  readonly onPass: (result: PassResult, mode: Mode) => void;
}

/** One stretch of time in one mode. Its signal ends the passes that began in it. */
interface Term {
  readonly mode: Mode;
  readonly abort: AbortController;
  readonly findings: Findings;
}

/** Decides when one controller's passes run: on changes, deadlines, retries and resyncs. */
export class ControllerLoop {
  private readonly queue = new WorkQueue();
  private readonly scheduler: TimeoutScheduler;
  private readonly retries: Retries;
  private readonly fights: Fights;
  /** Running passes, with when each began. */
  private readonly passes = new Map<Promise<void>, number>();
  private term: Term | undefined;
  /** Only while it stands by. */
  private recent: RecentChanges | undefined;
  private draining = false;
  private pumpIsDue = false;
  private cancelResync: CancelTimer | undefined;

  constructor(private readonly parts: LoopParts) {
    this.retries = new Retries(parts.controller.backoff);
    this.fights = new Fights(parts.controller.resource, parts.clock, parts.log);
    this.scheduler = new TimeoutScheduler(parts.clock, (key, cause) => {
      this.wake(key, cause === 'deadline' ? 'deadline' : 'change', cause);
    });
    const { reader, echoes } = parts;
    for (const store of new Set(reader.views.map((view) => view.store))) {
      store.subscribe((change) => {
        this.recent?.note(change, store === reader.primary.store);
        if (this.term)
          echoes.unlessEcho(change, () => {
            this.onChange(change, store === reader.primary.store, store.resource.kind);
          });
      });
    }
    // Passes may have failed on a stale cache, and should not wait out their back-off.
    const onRecovery = (): void => {
      this.wakeAll('background', 'recovery');
    };
    for (const view of reader.views) view.onRecovery(onRecovery);
  }

  /** Undefined while it does not run. */
  get mode(): Mode | undefined {
    return this.term?.mode;
  }

  get findings(): Findings | undefined {
    return this.term?.findings;
  }

  depth(priority: Priority): number {
    return this.queue.depth(priority);
  }

  /** Milliseconds for which each running pass has run. */
  agesOfPasses(): number[] {
    const now = this.parts.clock.monotonic();
    return [...this.passes.values()].map((began) => now - began);
  }

  /** Call it once the caches have synced. */
  standBy(): void {
    const { controller, pools, clock } = this.parts;
    // Objects get in line for tasks by age.
    if (pools.length === 0) this.recent = new RecentChanges(controller.resource, clock);
  }

  /** Starts, or changes mode. Every object gets a pass. */
  run(mode: Mode): void {
    if (this.draining || this.term?.mode === mode) return;
    void this.halt();
    this.term = { mode, abort: sharedAbort(), findings: new Findings(mode, this.parts) };
    for (const key of this.recent?.newestFirst() ?? []) this.wake(key, 'change', 'takeover');
    this.recent = undefined;
    this.resync('start');
  }

  /** Aborts passes and tasks, so that nothing more is written, and resolves when they have ended. */
  async halt(): Promise<void> {
    this.term?.abort.abort(new Aborted('the controller stopped'));
    this.term = undefined;
    this.cancelResync?.();
    this.queue.clear();
    this.scheduler.cancelAll();
    await Promise.all([...this.passes.keys(), ...this.parts.pools.map((pool) => pool.cancelAll())]);
  }

  /** Takes no new keys, lets running passes and effects that must not repeat end, and has their outcomes stored. */
  async drain(): Promise<void> {
    this.draining = true;
    const closePools = (): Promise<unknown> => Promise.all(this.parts.pools.map((pool) => pool.close()));
    void closePools();
    if (!(await this.withinGrace(() => Promise.all(this.passes.keys())))) await this.abortPasses();
    // Only now are all runs known: a pass that was storing an intent has since started its effect.
    await closePools();
    await this.withinGrace((signal) => this.storeOutcomes(signal));
    await this.halt();
  }

  wake(key: string, priority: Priority, trigger: string): void {
    if (!this.term || (this.draining && !this.unstoredOutcomes().includes(key))) return;
    if (this.queue.add({ key, priority, trigger, queuedAt: this.parts.clock.monotonic() })) this.parts.meter.queued();
    // Not at once: the cache may be halfway through handing one change to its stores.
    if (!this.pumpIsDue) void Promise.resolve().then(this.pump);
    this.pumpIsDue = true;
  }

  /** Oldest first, so that old objects are also first in line for tasks. */
  wakeAll(priority: Priority, trigger: string): void {
    const objects = [...this.parts.reader.primary.store.all()].map(({ metadata }) => metadata);
    for (const metadata of objects.sort(oldestFirst)) this.wake(keyOf(metadata), priority, trigger);
  }

  private resync(trigger: string): void {
    this.wakeAll('background', trigger);
    this.cancelResync = this.parts.clock.setTimer(RESYNC_EVERY, () => {
      this.resync('resync');
    });
  }

  private onChange({ key, previous, next, topics }: Change, isPrimary: boolean, kind: string): void {
    const trigger = `${kind} ${key}`;
    if (isPrimary) {
      const goneUid = previous?.metadata.uid === next?.metadata.uid ? undefined : previous?.metadata.uid;
      if (goneUid !== undefined) for (const pool of this.parts.pools) void pool.cancel(goneUid);
      this.wakeUnlessHeld(key, trigger);
    }
    for (const topic of topics) {
      for (const reader of this.parts.subscriptions.readersOf(topic)) this.wakeUnlessHeld(reader, trigger);
    }
  }

  private wakeUnlessHeld(key: string, trigger: string): void {
    if (!this.fights.holds(key, this.parts.reader.primary.store.peek(key))) this.wake(key, 'change', trigger);
  }

  private readonly pump = (): void => {
    this.pumpIsDue = false;
    while (this.term && this.queue.active < this.parts.controller.workers) {
      const work = this.queue.take();
      if (!work) return;
      if (this.draining && !this.unstoredOutcomes().includes(work.key)) this.queue.done(work.key);
      else this.begin(work, this.term);
    }
  };

  private begin(work: Work, term: Term): void {
    const { clock, log, meter } = this.parts;
    const began = clock.monotonic();
    meter.dequeued(began - work.queuedAt);
    const pass = this.process(work, term, began)
      .catch((error: unknown) => {
        if (term.abort.signal.aborted) return;
        log.error(`A pass could not run: ${messageOf(error)}`, { object: work.key });
        this.scheduler.schedule(work.key, { now: clock.now(), deadlines: [], delay: 5 * SECOND, failed: true });
        term.findings.failures.fail(work.key, 'transient');
        meter.passed({ outcome: 'finished', errors: [SyncError.from(error)] }, clock.monotonic() - began, true);
      })
      .then(() => {
        meter.worked(clock.monotonic() - began);
        this.parts.subscriptions.settle(work.key);
        this.passes.delete(pass);
        this.queue.done(work.key);
        // Passes that find nothing to do never wait for I/O. Thousands in a row would starve timers and watches.
        if (this.pumpIsDue || this.queue.isEmpty) return;
        setImmediate(this.pump);
        this.pumpIsDue = true;
      });
    this.passes.set(pass, began);
  }

  private async process(
    { key, trigger }: Work,
    { mode, abort: { signal }, findings }: Term,
    began: number,
  ): Promise<void> {
    const { reader, runners, pools, clock, log, meter, onPass } = this.parts;
    const raw: RawObject | undefined = await reader.reconciled({ key, signal });
    if (raw) log.debug('Running a pass', { object: key, trigger });
    // First passes begin oldest first, but run side by side and reach their tasks in any order.
    const placesInLine = raw && trigger === 'start' ? pools.map((pool) => pool.expect(raw.metadata)) : [];
    const result = raw && (await runners[mode].run(raw, signal));
    for (const giveUp of placesInLine) giveUp();
    if (signal.aborted || result?.outcome === 'aborted') return;
    if (result) findings.note(key, result);
    if (!result || result.outcome === 'gone') {
      this.scheduler.cancel(key);
      this.retries.forget(key);
      findings.forget(key);
    } else {
      this.planNext(key, result, mode);
    }
    if (!result) return;
    meter.passed(result, clock.monotonic() - began, this.scheduler.hasWakeUp(key));
    onPass(result, mode);
  }

  private planNext(key: string, result: PassResult, mode: Mode): void {
    const { now, outcome, errors, again } = result;
    const retry = this.retries.delayAfter(key, result);
    // Changes do not wake an object that is held, so it gets a pass when the hold ends.
    const hold = mode === 'manage' ? this.fights.holdAfter(key, result) : undefined;
    const delay = hold === undefined ? retry : Math.min(hold, retry ?? hold);
    const deadlines = result.deadlines.map(({ at }) => at);
    const failed = outcome === 'conflict' || errors.length > 0;
    this.scheduler.schedule(key, { now, deadlines, delay: delay === 0 ? undefined : delay, failed });
    // Without a timer, so that it is the same pass as the one that the conflicting change asks for.
    if (delay === 0) this.wake(key, 'change', 'retry');
    // A recorded write changes nothing, so in shadow the next pass would only ask again.
    if (again && mode === 'manage' && outcome === 'finished' && !errors.some(({ kind }) => kind === 'transient')) {
      this.wake(key, 'change', 'again');
    }
  }

  /** Tasks go on, and later passes can still store their outcomes. */
  private async abortPasses(): Promise<void> {
    this.term?.abort.abort(new Aborted('shutdown cannot wait any longer'));
    this.term &&= { ...this.term, abort: sharedAbort() };
    await Promise.all(this.passes.keys());
  }

  private unstoredOutcomes(): string[] {
    return this.parts.pools.flatMap((pool) => pool.unacknowledged());
  }

  private async storeOutcomes(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && this.term && (this.passes.size > 0 || this.unstoredOutcomes().length > 0)) {
      for (const key of this.unstoredOutcomes()) this.wake(key, 'change', 'shutdown');
      await sleep(this.parts.clock, OUTCOME_RETRY, signal);
    }
  }

  /** Says whether `work` ended in time. */
  private async withinGrace(work: (signal: AbortSignal) => Promise<unknown>): Promise<boolean> {
    const over = new AbortController();
    const ended = await Promise.race([
      work(over.signal).then(() => true),
      sleep(this.parts.clock, SHUTDOWN_GRACE, over.signal),
    ]);
    over.abort();
    return ended === true;
  }
}
