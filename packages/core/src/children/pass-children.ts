import type { ConditionManager } from '../conditions/manager.js';
import type { ApplyOptions } from '../contract/children.js';
import type { NewObject } from '../contract/new-object.js';
import { Conflict, Interruption, NotAvailable, Withheld } from '../errors/interruptions.js';
import { SyncError } from '../errors/sync-error.js';
import { isBeingDeleted, keyOf, type KubeObject, type RawObject } from '../objects/metadata.js';
import type { Resource } from '../objects/resource.js';
import { PassReads } from '../pass/reads.js';
import type { PassRecord } from '../pass/record.js';
import { PassWrites } from '../pass/writes.js';
import type { JsonObject } from '../support/json.js';
import { compareText } from '../support/text.js';
import type { TimeoutHandle } from '../timeouts/timeout.js';
import { ChildEngine, type EngineContext } from './engine.js';
import { tieOf } from './marks.js';
import { PortStore } from './port-store.js';
import { Pruner } from './pruner.js';
import { Readiness } from './readiness.js';
import type { ChildStore } from './store.js';
import { isSecret, trimChild, type StoredChild } from './trim.js';
import { identityOf, nameOf, titleOf, wantedOf, withDataEncoded } from './wanted.js';

/** `pass.children`, and what follows from it at the end of the pass. */
export class PassChildren {
  private readonly applied = new Map<string, StoredChild>();
  private readonly running = new Set<Promise<unknown>>();
  private readonly retained = new Set<string>();
  private failure: SyncError | undefined;
  private interruption: Conflict | undefined;
  private readonly store: PortStore;
  private readonly engine: ChildEngine;
  private readonly pruner: Pruner;
  private readonly readiness: Readiness;

  constructor(
    private readonly record: PassRecord,
    private readonly context: EngineContext,
  ) {
    const store = (this.store = new PortStore(record));
    const engine = (this.engine = new ChildEngine(record, store, context));
    const writes = new PassWrites(record, new PassReads(record));
    this.pruner = new Pruner(record, { store, engine, writes, controller: context.controller });
    this.readiness = new Readiness(record, store);
  }

  readonly apply = async (
    kind: Resource,
    given: NewObject,
    options: ApplyOptions<JsonObject> = {},
  ): Promise<KubeObject> => {
    const applying = this.applyOne(kind, given, options);
    this.running.add(applying);
    try {
      const child = await applying;
      this.applied.set(identityOf(child), child);
      // The cache has no values of a Secret, but those that were applied are the stored ones.
      return kind.parse(isSecret(kind) ? ({ ...child, data: withDataEncoded(kind, given).data } as RawObject) : child);
    } catch (thrown) {
      if (thrown instanceof Conflict) this.interruption = thrown;
      else if (!(thrown instanceof Interruption)) this.failure ??= SyncError.from(thrown);
      throw thrown;
    } finally {
      this.running.delete(applying);
    }
  };

  readonly require = async (...children: readonly KubeObject[]): Promise<void> => {
    for (const given of children) {
      const child = this.applied.get(identityOf(given));
      if (!child) throw new TypeError(`${titleOf(given)} cannot be required, since this pass did not apply it`);
      await this.readiness.require(child);
    }
  };

  readonly list = async (kind: Resource): Promise<KubeObject[]> => {
    this.record.assertRunning();
    const children = await this.pruner.childrenOf(this.store.declared(kind).kind);
    return children
      .map(({ object }) => kind.parse(object))
      .sort((left, right) => compareText(keyOf(left.metadata), keyOf(right.metadata)));
  };

  readonly retain = (...children: readonly KubeObject[]): void => {
    for (const child of children) this.retained.add(identityOf(child));
  };

  /** For a controller whose kinds are known only at run time, or that acts as somebody else. */
  engineOn(store: ChildStore): ChildEngine {
    return new ChildEngine(this.record, store, this.context);
  }

  /** Runs `sync`. Then, even if that failed, prunes and reports `childHealth()`. */
  async around(
    sync: () => Promise<void> | void,
    conditions: ConditionManager,
    timeouts: Record<string, TimeoutHandle>,
  ): Promise<void> {
    const { record } = this;
    try {
      await sync();
    } catch (thrown) {
      record.throwIfInterrupted();
      record.absorb(thrown);
    }
    // When one of several concurrent applies fails, the others are still on their way.
    await Promise.allSettled(this.running);
    if (this.interruption) throw this.interruption;
    try {
      await this.removeUnwanted();
    } catch (thrown) {
      record.throwIfInterrupted();
      record.absorb(thrown);
    }
    const failure = this.failure ?? record.errors.find(({ reason }) => reason === 'ChildContested');
    await this.readiness.report({ children: [...this.applied.values()], failure }, conditions, timeouts);
  }

  private async removeUnwanted(): Promise<void> {
    const { record, pruner } = this;
    const children = await pruner.children();
    if (this.isDone) await pruner.cleanUp();
    // Also a failed apply that `sync` caught leaves the wanted children incomplete.
    else if (record.errors.length === 0 && !record.partial && !this.failure && !isBeingDeleted(record.latest)) {
      await pruner.prune(children.filter(({ object }) => !this.retained.has(identityOf(object))));
    }
  }

  /** The owner is going, and no clean-up of the controller's own may still need children. */
  private get isDone(): boolean {
    const { latest, controller } = this.record;
    return isBeingDeleted(latest) && !latest.metadata.finalizers?.some((name) => name === controller.finalizer);
  }

  private async applyOne(kind: Resource, given: NewObject, options: ApplyOptions<JsonObject>): Promise<StoredChild> {
    const { record } = this;
    this.store.declared(kind);
    const name = nameOf(kind, given, record.raw);
    // To make it again would fight the garbage collector.
    if (this.isDone) throw new Withheld(`apply ${kind.kind} ${name.name}`);
    if (tieOf(record.raw, name, options.keep ?? false) === 'finalizer') await this.pruner.reserve(kind, name.namespace);
    try {
      return await this.engine.apply(kind, given, options);
    } catch (thrown) {
      if (!(thrown instanceof NotAvailable) || !isSecret(kind)) throw thrown;
      // A dump has no Secrets, which must not hide the children that come after one.
      record.absorb(thrown);
      return trimChild(await record.ports.writer.create(kind, wantedOf(kind, given, record.raw), record));
    }
  }
}

/** The engine beneath `pass.children`, on a store of the caller's own. Nothing is pruned or reported for it. */
export function childEngineOf(pass: { readonly children?: object }, store: ChildStore): ChildEngine {
  if (!(pass.children instanceof PassChildren)) throw new TypeError('The controller does not declare "children"');
  return pass.children.engineOn(store);
}
