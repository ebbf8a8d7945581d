import type { ListQuery } from '../contract/ports.js';
import { isJsonObject, ownValue } from '../support/json.js';
import type { KubeObject, ObjectMeta } from './metadata.js';
import type { Resource } from './resource.js';
import { hasLabels } from './selector.js';

/** The part of a query that can be answered even for a malformed object. */
export function metadataMatches(metadata: ObjectMeta, { namespace, labels, ownerUid }: ListQuery): boolean {
  return (
    (namespace === undefined || metadata.namespace === namespace) &&
    hasLabels(metadata.labels, labels) &&
    (ownerUid === undefined || (metadata.ownerReferences?.some(({ uid }) => uid === ownerUid) ?? false))
  );
}

export function fieldsMatch(object: KubeObject, { fields = {} }: ListQuery): boolean {
  return Object.entries(fields).every(([path, wanted]) => fieldText(object, path) === wanted);
}

/** The field at `path` as a field selector sees it. One that is absent is empty. */
export function fieldText(object: KubeObject, path: string): string {
  const value = path
    .split('.')
    .reduce<unknown>((at, step) => (isJsonObject(at) ? ownValue(at, step) : undefined), object);
  return typeof value === 'string' ? value : JSON.stringify(value ?? '').replace(/^""$/, '');
}

/** Answers a query from raw objects. */
export function selectObjects(resource: Resource, candidates: Iterable<KubeObject>, query: ListQuery): KubeObject[] {
  const selected: KubeObject[] = [];
  for (const raw of candidates) {
    if (!metadataMatches(raw.metadata, query) || !fieldsMatch(raw, query)) continue;
    try {
      const object = resource.parse(raw);
      if (!query.index || query.index.valueOf(object) === query.index.equals) selected.push(object);
    } catch (error) {
      if (query.malformed !== 'skip') throw error;
    }
  }
  return selected;
}
