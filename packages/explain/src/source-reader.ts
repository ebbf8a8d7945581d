import { NotAvailable, Secret, hasLabels, keyOf } from '@telltale/core';
import type { KubeObject, ListQuery, ObjectName, RawObject, Read, Resource } from '@telltale/core';
import {
  groupKindOf,
  isRecordedUid,
  type ApiKind,
  type PassScope,
  type Reader,
  type Unchecked,
} from '@telltale/core/internal';
import { isSecret } from './masking.js';
import { collectCommand, type Gap, type ObjectSource } from './source.js';

/** An object that a pass looked at, or looked for. */
export interface ObjectRead {
  readonly resource: Resource;
  readonly name: ObjectName;
  readonly object: RawObject | undefined;
}

/** What one pass read. */
export interface Trail {
  readonly reads: Map<string, ObjectRead>;
  /** By kind. */
  readonly gaps: Map<string, Gap>;
}

export const COMMAND_FOLLOWS = '; to collect: ';

export function uncheckedOf(what: string, { why, command }: Gap): Unchecked {
  return { what, why: command ? why + COMMAND_FOLLOWS + command : why };
}

/** Answers a pass's reads from a source, and notes them. Passes on one reader must take turns. */
export class SourceReader implements Reader {
  trail: Trail = emptyTrail();

  constructor(private readonly source: ObjectSource) {}

  /** Begins the trail of the next pass. */
  follow(): Trail {
    return (this.trail = emptyTrail());
  }

  async get(read: Read, name: ObjectName, scope: PassScope): Promise<KubeObject | undefined> {
    const { resource, labels } = read;
    // One listing serves every object that is explained, but what is read live may be allowed by name only.
    const only = read.source === 'live' ? name.name : undefined;
    const { objects, gap } = await this.source.look({ kind: resource, namespace: name.namespace, name: only, labels });
    const found = objects.get(name);
    const object = found && hasLabels(found.metadata.labels, labels) ? found : undefined;
    if (!found && gap) this.noteGap(read, gap, scope, name);
    this.noteRead({ resource, name, object });
    return object && resource.parse(object);
  }

  async list(read: Read, given: ListQuery, scope: PassScope): Promise<KubeObject[]> {
    const { resource, labels, source } = read;
    // Node 20 is very slow to add a field after a spread.
    const query = Object.assign({}, given, { labels: Object.assign({}, given.labels, labels) });
    // Nothing belongs to an object that does not exist yet, whatever was collected.
    if ([query.ownerUid ?? '', ...Object.values(query.labels)].some(isRecordedUid)) return [];
    const selection = source === 'live' ? { labels: query.labels, fields: query.fields } : { labels };
    const { objects, gap } = await this.source.look({ kind: resource, namespace: query.namespace, ...selection });
    const matches = objects.select(resource, query);
    if (matches.length === 0 && gap) this.noteGap(read, gap, scope);
    for (const { metadata } of matches) this.noteRead({ resource, name: metadata, object: objects.get(metadata) });
    return matches;
  }

  async fresh(kind: ApiKind, name: ObjectName): Promise<RawObject | undefined> {
    return (await this.source.look({ kind, namespace: name.namespace, name: name.name })).objects.get(name);
  }

  private noteRead(read: ObjectRead): void {
    this.trail.reads.set(`${groupKindOf(read.resource)} ${keyOf(read.name)}`, read);
  }

  private noteGap({ resource, dispensable }: Read, gap: Gap, scope: PassScope, name?: ObjectName): void {
    if (isSecret(resource)) throw secretOutOfSight(gap, name);
    this.trail.gaps.set(resource.kind, dispensable ? Object.assign({}, gap, { isSlight: true }) : gap);
    scope.assumeNone?.(resource);
  }
}

function emptyTrail(): Trail {
  return { reads: new Map(), gaps: new Map() };
}

/** Dumps and read-only roles leave Secrets out on purpose, so they are like facts outside the cluster. */
function secretOutOfSight(gap: Gap, name: ObjectName | undefined): NotAvailable {
  const { what, why } = uncheckedOf(name ? `Secret ${keyOf(name)}` : 'Secret', {
    why: gap.isRefusal ? gap.why : `${gap.why} (keep Secrets out of tickets)`,
    command: name ? collectCommand(Secret, name.namespace, name.name) : gap.command,
  });
  return new NotAvailable(what, why);
}
