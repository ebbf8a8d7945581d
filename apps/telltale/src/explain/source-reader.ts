import { NotAvailable, hasLabels, keyOf } from '@telltale/core';
import type { KubeObject, ListQuery, ObjectName, RawObject, Read, Resource } from '@telltale/core';
import type { ApiKind, PassScope, Reader, Unchecked } from '@telltale/core/host';
import { isSecret } from './masking.js';
import type { Gap, Source } from './source.js';

/** An object that a pass looked at, or looked for. */
export interface Sighting {
  readonly resource: Resource;
  readonly name: ObjectName;
  readonly object: RawObject | undefined;
}

/** What one pass read. */
export interface Trail {
  readonly sightings: Map<string, Sighting>;
  /** By kind. */
  readonly gaps: Map<string, Gap>;
}

export const COMMAND_FOLLOWS = '; to collect: ';

export function uncheckedOf(what: string, { why, command }: Gap): Unchecked {
  return { what, why: command ? why + COMMAND_FOLLOWS + command : why };
}

/** Answers a pass's reads from a source, and notes them. Passes on one reader must take turns. */
export class SourceReader implements Reader {
  private trail: Trail = { sightings: new Map(), gaps: new Map() };

  constructor(private readonly source: Source) {}

  /** Begins the trail of the next pass. */
  follow(): Trail {
    return (this.trail = { sightings: new Map(), gaps: new Map() });
  }

  async get(read: Read, name: ObjectName, scope: PassScope): Promise<KubeObject | undefined> {
    const { resource, labels } = read;
    // One listing serves every object that is explained, but what is read live may be allowed by name only.
    const only = read.source === 'live' ? name.name : undefined;
    const { objects, gap } = await this.source.look({ kind: resource, namespace: name.namespace, name: only, labels });
    const found = objects.get(name);
    const object = found && hasLabels(found.metadata.labels, labels) ? found : undefined;
    if (!found && gap) this.noteGap(resource, gap, scope);
    this.sight({ resource, name, object });
    return object && resource.parse(object);
  }

  async list({ resource, labels, source }: Read, given: ListQuery, scope: PassScope): Promise<KubeObject[]> {
    const query = { ...given, labels: { ...given.labels, ...labels } };
    const selection = source === 'live' ? { labels: query.labels, fields: query.fields } : { labels };
    const { objects, gap } = await this.source.look({ kind: resource, namespace: query.namespace, ...selection });
    const matches = objects.select(resource, query);
    if (matches.length === 0 && gap) this.noteGap(resource, gap, scope);
    for (const { metadata } of matches) this.sight({ resource, name: metadata, object: objects.get(metadata) });
    return matches;
  }

  async fresh(kind: ApiKind, name: ObjectName): Promise<RawObject | undefined> {
    return (await this.source.look({ kind, namespace: name.namespace, name: name.name })).objects.get(name);
  }

  private sight(sighting: Sighting): void {
    this.trail.sightings.set(`${sighting.resource.kind} ${keyOf(sighting.name)}`, sighting);
  }

  private noteGap(resource: Resource, gap: Gap, scope: PassScope): void {
    // Dumps and read-only roles leave Secrets out on purpose, so they are like facts outside the cluster.
    if (isSecret(resource)) {
      const { what, why } = uncheckedOf(resource.kind, { ...gap, why: `${gap.why} (keep Secrets out of tickets)` });
      throw new NotAvailable(what, why);
    }
    this.trail.gaps.set(resource.kind, gap);
    scope.assumeNone?.(resource);
  }
}
