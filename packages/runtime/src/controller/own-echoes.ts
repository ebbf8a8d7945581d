import type { KubeObject } from '@telltale/core';
import type { Change } from '../cache/store.js';

interface Held {
  version: string;
  deliver(): void;
}

/**
 * Keeps a controller's own status writes from waking it. The watch can report a write before its reply does, so
 * changes to the object are held until the reply says which version is ours.
 */
export class OwnEchoes {
  private readonly heldByUid = new Map<string, Held[]>();

  /** `write` must be locked to a version, so that its result holds nobody else's change, and must update the cache. */
  async during<T extends KubeObject | undefined>(uid: string, write: () => Promise<T>): Promise<T> {
    const held: Held[] = [];
    let ours: string | undefined;
    this.heldByUid.set(uid, held);
    try {
      const written = await write();
      ours = written?.metadata.resourceVersion;
      return written;
    } finally {
      if (this.heldByUid.get(uid) === held) this.heldByUid.delete(uid);
      for (const change of held) if (change.version !== ours) change.deliver();
    }
  }

  /** Calls `deliver` now or later, unless the change is an echo. */
  unlessEcho({ next }: Change, deliver: () => void): void {
    const held = next && this.heldByUid.get(next.metadata.uid);
    if (held) held.push({ version: next.metadata.resourceVersion, deliver });
    else deliver();
  }
}
