// The order of causes: the deepest and most specific first, each said once.
import { groupOf, type RawObject } from '../objects/metadata.js';
import { isBuiltInGroup } from './built-in/rules.js';
import { meaningOf } from './general/words.js';
import { byWeight, type Sign, type Weight } from './signs.js';

/** A sign, and where it was found. */
export interface TracedCause extends Sign {
  readonly object: RawObject;
  /** From the object that was asked about to the one with the sign, both included. */
  readonly path: readonly RawObject[];
  /** More objects of the kind that say the same. */
  readonly others: readonly RawObject[];
  /** It was handed in, not found. */
  readonly isKnown?: boolean;
}

/** What the object's own controller blames. The object may be a mere name, for something that does not exist. */
export interface KnownCause {
  readonly object: RawObject;
  readonly reason: string;
  readonly message: string;
}

/** What a cause says, whichever object says it. */
export function gistOf({ object, reason, message }: KnownCause): string {
  const { name, uid } = object.metadata;
  // A finalizer on one kind is another matter than the same on another.
  if (reason === 'WaitingForFinalizers') return `${object.kind} ${message}`;
  return `${reason} ${message.replaceAll(uid, '').replaceAll(name, '')}`;
}

/** 0 for what may be the cause. A built-in kind's rule knows when a sign is not, where a general rule cannot tell. */
function tierOf({ weight, object }: TracedCause): number {
  if (weight === 'symptom') return 2;
  return Number(weight === 'detail' && isBuiltInGroup(groupOf(object.apiVersion)));
}

/** Owners copy what their children say, and replicas all say the same. The deepest to say it stands for the rest. */
export function ranked(causes: readonly TracedCause[], depths: ReadonlyMap<RawObject, number>): TracedCause[] {
  // A claim that a VM names is still deeper than the pod that waits for it.
  const depthOf = ({ path }: TracedCause): number =>
    path.reduce((above, object) => Math.max(above + 1, depths.get(object) ?? 0), 0);
  const ordered = causes.toSorted((left, right) => depthOf(right) - depthOf(left) || byWeight(left, right));
  const kept = new Map<string, { cause: TracedCause; peers: Set<RawObject> }>();
  for (const cause of ordered) {
    const gist = gistOf(cause);
    const earlier = kept.get(gist);
    if (!earlier) kept.set(gist, { cause, peers: new Set([cause.object]) });
    else if (earlier.cause.object.kind !== cause.object.kind) continue;
    // Each object that a controller names is kept.
    else if (cause.isKnown && !earlier.peers.has(cause.object)) {
      kept.set(`${gist} ${cause.object.metadata.name}`, { cause, peers: new Set([cause.object]) });
    } else earlier.peers.add(cause.object);
  }
  return [...kept.values()]
    .map(({ cause, peers }) => ({ ...cause, others: [...peers].slice(1) }))
    .sort((left, right) => tierOf(left) - tierOf(right));
}

/**
 * Joins what was found to what a controller says, which keeps its words. The controller knows its own object better
 * than the general rules do, so beside its causes only what is specific is worth adding.
 */
export function withKnown(
  found: readonly TracedCause[],
  known: readonly KnownCause[],
  pathTo: (object: RawObject) => readonly RawObject[],
): TracedCause[] {
  if (known.length === 0) return [...found];
  const replaced = new Set<TracedCause>();
  const traced = known.map(({ object: named, reason, message }): TracedCause => {
    const path = pathTo(named);
    const object = path.at(-1) ?? named;
    const own = found.filter((cause) => cause.object === object);
    const twin = own.find((cause) => cause.reason === reason);
    for (const cause of own) if (cause.message !== '' && message.includes(cause.message)) replaced.add(cause);
    const weight = twin?.weight ?? weightOf(reason, message, path.length === 1);
    return { health: 'InProgress', reason, message, weight, isGuess: false, object, path, others: [], isKnown: true };
  });
  // The controller has said what holds now, so an event on its own object may be about a fault that is cured.
  const isWorthAdding = (cause: TracedCause): boolean =>
    !replaced.has(cause) &&
    (cause.path.length > 1 ? cause.weight !== 'symptom' : cause.weight === 'cause' && !cause.isEvent);
  const onSubject = traced.filter(({ path }) => path.length === 1);
  return [...onSubject, ...found.filter(isWorthAdding), ...traced.filter(({ path }) => path.length > 1)];
}

function weightOf(reason: string, message: string, isOnSubject: boolean): Weight {
  // That something is going or gone is what a deletion is for, and otherwise follows from something else.
  if (/(NotExists|Terminating)$/.test(reason)) return 'symptom';
  const isVague = isOnSubject
    ? meaningOf(reason) === 'busy' && !/retry/i.test(reason)
    : /NotRunning$|^ContainerCreating$/.test(reason);
  return isVague && meaningOf(message) !== 'failure' ? 'symptom' : 'cause';
}
