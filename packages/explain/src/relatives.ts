// The search for causes reads from a source, like a provider's pass does.
import type { RawObject } from '@telltale/core';
import { LINKED, groupKindOf, isBuiltInGroup, verdictOf } from '@telltale/core/internal';
import type { ApiKind, Found, Reference, RelativeQuery, Relatives, Unchecked } from '@telltale/core/internal';
import { isEvent } from './events.js';
import { inOneVersion, isUsual, type KnownKind } from './kinds.js';
import type { ObjectSet } from './object-set.js';
import { uncheckedOf } from './source-reader.js';
import type { Lookup, ObjectQuery, ObjectSource } from './source.js';

type ByOwner = Map<string, RawObject[]>;

const ownerKey = ({ uid, name }: { uid: string; name: string }): string => `${uid} ${name}`;
const ownerKeysOf = ({ metadata }: RawObject): string[] => metadata.ownerReferences?.map(ownerKey) ?? [];

/** A cluster has too many of these to list them everywhere for one object's sake. */
const NUMEROUS = new Set(['Pod', 'ReplicaSet.apps']);

const MOST_GUESSED_KINDS = 5;

export class SourceRelatives implements Relatives {
  readonly isPartial: boolean;
  /** By `Kind.group`: what a wide search was not allowed to read. */
  readonly refusals = new Map<string, Unchecked>();
  private readonly owned = new Map<string | undefined, Promise<ByOwner>>();

  constructor(
    private readonly source: ObjectSource,
    /** Every namespace is at hand anyway. */
    private readonly isWide: boolean,
  ) {
    this.isPartial = source.isPartial;
  }

  /** The look-up behind a query, whose gap says why it went unanswered. */
  lookUp({ kind, namespace, name }: RelativeQuery): Promise<Lookup> {
    // One listing serves every object, so the server is not asked to select.
    const fields = kind === LINKED.Event ? { type: 'Warning' } : undefined;
    return this.source.look({ kind, namespace, name, fields, isGeneral: true });
  }

  async find(query: RelativeQuery): Promise<Found> {
    const { objects, gap } = await this.lookUp(query);
    const found = candidatesIn(objects, query);
    return found.length === 0 && gap ? undefined : found;
  }

  async ownedBy(owner: RawObject, kind?: ApiKind): Promise<readonly RawObject[]> {
    const { namespace } = owner.metadata;
    const key = ownerKey(owner.metadata);
    const owned = kind
      ? (await this.lookUp({ kind, namespace })).objects.indexed('owner and name', ownerKeysOf, key)
      : ((await this.ownedAround(owner))?.get(key) ?? []);
    return owned.filter(({ metadata }) => namespace === undefined || (metadata.namespace ?? namespace) === namespace);
  }

  async referredTo(reference: Reference): Promise<Found> {
    const { name, namespace } = reference;
    const { kinds, isExact } = kindsMeantBy(reference, await this.source.kinds());
    let isCertain = isExact;
    for (const known of inOneVersion(kinds)) {
      const where = known.namespaced ? namespace : undefined;
      const { objects, gap } = await this.search({ kind: known, namespace: where, name });
      const found = candidatesIn(objects, { kind: known, namespace: where, name });
      if (found.length > 0) return found;
      isCertain &&= !gap;
    }
    return isCertain ? [] : undefined;
  }

  async contentsOf(namespace: string): Promise<readonly RawObject[]> {
    const kinds = inOneVersion(await this.source.kinds()).filter(
      (kind) => kind.namespaced && !isEvent(kind) && kind.verbs.includes('list') && kind.verbs.includes('delete'),
    );
    const lookups = await Promise.all(kinds.map((kind) => this.search({ kind, namespace, isOnlyHere: true })));
    return lookups.flatMap(({ objects }) => objects.inNamespace(namespace));
  }

  private async search(query: ObjectQuery): Promise<Lookup> {
    const lookup = await this.source.look({ isGeneral: true, ...query });
    if (lookup.gap?.isRefusal) this.refusals.set(groupKindOf(query.kind), uncheckedOf(query.kind.kind, lookup.gap));
    return lookup;
  }

  /** Everything that the owner could own, by owner. */
  private ownedAround(owner: RawObject): Promise<ByOwner> | undefined {
    const namespace = this.isWide ? undefined : owner.metadata.namespace;
    // What an object outside namespaces owns may be anywhere. Only trouble is worth that search.
    if (!this.isWide && namespace === undefined && verdictOf(owner).health === 'Current') return undefined;
    const owned = this.owned.get(namespace) ?? this.indexByOwner(namespace);
    this.owned.set(namespace, owned);
    return owned;
  }

  private async indexByOwner(namespace: string | undefined): Promise<ByOwner> {
    const kinds = inOneVersion(await this.source.kinds())
      .filter((kind) => this.isPartial || isUsual(kind))
      .filter((kind) => (namespace === undefined ? this.isWide || !NUMEROUS.has(groupKindOf(kind)) : kind.namespaced));
    const index: ByOwner = new Map();
    for (const { objects } of await Promise.all(kinds.map((kind) => this.search({ kind, namespace })))) {
      for (const object of objects.all()) {
        for (const key of ownerKeysOf(object)) if (!index.get(key)?.push(object)) index.set(key, [object]);
      }
    }
    return index;
  }
}

/** All that may match, in the right namespace. The caller checks the rest. */
function candidatesIn(objects: ObjectSet, { namespace, name, selector, fields }: RelativeQuery): readonly RawObject[] {
  if (name !== undefined) {
    const named = objects.get({ namespace, name });
    // An object that was pasted without its namespace still means the others.
    if (named || namespace !== undefined) return named ? [named] : [];
    return objects.indexed('name', ({ metadata }) => [metadata.name], name);
  }
  if (!selector && !fields) return namespace === undefined ? objects.all() : objects.inNamespace(namespace);
  const candidates = objects.candidates({ namespace, labels: selector?.matchLabels, fields });
  return candidates.filter(({ metadata }) => namespace === undefined || metadata.namespace === namespace);
}

/** A field that names no kind may be called after the end of one, as `storeRef` is after SecretStore. */
function kindsMeantBy(
  { group, kind, isKindGuessed }: Reference,
  known: readonly KnownKind[],
): { kinds: KnownKind[]; isExact: boolean } {
  const exact = known.filter((other) => other.kind === kind && (group ?? other.group) === other.group);
  if (exact.length > 0 || !isKindGuessed) return { kinds: exact, isExact: exact.length > 0 };
  const ending = kind.replace(/(?<=.)(Id|Arn|Name)$/, '').toLowerCase();
  const alike = inOneVersion(known).filter(
    (other) => !isBuiltInGroup(other.group) && other.kind.toLowerCase().endsWith(ending),
  );
  return { kinds: alike.slice(0, MOST_GUESSED_KINDS), isExact: false };
}
