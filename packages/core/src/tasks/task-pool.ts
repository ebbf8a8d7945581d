import { Aborted } from '../errors/interruptions.js';
import { SyncError } from '../errors/sync-error.js';
import { keyOf, type ObjectMeta } from '../objects/metadata.js';
import { grantEffect } from '../support/effect-signals.js';
import { compareText } from '../support/text.js';
import type { Clock } from '../time/clock.js';
import { formatDuration } from '../time/duration.js';
import type { TaskDeclaration, TaskRequest, TaskState } from './task.js';

interface Claim {
  readonly owner: ObjectMeta;
  readonly exclusive: string | undefined;
}

interface Run extends Claim {
  readonly abort: AbortController;
  state: TaskState<unknown>;
  ended: Promise<void>;
}

/** The runs of one declared task, for all objects of a controller, by UID. */
export class TaskPool {
  private readonly runs = new Map<string, Run>();
  /** Runs that hold a slot. A cancelled one stays here until it has really ended. */
  private readonly holders = new Set<Run>();
  private readonly waiting = new Map<string, Claim>();
  /** Objects that may be about to ask. */
  private readonly expected = new Map<string, Claim>();
  private closed = false;

  constructor(
    readonly declaration: TaskDeclaration,
    private readonly limit: number,
    private readonly clock: Clock,
    private readonly wake: (key: string) => void,
  ) {}

  stateOf(uid: string): TaskState<unknown> {
    return this.runs.get(uid)?.state ?? { phase: this.waiting.has(uid) ? 'waiting' : 'idle' };
  }

  /**
   * `mayAct` is asked last, because the right to act can end while the intent is being stored. `gate` outlives the
   * pass: ports ask it before each step of an effect.
   */
  async start(
    owner: ObjectMeta,
    request: TaskRequest<unknown>,
    mayAct: () => void,
    gate?: () => void,
  ): Promise<TaskState<unknown>> {
    const { uid } = owner;
    if (this.runs.has(uid)) return this.stateOf(uid);
    const claim: Claim = { owner, exclusive: request.exclusive };
    this.expected.delete(uid);
    this.waiting.set(uid, claim);
    if (!this.nextInLine().includes(claim)) return this.stateOf(uid);

    const state = { phase: 'running', action: request.action } as const;
    const run: Run = { ...claim, abort: new AbortController(), state, ended: Promise.resolve() };
    this.waiting.delete(uid);
    this.runs.set(uid, run);
    this.holders.add(run);
    try {
      await request.intent?.();
      run.abort.signal.throwIfAborted();
      mayAct();
    } catch (error) {
      // It leaves the line, so that an object whose intent cannot be stored holds up no other.
      if (this.runs.get(uid) === run) this.runs.delete(uid);
      this.release(run);
      throw error;
    }
    if (this.declaration.access === 'effect') grantEffect(run.abort.signal, gate);
    run.ended = this.execute(run, request);
    return state;
  }

  /** Keeps the object's place in line until it asks or the result is called, so that a younger one cannot outrun it. */
  expect(owner: ObjectMeta): () => void {
    this.expected.set(owner.uid, { owner, exclusive: undefined });
    return (): void => {
      if (this.expected.delete(owner.uid)) this.wakeNext();
    };
  }

  acknowledge(uid: string): void {
    if (this.runs.get(uid)?.state.phase !== 'running') this.runs.delete(uid);
  }

  leaveLine(uid: string): void {
    if (this.waiting.delete(uid)) this.wakeNext();
  }

  async cancel(uid: string): Promise<void> {
    this.leaveLine(uid);
    const run = this.runs.get(uid);
    this.runs.delete(uid);
    run?.abort.abort(new Aborted('the task was cancelled'));
    await run?.ended;
  }

  async cancelAll(): Promise<void> {
    this.waiting.clear();
    await Promise.all([...this.runs.keys()].map((uid) => this.cancel(uid)));
  }

  /** Starts nothing more. Runs that may be repeated are cancelled; the others go on, and wake their objects. */
  async close(): Promise<void> {
    this.closed = true;
    if (!this.declaration.mustNotRepeat) await this.cancelAll();
    await Promise.all([...this.holders].map(({ ended }) => ended));
  }

  /** The keys of the objects whose outcome no pass has acknowledged. */
  unacknowledged(): string[] {
    return [...this.runs.values()].filter(({ state }) => state.phase !== 'running').map(({ owner }) => keyOf(owner));
  }

  private async execute(run: Run, request: TaskRequest<unknown>): Promise<void> {
    const { action, timeout } = request;
    const overdue = SyncError.transient(
      'TimedOut',
      `${action.verb} ${action.name} took more than ${formatDuration(timeout)}`,
    );
    const cancelTimer = this.clock.setTimer(timeout, () => {
      run.abort.abort(overdue);
    });
    try {
      const result = await request.run(run.abort.signal);
      run.state = { phase: 'done', action, result, endedAt: this.clock.now() };
    } catch (error) {
      const timedOut = run.abort.signal.reason === overdue;
      run.state = { phase: 'failed', action, error: timedOut ? overdue : error, timedOut, endedAt: this.clock.now() };
    }
    cancelTimer();
    this.release(run);
    if (this.runs.get(run.owner.uid) === run) this.wake(keyOf(run.owner));
  }

  private release(run: Run): void {
    this.holders.delete(run);
    this.wakeNext();
  }

  private wakeNext(): void {
    for (const { owner } of this.nextInLine()) if (this.waiting.has(owner.uid)) this.wake(keyOf(owner));
  }

  /** The waiting claims that the free slots go to. One that is excluded does not hold up those behind it. */
  private nextInLine(): Claim[] {
    if (this.closed || this.holders.size >= this.limit) return [];
    const taken = new Set([...this.holders].map(({ exclusive }) => exclusive));
    const winners: Claim[] = [];
    const claims = [...this.waiting.values(), ...this.expected.values()];
    for (const claim of claims.sort((left, right) => oldestFirst(left.owner, right.owner))) {
      if (this.holders.size + winners.length >= this.limit) break;
      if (claim.exclusive !== undefined && taken.has(claim.exclusive)) continue;
      taken.add(claim.exclusive);
      winners.push(claim);
    }
    return winners;
  }
}

/** Timestamps hold whole seconds, so a sort by this must be stable to keep the order of arrival within one. */
export function oldestFirst(left: ObjectMeta, right: ObjectMeta): number {
  return compareText(left.creationTimestamp ?? '', right.creationTimestamp ?? '');
}
