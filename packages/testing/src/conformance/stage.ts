import type { JsonObject, ObjectRef, RawObject, Stage, StageCluster } from '@telltale/core';
import { until } from '../stories.js';
import type { Journal } from './journal.js';

export interface StageParts {
  readonly cluster: StageCluster;
  readonly namespace: string;
  readonly signal: AbortSignal;
  readonly journal: Journal;
  /** Called in place of each of the story's writes. */
  readonly aroundChange: <T>(verb: string, ref: ObjectRef, change: () => Promise<T>) => Promise<T>;
}

/** A step of the provider ends the wait, so the many runs need not poll fast. */
const POLL = 250;

/** A stage that nobody watches, and that reports what the story changes. */
export function stageOf({ cluster, namespace, signal, journal, aroundChange }: StageParts): Stage {
  return {
    namespace,
    signal,
    cluster: {
      get: (ref) => cluster.get(ref),
      list: (ref) => cluster.list(ref),
      create: (object) => aroundChange('create', object, () => cluster.create(object)),
      patch: (ref: ObjectRef, patch: JsonObject): Promise<RawObject> =>
        aroundChange('patch', ref, () => cluster.patch(ref, patch)),
      patchStatus: (ref: ObjectRef, status: JsonObject): Promise<RawObject> =>
        aroundChange('patch', ref, () => cluster.patchStatus(ref, status)),
      delete: (ref) => aroundChange('delete', ref, () => cluster.delete(ref)),
    },
    say: (): void => undefined,
    follow: (): void => undefined,
    pause: (): Promise<void> => Promise.resolve(),
    until: (expected, check, seconds) =>
      until(expected, check, { seconds, signal, pause: () => journal.nextStep(POLL) }),
  };
}
