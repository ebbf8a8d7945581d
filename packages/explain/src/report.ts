// Explains every selected object: by its provider if it has one, and otherwise by the health rules.
import { MINUTE, compareText, isJsonObject, keyOf, parseTimestamp } from '@telltale/core';
import type { Condition, Health, Polarity, RawObject, Resource } from '@telltale/core';
import {
  CauseFinder,
  LINKED,
  NO_STATUS,
  groupKindOf,
  identityOf,
  likelyPolarityOf,
  polarityOf,
} from '@telltale/core/internal';
import type { HealthRules, Inquiry, RelativeQuery, Unchecked } from '@telltale/core/internal';
import { explainedCause, knownCausesOf, type ExplainedCause } from './causes.js';
import type { Examination, Examiner } from './examiner.js';
import { forecastOf, type Forecast } from './forecast.js';
import { Masks, type Mask } from './masking.js';
import type { Progress } from './progress.js';
import { SourceRelatives } from './relatives.js';
import { uncheckedOf } from './source-reader.js';
import type { ObjectSource } from './source.js';
import { ownedAmong, type Seen } from './subjects.js';
import { recentWarnings, type Warning } from './warnings.js';

export interface ExplainedObject extends Examination {
  /** `general` if it has none. */
  readonly provider: string;
  /** The provider's declaration of the kind. */
  readonly resource: Resource | undefined;
  readonly causes: readonly ExplainedCause[];
  readonly isGuess: boolean;
  /** Why the health is unknown, where no cause says so. */
  readonly remark?: string | undefined;
  readonly warnings: readonly Warning[];
  readonly forecast: Forecast | undefined;
  /** Must be applied to whatever text of an object is printed. */
  readonly mask: Mask;
  /** Of a condition of the object or of a relative. */
  readonly polarityOf: (object: RawObject, condition: Condition) => Polarity;
}

export interface SurveyRequest {
  readonly source: ObjectSource;
  readonly examiners: readonly Examiner[];
  readonly rules: HealthRules;
  /** No kind was asked for, so what is owned or has no status is left out. */
  readonly isOverview: boolean;
  readonly isNamed: boolean;
  /** Every namespace is at hand. */
  readonly isWide: boolean;
  readonly now: number;
  /** Also find warnings and forecasts, which only the text shows. */
  readonly inDetail: boolean;
  readonly progress: Progress;
}

export interface Report {
  /** The worst first. */
  readonly findings: readonly ExplainedObject[];
  /** The selected kinds of which nothing could be seen. */
  readonly unlisted: readonly Unchecked[];
  /** Other kinds in which causes could not be looked for. */
  readonly unsearched: readonly Unchecked[];
}

export const HEALTH_ORDER: readonly Health[] = ['Failed', 'InProgress', 'Terminating', 'Unknown', 'Current'];

/** A deletion that has taken this long is worth a word, even below an owner that is healthy without the object. */
const OVERDUE = 5 * MINUTE;
const NO_PASS = {
  deadlines: [],
  actions: [],
  drift: [],
  lacking: [],
  outside: [],
  reads: [],
  warnings: [],
  recurs: false,
  unseen: new Set<string>(),
  forecast: undefined,
};

export class Survey {
  private readonly relatives: SourceRelatives;
  private readonly finder: CauseFinder;
  private readonly masks: Masks;
  /** What the search below some listed object came by. */
  private readonly covered = new Set<string>();

  constructor(private readonly request: SurveyRequest) {
    const { source, isWide, rules, now } = request;
    this.relatives = new SourceRelatives(source, isWide);
    this.finder = new CauseFinder(this.relatives, rules, now);
    this.masks = new Masks(source);
  }

  async run({ objects, unlisted }: Seen): Promise<Report> {
    const { examiners, isOverview, progress, now } = this.request;
    const isOwned = isOverview ? ownedAmong(objects) : (): boolean => false;
    const findings: ExplainedObject[] = [];
    const leftOut: RawObject[] = [];
    for (const [index, object] of objects.entries()) {
      progress.show(() => `Explaining: ${index} of ${objects.length} objects`);
      const own = examiners.filter(
        ({ controller: { resource } }) => resource.kind === object.kind && resource.apiVersion === object.apiVersion,
      );
      for (const examiner of own) findings.push(await this.byProvider(examiner, object));
      if (own.length > 0) continue;
      const inquiry = isOwned(object) ? undefined : await this.finder.inquire(object);
      if (inquiry && !(isOverview && inquiry.verdict.reason === NO_STATUS))
        findings.push(await this.byRules(object, inquiry));
      else leftOut.push(object);
    }

    const blamed = new Set(findings.flatMap(({ causes }) => causes.map(({ object }) => object)));
    for (const object of leftOut) {
      const isOverdue =
        now - (parseTimestamp(object.metadata.deletionTimestamp) ?? now) > OVERDUE &&
        !this.covered.has(identityOf(object));
      if (isOverdue || (blamed.has(object) && !isOwned(object)))
        findings.push(await this.byRules(object, await this.finder.inquire(object)));
    }
    const unsearched = [...this.relatives.refusals.values()]
      .filter((refusal) => !unlisted.some(({ what, why }) => what === refusal.what && why === refusal.why))
      .sort((left, right) => compareText(left.what, right.what));
    return { findings: findings.sort(worstFirst), unlisted, unsearched };
  }

