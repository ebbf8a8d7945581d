import { Secret, parseTimestamp, type KubeObject, type RawObject, type Resource } from '@telltale/core';
import { groupKindOf, inStoredVersion, type ApiKind } from '@telltale/core/internal';
import { asCoreEvent } from '../events.js';
import { kindsInFiles, type KnownKind } from '../kinds.js';
import { ObjectSet } from '../object-set.js';
import { collectCommand, type Gap, type Lookup, type ObjectQuery, type ObjectSource } from '../source.js';
import type { Damage, Found } from './file-reader.js';
import { LARGEST_DUMP, tooLarge } from './limits.js';
import { restoreUids } from './uids.js';

export interface Problem {
  file: string;
  line: number | undefined;
  message: string;
}

const ANY_KIND = '*';
const MOST_PROBLEMS = 100;
const NONE = new ObjectSet();

/** The objects of all the files, each once, and what may be missing from them. */
export class Dump implements ObjectSource {
  readonly isPartial = true;
  /** The first hundred. */
  readonly problems: Problem[] = [];
  problemCount = 0;
  skippedFiles = 0;
  objectsMet = 0;
  /** The newest time that records a past event. */
  newest = -Infinity;
  /** By `Kind.group`: an object is the same in every API version. */
  private readonly sets = new Map<string, ObjectSet>();
  private readonly inOneVersion = new Map<string, ObjectSet>();
  private readonly damagedKinds = new Set<string>();
  private size = 0;
  private held: readonly KnownKind[] | undefined;

  add({ object: given, size, newest }: Found): void {
    const object = asCoreEvent(given);
    this.objectsMet++;
    this.newest = Math.max(this.newest, newest);
    const key = groupKindOf(object);
    const objects = this.sets.get(key) ?? new ObjectSet();
    this.sets.set(key, objects);
    const known = objects.get(object.metadata);
    if (!known && (this.size += size) > LARGEST_DUMP) throw tooLarge();
    if (!known || !isOlder(object, known)) objects.put(object);
  }

  noteDamage(file: string, { line, message, kind = ANY_KIND, isOurs }: Damage): void {
    if (this.problemCount++ < MOST_PROBLEMS) this.problems.push({ file, line, message });
    if (isOurs) this.damagedKinds.add(kind);
  }

  finish(): void {
    restoreUids([...this.sets.values()].flatMap((set) => set.all()));
  }

  look({ kind, namespace, isGeneral }: ObjectQuery): Promise<Lookup> {
    const objects = isGeneral ? this.setOf(kind) : this.versionOf(kind);
    return Promise.resolve({ objects, gap: this.gapIn(objects, kind, namespace) });
  }

  /** kubectl prints a kind in its newest version, which need not be the one that its controller reads. */
  convertTo(kinds: readonly Resource[]): void {
    for (const kind of kinds.filter(({ versions }) => versions)) {
      const objects = this.setOf(kind);
      for (const object of objects.all()) {
        try {
          objects.put(inStoredVersion([kind], object));
        } catch {
          // It stays in its version, where the general rules judge it.
        }
      }
    }
  }

  kinds(): Promise<readonly KnownKind[]> {
    return Promise.resolve(this.kindsHeld);
  }

  get kindsHeld(): readonly KnownKind[] {
    return (this.held ??= kindsInFiles([...this.sets.values()].map((set) => set.all())));
  }

  secretsIn(namespace: string | undefined): readonly RawObject[] {
    return namespace === undefined ? this.setOf(Secret).all() : this.setOf(Secret).inNamespace(namespace);
  }

  private gapIn(objects: ObjectSet, kind: ApiKind, namespace: string | undefined): Gap | undefined {
    const gap = (why: string, isSlight: boolean): Gap => ({ why, command: collectCommand(kind, namespace), isSlight });
    if (objects.size === 0) {
      const other = this.setOf(kind).all()[0]?.apiVersion;
      return gap(other ? `the files hold it as ${other}, not as ${kind.apiVersion}` : 'the files hold none', false);
    }
    if (this.damagedKinds.has(kind.kind) || this.damagedKinds.has(ANY_KIND)) {
      return gap('one may be in a broken part of the files', true);
    }
    if (namespace === undefined || objects.inNamespace(namespace).length > 0) return undefined;
    return gap('the files hold none in this namespace', true);
  }

  private setOf(kind: Pick<KubeObject, 'apiVersion' | 'kind'>): ObjectSet {
    return this.sets.get(groupKindOf(kind)) ?? NONE;
  }

  /** A provider reads a kind in the version that it declares, and in no other. */
  private versionOf(kind: ApiKind): ObjectSet {
    const key = `${kind.apiVersion} ${kind.kind}`;
    let objects = this.inOneVersion.get(key);
    if (objects) return objects;
    const all = this.setOf(kind);
    const fitting = all.all().filter(({ apiVersion }) => apiVersion === kind.apiVersion);
    this.inOneVersion.set(key, (objects = fitting.length === all.size ? all : new ObjectSet(fitting)));
    return objects;
  }
}

/** Of two objects of one name: the one that was replaced, or the earlier version of the same. */
function isOlder({ metadata: left }: RawObject, { metadata: right }: RawObject): boolean {
  // A manifest beside the stored object has no time.
  const age = (parseTimestamp(right.creationTimestamp) ?? 0) - (parseTimestamp(left.creationTimestamp) ?? 0);
  if (age !== 0) return age > 0;
  // Versions are integers of any length.
  const [mine, theirs] = [left.resourceVersion, right.resourceVersion];
  return mine.length === theirs.length ? mine < theirs : mine.length < theirs.length;
}
