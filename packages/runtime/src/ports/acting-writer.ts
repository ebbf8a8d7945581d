import {
  SyncError,
  type DeleteOptions,
  type JsonObject,
  type KubeObject,
  type ObjectName,
  type RawObject,
  type Resource,
} from '@telltale/core';
import { Conflict, type ApplyRequest, type PassScope, type Writer } from '@telltale/core/internal';
import type { Cache } from '../cache/cache.js';
import type { ApiClient, CallOptions } from '../cluster/api-client.js';
import type { OwnEchoes } from '../controller/own-echoes.js';

/** Sends writes, and puts each reply in the cache before the pass goes on. */
export class ActingWriter implements Writer {
  constructor(
    private readonly api: ApiClient,
    private readonly cache: Cache,
    private readonly echoes: OwnEchoes,
    /** Throws without the right to write. */
    private readonly beforeSend?: () => void,
  ) {}

  async create(resource: Resource, object: JsonObject, scope: PassScope): Promise<RawObject> {
    const created = await this.api.create(resource, object, this.optionsOf(scope)).catch((error: unknown) => {
      this.doubtIfUnanswered(error, resource, object.metadata as Partial<ObjectName>);
      throw error;
    });
    this.cache.overlay(resource, created);
    return created;
  }

  patch(resource: Resource, target: KubeObject, patch: JsonObject, scope: PassScope): Promise<RawObject | undefined> {
    return this.send(resource, target, patch, false, scope);
  }

  async apply(resource: Resource, object: JsonObject, how: ApplyRequest, scope: PassScope): Promise<RawObject> {
    const applying = this.api.apply(resource, object, how, this.optionsOf(scope));
    const applied = await this.refreshOnConflict(applying, resource, object as RawObject, scope);
    if (!how.dryRun) this.cache.overlay(resource, applied);
    return applied;
  }

  patchStatus(
    resource: Resource,
    target: KubeObject,
    patch: JsonObject,
    scope: PassScope,
  ): Promise<RawObject | undefined> {
    return this.echoes.during(target.metadata.uid, () =>
      this.send(resource, target, patch, resource.statusSubresource, scope),
    );
  }

  async delete(resource: Resource, target: KubeObject, options: DeleteOptions, scope: PassScope): Promise<void> {
    const deleting = this.api.delete(resource, target, options, this.optionsOf(scope));
    const remains = await this.refreshOnConflict(deleting, resource, target, scope);
    // A kind without graceful deletion may answer with the object as it was.
    if (remains?.metadata.deletionTimestamp) this.cache.overlay(resource, remains);
    else this.cache.forget(resource, target.metadata);
  }

  private async send(
    resource: Resource,
    target: KubeObject,
    patch: JsonObject,
    status: boolean,
    scope: PassScope,
  ): Promise<RawObject | undefined> {
    const options = { signal: scope.signal, beforeSend: this.beforeSend, status };
    const patching = this.api.patch(resource, target.metadata, patch, options);
    const written = await this.refreshOnConflict(patching, resource, target, scope);
    if (written) {
      this.cache.overlay(resource, written);
      return written;
    }
    // The 404 of a subresource that the CRD lacks looks like that of a missing object.
    const existing = status ? await this.cache.refresh(resource, target.metadata, scope) : undefined;
    if (existing?.metadata.uid !== target.metadata.uid) {
      this.cache.forget(resource, target.metadata);
      return undefined;
    }
    throw SyncError.terminal(
      'RequestRefused',
      `The CRD of ${resource.kind} has no status subresource, but its declaration expects one`,
    );
  }

  /** The next pass must see what made this one fail, even if the watch lags or has gone silent. */
  private async refreshOnConflict<T>(
    write: Promise<T>,
    resource: Resource,
    target: KubeObject,
    scope: PassScope,
  ): Promise<T> {
    try {
      return await write;
    } catch (error) {
      this.doubtIfUnanswered(error, resource, target.metadata);
      if (error instanceof Conflict && this.cache.watches(resource)) {
        // If this fails too, the conflict repeats and backs off.
        await this.cache.refresh(resource, target.metadata, scope).catch(() => undefined);
      }
      throw error;
    }
  }

  /** The write may have landed, and a pass that did not see it could delete what it needs, or abandon a child. */
  private doubtIfUnanswered(error: unknown, resource: Resource, { namespace, name }: Partial<ObjectName>): void {
    if (name !== undefined && !isRefusal(error)) this.cache.doubt(resource, { namespace, name });
  }

  private optionsOf({ signal }: PassScope): CallOptions {
    return { signal, beforeSend: this.beforeSend };
  }
}

function isRefusal(error: unknown): boolean {
  const code = error instanceof SyncError ? error.code : undefined;
  return error instanceof Conflict || (code !== undefined && code < 500 && code !== 408);
}
