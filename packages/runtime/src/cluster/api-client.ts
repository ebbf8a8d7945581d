import { Interruption, SECOND, SyncError, isJsonObject, keyOf } from '@telltale/core';
import type { DeleteOptions, JsonObject, KubeObject, ObjectName, RawObject } from '@telltale/core';
import { KIND_NOT_INSTALLED, errorOfAnswer, errorOfNetwork, hasReason, type ApiKind } from '@telltale/core/internal';
import { through } from '../network/proxies.js';
import { FIELD_MANAGER, OWNER_KIND_LABEL, type ApplyRequest } from '@telltale/core/internal';
import { confirmMissingKind } from './missing-kind.js';
import { collectionPath, isPathSegment, objectPath } from './paths.js';
import { acceptOf, type ApiRequest, type CallOptions, type Lane } from './request.js';
import type { Transport } from './transport.js';

export type { CallOptions } from './request.js';

export interface Selection {
  namespace?: string | undefined;
  labelSelector?: string | undefined;
  fieldSelector?: string | undefined;
}

export interface Page {
  items: RawObject[];
  resourceVersion: string;
}

export interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: RawObject;
}

interface ListBody {
  items: RawObject[] | null;
  metadata: { resourceVersion: string; continue?: string };
}

const APPLY_PATCH = 'application/apply-patch+yaml';
const PAGE_SIZE = 500;
const SHORTEST_WATCH_SECONDS = 8;
const LONGEST_WATCH_SECONDS = 12;
const WATCH_GRACE = 3 * SECOND;

/** The Kubernetes API on plain JSON, without `managedFields`. Failures are sync errors or conflicts. */
export class ApiClient {
  constructor(
    private readonly transport: Transport,
    private readonly user?: string,
  ) {}

  /** A client on the same connections, whose every request is made as `user`. */
  impersonating(user: string): ApiClient {
    return new ApiClient(this.transport, user);
  }

  /** Makes the next request in `lane` open a new connection. */
  dropIdle(lane: Lane): void {
    this.transport.dropIdle(lane);
  }

  /**
   * Any other request. `attempt` starts the message of an error, as in "evicting Pod a/b". With `knownMissing`, a 404
   * for the kind is believed without asking discovery again.
   */
  async call(attempt: string, request: ApiRequest & { knownMissing?: boolean }): Promise<unknown> {
    const sent = this.user === undefined ? request : { ...request, impersonate: this.user };
    const answer = await this.transport.send(sent).catch((error: unknown) => {
      request.signal.throwIfAborted();
      throw error instanceof SyncError || error instanceof Interruption
        ? error
        : errorOfNetwork(attempt + through(this.transport.proxy), error);
    });
    if (answer.code < 200 || answer.code >= 300) {
      const error = errorOfAnswer(attempt, answer);
      if (!hasReason(error, KIND_NOT_INSTALLED) || request.knownMissing) throw error;
      throw await confirmMissingKind(this, attempt, request, error);
    }
    if (request.onLine || isJsonObject(answer.body)) return answer.body;
    throw SyncError.transient(
      'ApiUnavailable',
      `${attempt}: the answer is not JSON; is the server a Kubernetes API server?`,
    );
  }

  async get(kind: ApiKind, name: ObjectName, options: CallOptions): Promise<RawObject | undefined> {
    // No object can have such a name.
    if (!isPathSegment(name.name)) return undefined;
    return this.object('reading', kind, name, {
      method: 'GET',
      path: objectPath(kind, name),
      ...settingsOf(options),
    }).catch(unlessGone);
  }

  async *list(
    kind: ApiKind,
    { namespace, ...selectors }: Selection,
    options: CallOptions & { knownMissing?: boolean },
  ): AsyncGenerator<Page> {
    let next: string | undefined;
    do {
      const path = collectionPath(kind, namespace) + queryOf({ ...selectors, limit: PAGE_SIZE, continue: next });
      const { items, metadata } = (await this.call(`listing ${kind.plural}`, {
        knownMissing: options.knownMissing,
        method: 'GET',
        path,
        accept: acceptOf(kind, 'list'),
        ...settingsOf(options),
      })) as ListBody;
      yield { items: (items ?? []).map((item) => tidy(kind, item)), resourceVersion: metadata.resourceVersion };
      next = metadata.continue;
    } while (next);
  }

