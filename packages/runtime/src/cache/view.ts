import { SECOND, SyncError, type LabelSelector } from '@telltale/core';
import { KIND_NOT_INSTALLED } from '@telltale/core/internal';
import type { Feed } from './feed.js';
import type { Store } from './store.js';

const CRD_POLL = 5 * SECOND;

/** A store with the feeds that fill it, as one reader declared it. */
export class View {
  constructor(
    readonly store: Store,
    readonly selector: LabelSelector,
    private readonly feeds: readonly Feed[],
    private readonly optional: boolean,
    private readonly dispensable: boolean = false,
  ) {}

  /** The namespaces that are watched; undefined stands for all. */
  get namespaces(): (string | undefined)[] {
    return this.feeds.map(({ replica }) => replica.scope.namespace);
  }

  /** Why it does not follow the cluster; undefined if it does. */
  get unready(): string | undefined {
    if (this.isDoneWithout) return undefined;
    const stale = this.feeds.find(({ isStale }) => isStale);
    return (
      this.unreadable ?? (stale && `the cache of ${stale.kind.plural} is stale: ${stale.problem ?? 'no watch works'}`)
    );
  }

  private get isDoneWithout(): boolean {
    return this.dispensable && this.feeds.some(({ isForbidden }) => isForbidden);
  }

  /** Why it cannot be read yet; undefined once it can. */
  private get unreadable(): string | undefined {
    const { kind, plural } = this.store.resource;
    const feed = this.feeds.find(({ state }) => state === 'listing' || (state === 'missing' && !this.optional));
    if (!feed) return undefined;
    return feed.state === 'missing' ? `the CRD of ${kind} is not installed` : (feed.problem ?? `listing ${plural}`);
  }

  /** Whether the cache may be behind the cluster in a way that calls for a live read of `key`, or of any key. */
  isUncertain(key?: string): boolean {
    return this.feeds.some((feed) => (feed.isStale && feed.state === 'synced') || feed.replica.isUncertain(key));
  }

  /** `listener` hears when a cache that was stale follows the cluster again. */
  onRecovery(listener: () => void): void {
    for (const feed of this.feeds) feed.recoveryListeners.add(listener);
  }

  /** Throws where an empty answer would be a lie. */
  assertCovers(namespace: string | undefined): void {
    const { kind } = this.store.resource;
    const { unreadable } = this;
    if (unreadable !== undefined && this.isDoneWithout)
      throw SyncError.transient('Forbidden', unreadable, { code: 403 });
    if (unreadable !== undefined)
      throw SyncError.waiting(KIND_NOT_INSTALLED, `${kind} cannot be read: ${unreadable}`, { retryAfter: CRD_POLL });
    if (
      namespace !== undefined &&
      !this.feeds.some(({ replica }) => (replica.scope.namespace ?? namespace) === namespace)
    ) {
      throw SyncError.terminal(
        'NamespaceNotWatched',
        `${kind} cannot be read in the namespace ${namespace}, which --namespace leaves out`,
      );
    }
  }
}
