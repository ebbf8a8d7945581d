// What is remembered of a child.
import type { KubeObject, RawObject } from '../objects/metadata.js';
import { isJsonObject, type JsonObject } from '../support/json.js';
import { digestsOfSecret } from './digest.js';
import { FIELD_MANAGER } from './marks.js';

/** It may hold a Secret's values. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export interface ManagedFields {
  readonly manager?: string;
  readonly operation?: string;
  readonly subresource?: string;
  readonly time?: string;
  readonly fieldsV1?: JsonObject;
}

export interface StoredChild extends RawObject {
  readonly tracking: {
    /** Our entry in `managedFields`, as text, which is smaller. Undefined where they were left out, as from a dump. */
    readonly ownedFields: string | undefined;
    /** In place of a Secret's `data`. */
    readonly digests: Readonly<Record<string, string>> | undefined;
  };
}

export function isSecret({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): boolean {
  return apiVersion === 'v1' && kind === 'Secret';
}

export function managedFieldsOf({ metadata }: KubeObject): readonly ManagedFields[] | undefined {
  const { managedFields } = metadata as { managedFields?: unknown };
  return Array.isArray(managedFields) ? managedFields.filter(isJsonObject) : undefined;
}

export function isOurEntry({ manager, operation, subresource }: ManagedFields): boolean {
  return manager === FIELD_MANAGER && operation === 'Apply' && !subresource;
}

/** Keeps every field but the `managedFields` of others and the values of a Secret. */
export function trimChild(raw: KubeObject): StoredChild {
  if ('tracking' in raw) return raw as StoredChild;
  const entries = managedFieldsOf(raw);
  const ownedFields = entries && JSON.stringify(entries.find(isOurEntry)?.fieldsV1 ?? {});
  const metadata = { ...raw.metadata, managedFields: undefined };
  // On Node 20, a field that is added after a spread would give each child a hidden class of its own.
  if (!isSecret(raw)) return { tracking: { ownedFields, digests: undefined }, ...raw, metadata };

  const annotations = Object.entries(metadata.annotations ?? {}).filter(([name]) => name !== LAST_APPLIED);
  return {
    ...raw,
    metadata: { ...metadata, annotations: Object.fromEntries(annotations) },
    data: undefined,
    stringData: undefined,
    tracking: { ownedFields, digests: digestsOfSecret((raw as RawObject).data) },
  };
}
