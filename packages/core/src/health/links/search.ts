import { fieldsMatch } from '../../objects/query.js';
import { groupOf, type RawObject } from '../../objects/metadata.js';
import type { ApiKind } from '../../objects/resource.js';
import { matchesSelector } from '../../objects/selector.js';
import { objectsAt } from '../fields.js';
import type { KindHint } from '../hints.js';
import type { Found, RelativeQuery, Relatives } from '../relatives.js';
import { failed, guessed, waiting, type Judgement, type Sign } from '../signs.js';

export interface Link {
  readonly to: RawObject;
  /** What the relative does to the object that links to it, even if it is healthy itself. */
  readonly blame?: Sign | undefined;
}

type KeysOf = (object: RawObject) => readonly string[];
type Index = Map<string, RawObject[]>;

const indexes = new WeakMap<readonly RawObject[], Map<KeysOf, Index>>();

function indexOf(objects: readonly RawObject[], keysOf: KeysOf): Index {
  const known = indexes.get(objects) ?? new Map<KeysOf, Index>();
  let index = known.get(keysOf);
  if (index) return index;
  indexes.set(objects, known.set(keysOf, (index = new Map<string, RawObject[]>())));
  for (const object of objects) {
    for (const key of keysOf(object)) if (!index.get(key)?.push(object)) index.set(key, [object]);
  }
  return index;
}

/** Collects what one object's relatives add to its own signs. */
export class Search {
  readonly links: Link[] = [];
  readonly signs: Sign[] = [];
  readonly unanswered: RelativeQuery[] = [];

  constructor(
    readonly object: RawObject,
    readonly hint: KindHint,
    readonly relatives: Relatives,
    readonly judge: (object: RawObject) => Judgement,
  ) {}

  isHealthy(object: RawObject = this.object): boolean {
    return this.judge(object).health === 'Current';
  }

  follow(objects: Found, blame?: (relative: RawObject) => Sign | undefined): void {
    for (const to of objects ?? []) this.links.push({ to, blame: blame?.(to) });
  }

  /** In the object's namespace, unless the query names another. */
  async find(kind: ApiKind, query: Omit<RelativeQuery, 'kind'> = {}): Promise<Found> {
    const { name, selector, fields } = query;
    return (await this.ask(kind, query))?.filter(
      (object) =>
        (name === undefined || object.metadata.name === name) &&
        (!selector || matchesSelector(object.metadata.labels, selector)) &&
        (!fields || fieldsMatch(object, { fields })),
    );
  }

  /** By what no API server can select on. `keysOf` must be a constant, since an index is kept for it. */
  async findBy(kind: ApiKind, keysOf: KeysOf, key: string): Promise<readonly RawObject[]> {
    const all = await this.ask(kind, {});
    return all ? (indexOf(all, keysOf).get(key) ?? []) : [];
  }

  private async ask(kind: ApiKind, query: Omit<RelativeQuery, 'kind'>): Promise<Found> {
    const { namespace } = { namespace: this.object.metadata.namespace, ...query };
    const whole = { kind, ...query, namespace: kind.namespaced ? namespace : undefined };
    const found = await this.relatives.find(whole);
    if (!found) this.unanswered.push(whole);
    return found;
  }

  /** An object that this one needs. If there is none, that is a sign. */
  async needed(
    kind: ApiKind,
    name: string | undefined,
    namespace = this.object.metadata.namespace,
  ): Promise<RawObject | undefined> {
    if (name === undefined) return undefined;
    const found = await this.find(kind, { name, namespace });
    if (found?.length === 0) this.noteMissing(kind.kind, name);
    return found?.[0];
  }

  /** `isKindGuessed`: the reference did not say exactly which kind it means. */
  noteMissing(kind: string, name: string, isKindGuessed = false): void {
    const reason = `${kind}NotFound`;
    this.signs.push(
      this.relatives.isPartial
        ? guessed(waiting(reason, `${kind} ${name} is not among the others of its kind that were collected.`, 'detail'))
        : guessed(failed(reason, `${kind} ${name} does not exist.`), isKindGuessed),
    );
  }
}

/** By UID, or by kind and name where either side has lost its UID. */
export function isOwnedBy(object: RawObject, owner: RawObject): boolean {
  return objectsAt(object, 'metadata', 'ownerReferences').some(({ uid, kind, name, apiVersion }) =>
    uid && owner.metadata.uid
      ? uid === owner.metadata.uid
      : kind === owner.kind &&
        name === owner.metadata.name &&
        (typeof apiVersion !== 'string' || groupOf(apiVersion) === groupOf(owner.apiVersion)),
  );
}
