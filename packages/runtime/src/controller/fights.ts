import { SECOND, backoffDelay, isJsonObject } from '@telltale/core';
import type { BackoffPolicy, Clock, KubeObject, Log, RawObject, Resource } from '@telltale/core';
import { ownsType, readConditions, type PassResult } from '@telltale/core/internal';

/** So many equal writes in a row are no accident. */
const WRITES_OF_A_FIGHT = 5;
/** Two equal writes further apart than this, a hold aside, have nothing to do with each other. */
const LONGEST_GAP = 10 * SECOND;
const HOLD: BackoffPolicy = { base: SECOND, max: 30 * SECOND };

/** What a pass left: the status, and its other writes. */
interface Written {
  readonly status: unknown;
  readonly repairs: PassResult['actions'];
}

interface Streak {
  readonly uid: string;
  readonly generation: number | undefined;
  /** Its last write. */
  readonly written: Written;
  readonly writes: number;
  /** On the monotonic clock. The time of the last write, if there is no hold. */
  readonly heldUntil: number;
}

/**
 * Notices that a controller writes the same thing again and again, which means that somebody keeps undoing it. The
 * object is then held: for a growing time, only a new generation, a deadline or a task wakes it.
 */
export class Fights {
  /** In the order of their last writes. */
  private readonly streaks = new Map<string, Streak>();

  constructor(
    private readonly resource: Resource,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  holds(key: string, object: Pick<KubeObject, 'metadata'> | undefined): boolean {
    const streak = this.streakOf(key, object);
    return streak !== undefined && streak.heldUntil > this.clock.monotonic();
  }

  /** Takes in a pass, and says for how many more milliseconds its object is held; undefined if it is not. */
  holdAfter(key: string, result: PassResult): number | undefined {
    const now = this.clock.monotonic();
    const written = writesOf(result);
    if (written !== undefined) this.noteWrite(key, result.before, written, now);
    const left = (this.streakOf(key, result.before)?.heldUntil ?? now) - now;
    return left > 0 ? left : undefined;
  }

  private noteWrite(key: string, object: RawObject, written: Written, now: number): void {
    const last = this.streakOf(key, object);
    const isRecent = last !== undefined && now - last.heldUntil < LONGEST_GAP;
    const writes = isRecent && this.describe(last.written) === this.describe(written) ? last.writes + 1 : 1;
    const hold = writes < WRITES_OF_A_FIGHT ? 0 : backoffDelay(writes - WRITES_OF_A_FIGHT + 1, HOLD);
    if (writes === WRITES_OF_A_FIGHT) {
      this.log.warn(
        `Another writer keeps undoing what is written for this ${this.resource.kind}; slowing down. ` +
          'kubectl get --show-managed-fields -o yaml names the writers.',
        { object: key },
      );
    }
    const { uid, generation } = object.metadata;
    this.streaks.delete(key);
    this.streaks.set(key, { uid, generation, written, writes, heldUntil: now + hold });
    for (const [oldest, { heldUntil }] of this.streaks) {
      if (now - heldUntil < LONGEST_GAP) break;
      this.streaks.delete(oldest);
    }
  }

  private streakOf(key: string, object: Pick<KubeObject, 'metadata'> | undefined): Streak | undefined {
    const streak = this.streaks.get(key);
    return streak?.uid === object?.metadata.uid && streak?.generation === object?.metadata.generation
      ? streak
      : undefined;
  }

  /** Times and foreign fields are left out, since they differ in every round. */
  private describe({ status, repairs }: Written): string {
    const { resource } = this;
    const fields = isJsonObject(status) ? status : {};
    const conditions = readConditions(fields.conditions).filter(({ type }) => ownsType(resource, type));
    return JSON.stringify([
      resource.owns.map((field) => fields[field]),
      conditions.map(({ type, status, reason, message }) => [type, status, reason, message]),
      repairs.map((action) => [action.kind, action.namespace, action.name, action.patch]),
    ]);
  }
}

/** Undefined if the pass wrote nothing. */
function writesOf({ before, after, actions, errors, outcome }: PassResult): Written | undefined {
  // An action of a pass that failed may only have been tried.
  const repairs = outcome === 'finished' && errors.length === 0 ? actions.filter(isRepair) : [];
  if (repairs.length === 0 && after.metadata.resourceVersion === before.metadata.resourceVersion) return undefined;
  return { status: after.status, repairs };
}

/** A write whose content is known, so that a repeat of it can be told from a new one. */
function isRepair({ verb, patch }: PassResult['actions'][number]): boolean {
  return verb === 'create' || patch !== undefined;
}
