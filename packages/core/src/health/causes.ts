// From an object, through its relatives, to the deepest cause.
import { groupKindOf, isBeingDeleted, type RawObject } from '../objects/metadata.js';
import { failsInEventsAlone, warningsAbout } from './events.js';
import { hintFor } from './hints.js';
import { followLinks } from './links/follow.js';
import { isAttempt } from './links/owned.js';
import { Search, type Link } from './links/search.js';
import { ranked, withKnown, type KnownCause, type TracedCause } from './ranking.js';
import type { RelativeQuery, Relatives } from './relatives.js';
import { judgementFrom, type Judgement, type Sign, type Verdict } from './signs.js';
import { judge, type HealthRules } from './verdict.js';

export interface Inquiry {
  /** Worse than the object's own if its relatives show what its status does not: a Service without a ready pod. */
  readonly verdict: Verdict;
  /** The deepest and most specific first. Symptoms come last. */
  readonly causes: readonly TracedCause[];
  /** Every object that was looked at. */
  readonly visited: readonly RawObject[];
  /** What could not be looked up. */
  readonly unanswered: readonly RelativeQuery[];
}

interface Inspection {
  readonly judgement: Judgement;
  readonly links: readonly Link[];
  readonly unanswered: readonly RelativeQuery[];
}

interface Visit extends Link {
  readonly path: readonly RawObject[];
}

/** What a walk has gathered so far. */
interface Walk {
  readonly visits: Map<string, Visit>;
  /** For an object that others on the way link to as well: the length of the longest path that led to it. */
  readonly depths: Map<RawObject, number>;
  readonly found: TracedCause[];
  readonly unanswered: RelativeQuery[];
}

const DEEPEST = 10;
const MOST_VISITED = 2000;

/** The same for an object in any API version. */
export function identityOf(object: RawObject): string {
  return `${groupKindOf(object)}/${object.metadata.namespace ?? ''}/${object.metadata.name}`;
}

/** Looks at each object once, however many others lead to it. Use one for one moment in time. */
export class CauseFinder {
  private readonly judgements = new Map<RawObject, Judgement>();
  private readonly inspections = new Map<RawObject, Inspection>();

  constructor(
    private readonly relatives: Relatives,
    private readonly rules: HealthRules = {},
    private readonly now?: number,
  ) {}

  readonly judge = (object: RawObject): Judgement => {
    const judgement = this.judgements.get(object) ?? judge(object, this.rules);
    this.judgements.set(object, judgement);
    return judgement;
  };

  async inquire(subject: RawObject): Promise<Inquiry> {
    const walk: Walk = { visits: new Map(), depths: new Map(), found: [], unanswered: [] };
    await this.descend(walk, [subject]);
    const causes = ranked(walk.found, walk.depths);
    const verdict = verdictGiven((await this.inspect(subject)).judgement, causes);
    return inquiryFrom(walk, verdict, verdict.health === 'Current' ? [] : causes);
  }

  /** For an object that its own controller does not call healthy: looks below it, and below what that blames. */
  async deepen(object: RawObject, known: readonly KnownCause[]): Promise<Inquiry> {
    // A copy, since others that lead to the object must find the usual verdict.
    const subject = { ...object };
    const own = this.judge(subject);
    if (own.health === 'Current') this.judgements.set(subject, { ...own, health: 'InProgress' });
    const walk: Walk = { visits: new Map(), depths: new Map(), found: [], unanswered: [] };
    await this.descend(walk, [subject]);
    for (const { object: blamed } of known) {
      if (blamed.metadata.uid !== '') await this.descend(walk, [subject, blamed]);
    }
    const pathTo = (blamed: RawObject): readonly RawObject[] =>
      walk.visits.get(identityOf(blamed))?.path ?? [subject, blamed];
    return inquiryFrom(walk, own, ranked(withKnown(walk.found, known, pathTo), walk.depths));
  }

  /** Breadth first from the end of `start`, so that each object is reached by its shortest path. */
  private async descend({ visits, depths, found, unanswered }: Walk, start: readonly RawObject[]): Promise<void> {
    const queue: Visit[] = [];
    const reach = (link: Link, above: readonly RawObject[]): void => {
      const identity = identityOf(link.to);
      const known = visits.get(identity)?.to;
      if (known && !above.includes(known)) depths.set(known, Math.max(depths.get(known) ?? 0, above.length + 1));
      if (known) return;
      const visit = { to: link.to, blame: link.blame, path: [...above, link.to] };
      visits.set(identity, visit);
      queue.push(visit);
    };
    for (const to of start.slice(-1)) reach({ to }, start.slice(0, -1));
    for (const { to: object, path, blame } of queue) {
      const trace = (sign: Sign): number => found.push({ object, path, others: [], ...sign });
      if (blame) trace(blame);
      // What merely stands in a deletion's way does so whether it is well or not.
      if (blame?.health === 'Terminating' && !isBeingDeleted(object)) continue;
      const inspection = await this.inspect(object);
      inspection.judgement.signs.forEach(trace);
      unanswered.push(...inspection.unanswered);
      if (path.length > DEEPEST) continue;
      for (const link of inspection.links.slice(0, Math.max(0, MOST_VISITED - visits.size))) reach(link, path);
    }
  }

  private async inspect(object: RawObject): Promise<Inspection> {
    const known = this.inspections.get(object);
    if (known) return known;
    const own = this.judge(object);
    const search = new Search(object, hintFor(object, this.rules.hints), this.relatives, this.judge);
    await followLinks(search);
    const warnings =
      own.health !== 'Current' || failsInEventsAlone(object, own) ? await warningsAbout(search, this.now) : [];
    const news = warnings.filter(({ message }) => !own.signs.some((sign) => sign.message.includes(message)));
    const all = judgementFrom([...own.signs, ...news, ...search.signs], own);
    // Events and relatives explain a verdict. They change only one that found nothing wrong.
    const judgement = own.signs.length > 0 ? { ...all, health: own.health, isGuess: own.isGuess } : all;
    // Where links are many, those to unhealthy objects must not be the ones that are left out.
    const isWell = ({ to }: Link): number => Number(search.isHealthy(to));
    const links = search.links.sort((left, right) => isWell(left) - isWell(right));
    const inspection = { judgement, links, unanswered: search.unanswered };
    this.inspections.set(object, inspection);
    return inspection;
  }
}

function inquiryFrom({ visits, unanswered }: Walk, verdict: Verdict, causes: readonly TracedCause[]): Inquiry {
  return { verdict, causes, unanswered, visited: [...visits.values()].map(({ to }) => to) };
}

/** What is owned is listed only through its owner, so an owner that looks well must not hide it. */
function verdictGiven({ health, reason, message, isGuess }: Judgement, causes: readonly TracedCause[]): Verdict {
  const [first] = causes;
  const isContradicted = (health === 'Current' || health === 'Unknown') && first && !causes.every(isRoutine);
  return isContradicted
    ? { health: 'InProgress', reason: first.reason, message: first.message, isGuess: true }
    : { health, reason, message, isGuess };
}

/** Healthy owners start runs and delete what they no longer need. */
function isRoutine({ weight, health, path }: TracedCause): boolean {
  return weight !== 'cause' && (health === 'Terminating' || (health !== 'Failed' && path.slice(1).some(isAttempt)));
}
