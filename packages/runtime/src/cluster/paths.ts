// Names and namespaces often come from a user's object. The server decodes `%2F` before it routes, so escaping them is
// not enough to keep their author from choosing what is asked for.
import { SyncError, type ObjectName } from '@telltale/core';
import type { ApiKind } from '@telltale/core/internal';

const partsOfKind = new WeakMap<ApiKind, { group: string; plural: string }>();

/** Whether `text` stays one segment of a path. No object has a name or a namespace that does not. */
export function isPathSegment(text: string): boolean {
  return !/^\.{0,2}$|[/%\p{Surrogate}]/u.test(text);
}

/** Where a group version is served, such as `/apis/apps/v1`. */
export function groupVersionPath(apiVersion: string): string {
  const parts = apiVersion.split('/');
  if (parts.length > 2 || !parts.every(isPathSegment)) throw invalid('API version', apiVersion);
  return `/${parts.length === 2 ? 'apis' : 'api'}/${parts.map(encodeURIComponent).join('/')}`;
}

/** Without a namespace, the objects of all namespaces. */
export function collectionPath(kind: ApiKind, namespace?: string): string {
  let parts = partsOfKind.get(kind);
  if (!parts) {
    parts = { group: groupVersionPath(kind.apiVersion), plural: segment('resource', kind.plural) };
    partsOfKind.set(kind, parts);
  }
  const scope = kind.namespaced && namespace ? `/namespaces/${segment('namespace', namespace)}` : '';
  return `${parts.group}${scope}/${parts.plural}`;
}

export function objectPath(kind: ApiKind, { name, namespace }: ObjectName): string {
  return `${collectionPath(kind, namespace)}/${segment('name', name)}`;
}

function segment(what: string, text: string): string {
  if (!isPathSegment(text)) throw invalid(what, text);
  return encodeURIComponent(text);
}

function invalid(what: string, text: string): SyncError {
  const rule =
    what === 'API version' ? 'write it as v1 or group/v1' : 'it may not be empty, "." or "..", or hold / or %';
  return SyncError.terminal('InvalidConfiguration', `${JSON.stringify(text)} is not a valid ${what}: ${rule}`);
}