  private async byRules(object: RawObject, inquiry: Inquiry): Promise<ExplainedObject> {
    const { rules, now } = this.request;
    const { verdict } = inquiry;
    // A built-in kind without a status is done once it exists. A custom one may just not have been looked at.
    const health = verdict.reason === NO_STATUS && verdict.isGuess ? 'Unknown' : verdict.health;
    const causes = this.causesOf(inquiry, now, false);
    return {
      object,
      provider: 'general',
      resource: undefined,
      health,
      isGuess: verdict.isGuess && health !== 'Unknown',
      remark: health === 'Unknown' ? verdict.message : undefined,
      causes,
      unchecked: await this.uncheckedOf(inquiry.unanswered),
      mask: this.masks.over([object, ...causes.map((cause) => cause.object)]),
      polarityOf: (owner, condition) => likelyPolarityOf(owner, condition, rules),
      // Last, since Node 20 is very slow to add fields after a spread.
      ...NO_PASS,
    };
  }

  private async byProvider(examiner: Examiner, object: RawObject): Promise<ExplainedObject> {
    const { source, rules, now, isNamed, inDetail } = this.request;
    const { provider, controller } = examiner;
    const { resource } = controller;
    const examination = await examiner.examine(object, now);
    const { health, reads } = examination;
    const inquiry =
      health === 'Current' ? undefined : await this.finder.deepen(examination.object, knownCausesOf(examination));
    const causes = inquiry ? this.causesOf(inquiry, now, health === 'Unknown') : [];
    const isShown = inDetail && (isNamed || isNoteworthy(examination));
    // Whoever has to collect more should fetch the events with it.
    const events =
      examination.unseen.size > 0 && examination.unchecked.length > 0
        ? inquiry?.unanswered.filter(({ kind }) => kind === LINKED.Event)
        : [];
    const related = [...reads.flatMap((read) => read.object ?? []), ...causes.map((cause) => cause.object)];
    const added: Omit<ExplainedObject, keyof Examination> & Pick<ExplainedObject, 'causes' | 'unchecked'> = {
      provider,
      resource,
      causes,
      isGuess: false,
      unchecked: [...examination.unchecked, ...(await this.uncheckedOf(events ?? []))],
      warnings: isShown
        ? await recentWarnings(source, [{ resource, name: object.metadata, object }, ...reads], now)
        : [],
      forecast: isShown ? await forecastOf(examiner, object, examination) : undefined,
      mask: this.masks.over([object, ...related], controller),
      polarityOf: (owner, condition) =>
        groupKindOf(owner) === groupKindOf(object)
          ? polarityOf(resource, condition.type)
          : likelyPolarityOf(owner, condition, rules),
    };
    return Object.assign(examination, added);
  }

  private causesOf({ causes, visited }: Inquiry, now: number, isUnchecked: boolean): ExplainedCause[] {
    if (causes.length > 0) for (const object of visited) this.covered.add(identityOf(object));
    return causes.map((cause) => explainedCause(cause, now, isUnchecked));
  }

  private async uncheckedOf(unanswered: readonly RelativeQuery[]): Promise<Unchecked[]> {
    const byKind = new Map<string, RelativeQuery>();
    for (const query of unanswered)
      if (!byKind.has(groupKindOf(query.kind))) byKind.set(groupKindOf(query.kind), query);
    const unchecked: Unchecked[] = [];
    for (const query of byKind.values()) {
      const { gap } = await this.relatives.lookUp(query);
      if (gap && !gap.isSlight) unchecked.push(uncheckedOf(query.kind.kind, gap));
    }
    return unchecked;
  }
}

/** Whether it has anything to say beyond being healthy. */
export function isNoteworthy({ health, drift }: Examination): boolean {
  return health !== 'Current' || drift.length > 0;
}

/** The causes without the symptoms, unless there is nothing else. */
export function leadingCauses({ causes }: ExplainedObject): readonly ExplainedCause[] {
  const specific = causes.filter(({ isSymptom }) => !isSymptom);
  return specific.length > 0 ? specific : causes.filter(({ object }) => object === causes[0]?.object);
}

export function statusOf({ status }: RawObject): Record<string, unknown> {
  return isJsonObject(status) ? status : {};
}

function worstFirst(left: ExplainedObject, right: ExplainedObject): number {
  return (
    HEALTH_ORDER.indexOf(left.health) - HEALTH_ORDER.indexOf(right.health) ||
    compareText(keyOf(left.object.metadata), keyOf(right.object.metadata)) ||
    compareText(left.object.kind, right.object.kind)
  );
}
