import type { Condition } from '../conditions/condition.js';
import type { Health } from '../objects/resource.js';

/** What is said of one object. */
export interface Verdict {
  readonly health: Health;
  readonly reason: string;
  /** It holds no elapsed time, so it changes only when the object does. */
  readonly message: string;
  /** It rests on what a name usually means, not on what the kind's API documents. */
  readonly isGuess: boolean;
}

/** A `cause` names what went wrong, a `detail` may, and a `symptom` says only that something did. */
export type Weight = 'cause' | 'detail' | 'symptom';

/** One thing in an object that speaks against its health. */
export interface Sign extends Verdict {
  readonly weight: Weight;
  /** It comes from an event, which may outlive what it reports. */
  readonly isEvent?: boolean;
  /** For a state that comes and goes while one fault lasts: the same words for all of them. */
  readonly steady?: { readonly reason: string; readonly message: string };
}

export interface Judgement extends Verdict {
  /** The most specific first. A healthy object has none. */
  readonly signs: readonly Sign[];
}

/** The reason of a verdict on an object that has no status to judge. */
export const NO_STATUS = 'NoStatus';

const WEIGHTS: readonly Weight[] = ['cause', 'detail', 'symptom'];
const WORST_FIRST: readonly Health[] = ['Terminating', 'Failed', 'InProgress', 'Unknown'];

export function failed(reason: string, message: string, weight: Weight = 'cause'): Sign {
  return { health: 'Failed', reason, message, weight, isGuess: false };
}

export function waiting(reason: string, message: string, weight: Weight = 'symptom'): Sign {
  return { health: 'InProgress', reason, message, weight, isGuess: false };
}

export function terminating(reason: string, message: string, weight: Weight = 'cause'): Sign {
  return { health: 'Terminating', reason, message, weight, isGuess: false };
}

export function guessed<Said extends Verdict>(said: Said, isGuess = true): Said {
  return { ...said, isGuess };
}

/** A condition in its own words. */
export function signOf({ type, status, reason, message }: Condition, health: Health, weight: Weight = 'cause'): Sign {
  return { health, reason: reason ?? type, message: message ?? `${type} is ${status}.`, weight, isGuess: false };
}

export function healthy(reason: string, message = ''): Judgement {
  return { health: 'Current', reason, message, isGuess: false, signs: [] };
}

export function byWeight(left: { weight: Weight }, right: { weight: Weight }): number {
  return WEIGHTS.indexOf(left.weight) - WEIGHTS.indexOf(right.weight);
}

/** The worst health among the signs, in the words of the most specific one. Without a sign, `otherwise`. */
export function judgementFrom(found: readonly (Sign | false | undefined)[], otherwise: Judgement): Judgement {
  const signs = found.filter((sign) => !!sign).sort(byWeight);
  const [first] = signs;
  if (!first) return otherwise;
  const health = WORST_FIRST.find((worst) => signs.some((sign) => sign.health === worst)) ?? first.health;
  return { health, reason: first.reason, message: first.message, isGuess: signs.every((sign) => sign.isGuess), signs };
}
