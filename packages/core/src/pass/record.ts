import type { Controller } from '../contract/controller.js';
import type { Action, EventSink, Log, Outside, PassScope, Reader, Writer } from '../contract/ports.js';
import { Aborted, Interruption, NotAvailable, Withheld } from '../errors/interruptions.js';
import { SyncError } from '../errors/sync-error.js';
import { RecordingWriter } from '../hosting/recording.js';
import { groupKindOf, keyOf, type RawObject } from '../objects/metadata.js';
import type { ApiKind } from '../objects/resource.js';
import { Redactor } from '../support/redactor.js';
import type { Clock } from '../time/clock.js';
import type { Deadline } from '../timeouts/timeout.js';

export interface PassPorts {
  readonly clock: Clock;
  readonly log: Log;
  readonly reader: Reader;
  readonly writer: Writer;
  readonly outside: Outside;
  readonly events: EventSink;
}

export interface Cause {
  kind: string;
  name: string;
  namespace?: string | undefined;
  reason: string;
  message: string;
}

export interface Unchecked {
  what: string;
  why: string;
}

/** A read that found nothing of a kind that may not have been collected, and how much the pass had noted by then. */
export interface Assumption {
  readonly kind: string;
  /** As `Kind.group`, since two groups may have a kind of one name. */
  readonly groupKind?: string;
  readonly after: Readonly<Record<'actions' | 'errors' | 'causes' | 'deadlines', number>>;
}

/** What one pass has come to so far. Its parts share it. */
export class PassRecord implements PassScope {
  readonly key: string;
  readonly now: number;
  readonly secrets: Redactor;
  /** The reconciled object after this pass's own writes. */
  latest: RawObject;

  readonly errors: SyncError[] = [];
  /** The step in which each error was met, for the log. */
  readonly steps = new Map<SyncError, string>();
  readonly deadlines: Deadline[] = [];
  readonly actions: Action[] = [];
  readonly unchecked: Unchecked[] = [];
  readonly causes: Cause[] = [];
  readonly assumptions: Assumption[] = [];
  pollAfter: number | undefined;
  again = false;
  /** A step ended for want of a fact or an effect, so what it would have reported is not known. */
  partial = false;
  over = false;
  private interruption: Error | undefined;
  private abort: AbortController | undefined;

  constructor(
    readonly controller: Controller,
    readonly ports: PassPorts,
    readonly raw: RawObject,
  ) {
    this.key = keyOf(raw.metadata);
    this.now = ports.clock.now();
    this.secrets = new Redactor(controller.redact);
    this.latest = raw;
  }

  /** Made when it is first wanted: a signal is costly, and a pass that only reads the cache has no use for one. */
  get signal(): AbortSignal {
    this.abort ??= new AbortController();
    if (this.interruption) this.abort.abort(this.interruption);
    return this.abort.signal;
  }

  /** Whether writes are sent. In shadow mode and in `explain` they are only recorded. */
  get acts(): boolean {
    return !(this.ports.writer instanceof RecordingWriter);
  }

  pollWithin(delay: number): void {
    this.pollAfter = Math.min(delay, this.pollAfter ?? Infinity);
  }

  /** Aborts `signal`. */
  interrupt(reason: Error): void {
    this.interruption ??= reason;
    this.abort?.abort(reason);
  }

  throwIfInterrupted(): void {
    if (this.interruption) throw this.interruption;
  }

  /** Stops code that outlives its pass from acting on facts that are no longer being watched. */
  assertRunning(): void {
    this.throwIfInterrupted();
    if (this.over) throw new Aborted('the pass is over');
  }

  assumeNone(unseen: ApiKind): void {
    const groupKind = groupKindOf(unseen);
    if (this.assumptions.some((known) => known.groupKind === groupKind)) return;
    const { actions, errors, causes, deadlines } = this;
    this.assumptions.push({
      kind: unseen.kind,
      groupKind,
      after: { actions: actions.length, errors: errors.length, causes: causes.length, deadlines: deadlines.length },
    });
  }

  /** Records why a step ended early. What must end the whole pass is thrown again. */
  absorb(thrown: unknown, step?: string): void {
    if (thrown instanceof NotAvailable) this.addUnchecked(thrown);
    if (thrown instanceof NotAvailable || thrown instanceof Withheld) {
      this.partial = true;
      return;
    }
    if (thrown instanceof Interruption) throw thrown;
    const error = SyncError.from(thrown);
    // Steps that read the same broken fact fail alike.
    if (this.errors.some(({ reason, message }) => reason === error.reason && message === error.message)) return;
    this.errors.push(error);
    if (step !== undefined) this.steps.set(error, step);
  }

  private addUnchecked({ what, why }: Unchecked): void {
    if (!this.unchecked.some((known) => known.what === what)) this.unchecked.push({ what, why });
  }
}
