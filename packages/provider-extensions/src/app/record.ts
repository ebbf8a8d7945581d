// An App forgets its earlier specs, so what was seen goes into its annotations. They are the only memory.
import { SyncError, annotation, keyOf, timestamp, z, type Annotation } from '@telltale/core';
import type { App } from '../api/kinds.js';

const bundleId = z.object({ package: z.string(), bundle: z.string(), version: z.string() });
const dataHolder = z.object({ kind: z.string(), name: z.string() });
const target = bundleId.extend({
  image: z.string(),
  /** They hold the rendered objects. A plain bundle has none: kapp-controller pulls its image. */
  secrets: z.array(z.string()).optional(),
  /** The CRDs, namespaces and volumes in the Secrets. Release 0.1 did not record them. */
  dataHolders: z.array(dataHolder).optional(),
  /** The `spec.source` that resolved to it. */
  source: z.unknown(),
});

export const BundleVersion = annotation('olm.operatorframework.io/bundleVersion', z.string(), {
  format: 'text',
  description: 'On an App: the version of its target.',
});
const StoredTarget = annotation('telltale.dev/target', target, {
  description: 'On an App: the bundle that it is aimed at, its Secrets, and the spec.source that resolved to it.',
});
export const AttemptStartedAt = annotation('telltale.dev/attempt-started-at', timestamp, {
  format: 'text',
  description: 'On an App: when its spec last changed, until that has succeeded.',
});
export const InstalledBundle = annotation('telltale.dev/installed', bundleId, {
  description: 'On an App: the last bundle that was deployed in full.',
});
export const FailedGeneration = annotation('telltale.dev/failed-generation', z.string(), {
  format: 'text',
  description: 'On an App: the generation that is failing, through the retries.',
});

export const APP_ANNOTATIONS = [BundleVersion, StoredTarget, AttemptStartedAt, InstalledBundle, FailedGeneration];

export type BundleId = z.output<typeof bundleId>;
export type DataHolder = z.output<typeof dataHolder>;
export type Target = z.output<typeof target>;

export interface AppRecord {
  target: Target | undefined;
  installed: BundleId | undefined;
  attemptStartedAt: string | undefined;
  failedGeneration: string | undefined;
}

/** Throws if an annotation cannot be read: to take it for absent would skip the upgrade edges. */
export function readRecord(app: App): AppRecord {
  const read = <Value>(stored: Annotation<Value>): Value | undefined => {
    const value = stored.read(app);
    if (value !== 'unreadable') return value;
    const message = `the annotation ${stored.name} of App ${keyOf(app.metadata)} cannot be read; correct or remove it`;
    throw SyncError.transient('UnreadableRecord', message);
  };
  return {
    target: read(StoredTarget),
    installed: read(InstalledBundle),
    attemptStartedAt: read(AttemptStartedAt),
    failedGeneration: read(FailedGeneration),
  };
}

export function idOf({ package: packageName, bundle, version }: BundleId): BundleId {
  return { package: packageName, bundle, version };
}

/** The annotations that name a target. Equal targets give equal text. */
export function targetAnnotations(aimedAt: Target): Record<string, string> {
  const { image, secrets, dataHolders, source, version } = aimedAt;
  return {
    [BundleVersion.name]: version,
    [StoredTarget.name]: StoredTarget.format({ ...idOf(aimedAt), image, secrets, dataHolders, source }),
  };
}
