// The stories are written for a cluster that works. These let them wait out a fault.
import { setTimeout as sleep } from 'node:timers/promises';
import type { RawObject, StageCluster } from '@telltale/core';
import { ApiError, type ApiClient } from '@telltale/testing';

export const PATIENCE_SECONDS = 180;
export const POLL = 250;

/** Repeats `attempt` until it resolves, unless `isFinal` says that its error will not pass. */
export async function patiently<T>(attempt: () => Promise<T>, isFinal?: (error: unknown) => boolean): Promise<T> {
  const giveUpAt = performance.now() + PATIENCE_SECONDS * 1000;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (isFinal?.(error) || performance.now() > giveUpAt) throw error;
    }
    await sleep(POLL);
  }
}

/** A server that is starting also answers 403, 429, and 404 for a kind that it has not loaded yet. */
function isRefusal(error: unknown): boolean {
  return error instanceof ApiError && [400, 409, 422].includes(error.code);
}

/** Rides out a restart of the API server, and tells `onCreated` of each new object. */
export function patientCluster(client: ApiClient, onCreated?: (object: RawObject) => void): StageCluster {
  const list: StageCluster['list'] = (ref) => patiently(() => client.list<RawObject>(ref), isRefusal);
  return {
    list,
    // A list, because `get` takes the 404 of a kind that is not served yet for an absent object.
    get: (ref) =>
      patiently(
        async () => (await client.list<RawObject>(ref, { fieldSelector: `metadata.name=${ref.metadata.name}` }))[0],
        isRefusal,
      ),
    patch: (ref, patch) => patiently(() => client.patch<RawObject>(ref, patch), isRefusal),
    patchStatus: (ref, status) => patiently(() => client.patchStatus<RawObject>(ref, status), isRefusal),
    delete: (ref) =>
      patiently(() => client.delete(ref, ref.kind === 'Pod' ? { gracePeriodSeconds: 0 } : undefined), isRefusal),
    async create(object): Promise<RawObject> {
      let attempts = 0;
      const created = await patiently(async () => {
        // An attempt that got no answer may have worked.
        const earlier = attempts++ > 0 ? await client.get<RawObject>(object) : undefined;
        return earlier ?? client.create<RawObject>(object);
      }, isRefusal);
      onCreated?.(created);
      return created;
    },
  };
}