  /** One short watch, which the server ends. One that it does not end in time has gone silent, and is abandoned. */
  async watch(
    kind: ApiKind,
    { namespace, ...selectors }: Selection,
    resourceVersion: string,
    onEvent: (event: WatchEvent) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const attempt = `watching ${kind.plural}`;
    const timeoutSeconds =
      SHORTEST_WATCH_SECONDS + Math.round(Math.random() * (LONGEST_WATCH_SECONDS - SHORTEST_WATCH_SECONDS));
    const query = queryOf({
      ...selectors,
      watch: 'true',
      allowWatchBookmarks: 'true',
      resourceVersion,
      timeoutSeconds,
    });
    const onLine = (line: string): void => {
      const event = JSON.parse(line) as WatchEvent | { type: 'ERROR'; object: { code: number } };
      if (event.type === 'ERROR') throw errorOfAnswer(attempt, { code: event.object.code, body: event.object });
      onEvent({ type: event.type, object: tidy(kind, event.object) });
    };
    const timeout = timeoutSeconds * SECOND + WATCH_GRACE;
    await this.call(attempt, {
      method: 'GET',
      path: collectionPath(kind, namespace) + query,
      accept: acceptOf(kind, 'watch'),
      signal,
      timeout,
      onLine,
    });
  }

  async create(kind: ApiKind, object: JsonObject, options: CallOptions): Promise<RawObject> {
    const name = object.metadata as ObjectName;
    return this.object('creating', kind, name, {
      method: 'POST',
      path: collectionPath(kind, name.namespace),
      body: object,
      ...settingsOf(options),
    });
  }

  /** A JSON merge patch. Undefined if the object is gone. */
  async patch(
    kind: ApiKind,
    name: ObjectName,
    patch: JsonObject,
    { signal, timeout, lane, beforeSend, status }: CallOptions & { status?: boolean },
  ): Promise<RawObject | undefined> {
    const path = objectPath(kind, name) + (status ? '/status' : '');
    const request: ApiRequest = { method: 'PATCH', path, body: patch, signal, timeout, lane, beforeSend };
    return this.object(status ? 'writing the status of' : 'patching', kind, name, request).catch(unlessGone);
  }

  /** A forced server-side apply that refuses unknown fields. */
  async apply(kind: ApiKind, object: JsonObject, { dryRun }: ApplyRequest, options: CallOptions): Promise<RawObject> {
    const name = object.metadata as ObjectName;
    const query = { fieldManager: FIELD_MANAGER, fieldValidation: 'Strict', dryRun: dryRun && 'All' };
    const request =
      dryRun === 'create'
        ? ({ method: 'POST', path: collectionPath(kind, name.namespace) + queryOf(query) } as const)
        : ({
            method: 'PATCH',
            path: objectPath(kind, name) + queryOf({ ...query, force: 'true' }),
            contentType: APPLY_PATCH,
          } as const);
    return this.object('applying', kind, name, { ...request, body: object, ...settingsOf(options) });
  }

  /** Deletes the object with this UID. Returns what the server last said of it, if anything. */
  async delete(
    kind: ApiKind,
    { metadata }: KubeObject,
    how: DeleteOptions,
    options: CallOptions,
  ): Promise<RawObject | undefined> {
    const { unchanged, ...rest } = how;
    const preconditions = { uid: metadata.uid, resourceVersion: unchanged ? metadata.resourceVersion : undefined };
    const body = { apiVersion: 'v1', kind: 'DeleteOptions', preconditions, ...rest };
    const request: ApiRequest = { method: 'DELETE', path: objectPath(kind, metadata), body, ...settingsOf(options) };
    const reply = (await this.call(`deleting ${kind.kind} ${keyOf(metadata)}`, request).catch(unlessGone)) as
      RawObject | undefined;
    return reply && reply.kind !== 'Status' ? tidy(kind, reply) : undefined;
  }

  private async object(verb: string, kind: ApiKind, name: ObjectName, request: ApiRequest): Promise<RawObject> {
    const attempt = `${verb} ${kind.kind} ${keyOf(name)}`;
    return tidy(kind, (await this.call(attempt, request)) as RawObject);
  }
}

/** Not by spreading: a pass hands in its whole record, whose signal is a getter. */
function settingsOf({ signal, timeout, lane, beforeSend }: CallOptions): CallOptions {
  return { signal, timeout, lane, beforeSend };
}

function queryOf(parameters: Record<string, string | number | undefined>): string {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== '');
  return `?${given.map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`).join('&')}`;
}

/** The server leaves the kind out of the listed items of built-in kinds. */
function tidy({ apiVersion, kind }: ApiKind, object: RawObject): RawObject {
  object.apiVersion = apiVersion;
  object.kind = kind;
  const { metadata } = object;
  if (!('managedFields' in metadata)) return object;
  // Those of a child tell whether our fields still stand. No copy or JSON of it has them.
  if (metadata.labels?.[OWNER_KIND_LABEL]) Object.defineProperty(metadata, 'managedFields', { enumerable: false });
  // Not deleted, since V8 would then keep the object in a larger and slower form.
  else metadata.managedFields = undefined;
  return object;
}

function unlessGone(error: unknown): undefined {
  if (hasReason(error, 'NotFound')) return undefined;
  throw error;
}
