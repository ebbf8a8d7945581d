import { SyncError, jsonEqual, keyOf, ownValue } from '@telltale/core';
import type { KubeObject, ListQuery, ObjectMeta, RawObject, Resource } from '@telltale/core';
import { deepFreeze, fieldsMatch, metadataMatches } from '@telltale/core/internal';

/** An object that failed its schema. It stays in the cache, so that it is never taken for absent. */
class Malformed {
  constructor(
    readonly metadata: ObjectMeta,
    readonly error: SyncError,
  ) {}
}

export type Entry = KubeObject | Malformed;

export interface Change {
  key: string;
  previous: Entry | undefined;
  next: Entry | undefined;
  /** What a read that this may concern was subscribed to. */
  topics: string[];
}

interface Index {
  valuesOf(entry: Entry): (string | undefined)[];
  readonly buckets: Map<string, Set<string>>;
}

interface Lookup {
  index: string;
  value: string;
  keys: Iterable<string>;
  size: number;
}

/** A malformed object might have any value, so it is filed under this one and found by every look-up. */
const ANY_VALUE = '\0';

/** Read-only objects of one kind, by key. They are raw if it keeps primaries, else trimmed to what was declared. */
export class Store {
  private readonly entries = new Map<string, Entry>();
  private readonly indexes = new Map<string, Index>();
  private readonly listeners = new Set<(change: Change) => void>();

  constructor(
    readonly resource: Resource,
    private readonly id: number,
    private readonly keepsRaw: boolean,
  ) {}

  subscribe(listener: (change: Change) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** The entries as they are kept. */
  all(): IterableIterator<Entry> {
    return this.entries.values();
  }

  peek(key: string): Entry | undefined {
    return this.entries.get(key);
  }

  /** The declared fields of the object. Throws if it is malformed. */
  get(key: string): KubeObject | undefined {
    const entry = this.entries.get(key);
    return entry && this.view(entry);
  }

  topicOfKey(key: string): string {
    return `${this.id} ${key}`;
  }

  /** `onTopic` learns which changes could alter the answer, before a malformed match can throw. */
  list(query: ListQuery, onTopic?: (topic: string) => void): KubeObject[] {
    const { index, value, keys } = this.narrowest(query);
    onTopic?.(this.topic(index, value, query.namespace));
    const suspects = query.index ? this.bucket(index, ANY_VALUE) : [];
    if (query.index) onTopic?.(this.topic(index, ANY_VALUE, query.namespace));
    const objects: KubeObject[] = [];
    for (const key of [...keys, ...suspects]) {
      const entry = this.entries.get(key);
      if (!entry || !metadataMatches(entry.metadata, query)) continue;
      try {
        const object = this.view(entry);
        if (fieldsMatch(object, query)) objects.push(object);
      } catch (error) {
        if (query.malformed !== 'skip') throw error;
      }
    }
    return objects;
  }

  put(raw: RawObject): void {
    this.replace(keyOf(raw.metadata), deepFreeze(this.keepsRaw ? raw : this.trim(raw)));
  }

  remove(key: string): void {
    if (this.entries.has(key)) this.replace(key, undefined);
  }

  private trim(raw: RawObject): Entry {
    try {
      return this.resource.parse(raw);
    } catch (error) {
      return new Malformed(raw.metadata, SyncError.from(error));
    }
  }

  private view(entry: Entry): KubeObject {
    if (entry instanceof Malformed) throw entry.error;
    return this.keepsRaw ? this.resource.parse(entry) : entry;
  }

  private replace(key: string, next: Entry | undefined): void {
    const previous = this.entries.get(key);
    if (next) this.entries.set(key, next);
    else this.entries.delete(key);
    if (!this.keepsRaw && previous && next && sameButForVersion(previous, next)) return;

    const { namespace } = (next ?? previous)?.metadata ?? {};
    const topics = [this.topicOfKey(key)];
    for (const [name, index] of this.indexes) {
      const [before, after] = [previous ? index.valuesOf(previous) : [], next ? index.valuesOf(next) : []];
      for (const value of before) if (value !== undefined) unfile(index, value, key);
      for (const value of after) if (value !== undefined) file(index, value, key);
      for (const value of new Set([...before, ...after])) {
        if (value !== undefined) topics.push(this.topic(name, value, namespace), this.topic(name, value, undefined));
      }
    }
    this.announce({ key, previous, next, topics });
  }

  /** A listener that throws does not keep the others from hearing. */
  private announce(change: Change): void {
    const failures: unknown[] = [];
    for (const listener of this.listeners) {
      try {
        listener(change);
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
  }

  private topic(index: string, value: string, namespace: string | undefined): string {
    return `${this.id}|${index}|${namespace ?? ''}|${value}`;
  }

  /** The smallest set of keys that holds every match. Indexes are built when they are first wanted. */
  private narrowest({ index: own, ownerUid, labels = {}, namespace }: ListQuery): Lookup {
    if (own) return this.lookUp(`own:${own.name}`, own.equals, (entry) => [this.ownValueOf(entry, own)]);
    if (ownerUid !== undefined) {
      return this.lookUp('owner', ownerUid, ({ metadata }) => metadata.ownerReferences?.map(({ uid }) => uid) ?? []);
    }
    const byLabel = Object.entries(labels).map(([label, value]) =>
      this.lookUp(`label:${label}`, value, ({ metadata }) => [ownValue(metadata.labels, label)]),
    );
    return (
      byLabel.sort((left, right) => left.size - right.size)[0] ??
      (namespace === undefined
        ? this.lookUp('all', '', () => [''])
        : this.lookUp('namespace', namespace, ({ metadata }) => [metadata.namespace]))
    );
  }

  private ownValueOf(entry: Entry, own: NonNullable<ListQuery['index']>): string | undefined {
    try {
      return own.valueOf(this.view(entry));
    } catch {
      return ANY_VALUE;
    }
  }

  private lookUp(name: string, value: string, valuesOf: Index['valuesOf']): Lookup {
    if (!this.indexes.has(name)) {
      const index: Index = { valuesOf, buckets: new Map() };
      for (const [key, entry] of this.entries) {
        for (const found of valuesOf(entry)) if (found !== undefined) file(index, found, key);
      }
      this.indexes.set(name, index);
    }
    const keys = this.bucket(name, value);
    return { index: name, value, keys, size: keys.size };
  }

  private bucket(index: string, value: string): ReadonlySet<string> {
    return this.indexes.get(index)?.buckets.get(value) ?? NO_KEYS;
  }
}

const NO_KEYS: ReadonlySet<string> = new Set();

function file({ buckets }: Index, value: string, key: string): void {
  buckets.set(value, (buckets.get(value) ?? new Set<string>()).add(key));
}

function unfile({ buckets }: Index, value: string, key: string): void {
  const bucket = buckets.get(value);
  if (bucket?.delete(key) && bucket.size === 0) buckets.delete(value);
}

/** A change to fields that nobody declared wakes nobody. */
function sameButForVersion(previous: Entry, next: Entry): boolean {
  if (previous instanceof Malformed || next instanceof Malformed) return false;
  const { resourceVersion } = next.metadata;
  try {
    // Most changes are to the status, and need no copy to be told.
    if (!jsonEqual((previous as RawObject).status, (next as RawObject).status)) return false;
    return jsonEqual(next, { ...previous, metadata: { ...previous.metadata, resourceVersion } });
  } catch {
    // They are nested too deeply to compare.
    return false;
  }
}
