// All that can speak against a bundle, found out before any of it is applied, so that what is installed stays as it is.
import { MINUTE, SyncError, controllerOf, type NewObject, type RawObject } from '@telltale/core';
import { belongsTo, hasReason, listSome, objectsAt, refusalOf, valueAt, wantedOf } from '@telltale/core/internal';
import { CustomResourceDefinition } from '../api/kinds.js';
import { unsafeChanges } from '../bundle/crd-safety.js';
import { supports } from '../bundle/csv.js';
import { webhookServersOf } from '../bundle/webhooks.js';
import type { Requirement } from '../catalog/content.js';
import type { StoredBundle } from './archive.js';
import { invalidConfig, parseConfig, watchNamespaceOf } from './config.js';
import { entriesOf, titleOf, without, type Entry } from './inventory.js';
import { isDefinition, isDeployment, isReplaceable } from './kind-rules.js';
import { ClusterExtension } from './kind.js';
import { OWNER_NAME } from './labels.js';
import { isOfKind, keyOfManifest, kindsDefinedBy, manifestsOf, partsOf, type Part, type Rendering } from './plan.js';
import { requireKinds, requireNamespace } from './requirements.js';
import { requireRights } from './rights.js';
import { mayAdopt } from './takeover.js';
import { unknownFieldsIn, withoutFields } from './unknown-fields.js';
import type { Work } from './work.js';

const MOST_CHANGES_NAMED = 10;
const REQUESTS_AT_ONCE = 4;

type Existing = ReadonlyMap<Part, RawObject>;

/** Throws the first thing that speaks against applying `bundle` as the spec configures it. */
export async function preflight(
  work: Work,
  bundle: StoredBundle,
  requirements: readonly Requirement[] | undefined,
): Promise<{ parts: Part[]; existing: Existing; unknownFields: Rendering['unknownFields'] }> {
  const config = work.pass.object.spec.config?.inline;
  const { deploymentConfig, watchNamespace } = parseConfig(config);
  await requireMode(work, bundle);
  const parts = await planOf(work, bundle, { config }, { requirements });
  await requireRights(work, parts, unwantedBeside(work, parts));
  const existing = await survey(work, parts);
  const plain = deploymentConfig ? await planOf(work, bundle, { config: { watchNamespace } }, {}) : parts;
  return { parts, existing, unknownFields: await rehearse(work, { parts, plain, existing }) };
}

/** Throws if the bundle or the configuration is refused, or the cluster lacks a kind or a requirement. */
export async function planOf(
  work: Work,
  bundle: StoredBundle,
  rendering: Rendering,
  given: Parameters<typeof requireKinds>[2],
): Promise<Part[]> {
  const { object } = work.pass;
  const manifests = manifestsOf(bundle, object, rendering);
  const kinds = await requireKinds(work, manifests, given);
  return partsOf(manifests, kinds, object, webhookServersOf(bundle.csv, object.spec.namespace));
}

/** For a new bundle or configuration only: what is installed stays in its mode, whatever becomes of the CRD. */
export async function requireMode({ pass }: Work, { csv }: StoredBundle): Promise<void> {
  const { namespace, config } = pass.object.spec;
  if (supports(csv, 'AllNamespaces')) return;
  const crd = await pass.read.get(CustomResourceDefinition, `${ClusterExtension.plural}.${ClusterExtension.group}`);
  const couldAsk = objectsAt(crd, 'spec', 'versions').some(({ schema }) =>
    valueAt(schema, 'openAPIV3Schema', 'properties', 'spec', 'properties', 'config'),
  );
  watchNamespaceOf(csv, namespace, parseConfig(config?.inline), { couldAsk });
}

export function unwantedBeside({ record }: Work, parts: readonly Part[]): Entry[] {
  return without(entriesOf(record?.objects), parts);
}

/** The objects that exist already. Throws if one is somebody else's, or a CRD would change unsafely. */
export async function survey(work: Work, parts: readonly Part[]): Promise<Existing> {
  const { pass } = work;
  const { watchNamespace } = parseConfig(pass.object.spec.config?.inline);
  if (watchNamespace) await requireNamespace(pass, watchNamespace);
  const found = await inBatches(parts, (part) => work.find(part));
  const existing = new Map(parts.flatMap((part, at) => (found[at] ? [[part, found[at]] as const] : [])));

  const foreign: string[] = [];
  for (const [part, object] of existing) {
    if (belongsTo(pass.raw, object) || (await mayAdopt(work, part, object))) continue;
    const controller = controllerOf(object);
    const extension = object.metadata.labels?.[OWNER_NAME];
    const owner = controller ? `${controller.kind} ${controller.name}` : extension && `ClusterExtension ${extension}`;
    foreign.push(`${titleOf(part)} already exists and ${owner ? `belongs to ${owner}` : 'is not ours'}`);
  }
  if (foreign.length > 0) throw pass.error.waiting('ChildNotOurs', listSome(foreign, MOST_CHANGES_NAMED, '; '));

  if (pass.object.spec.install?.preflight?.crdUpgradeSafety.enforcement === 'None') return existing;
  const changes = [...existing]
    .filter(([{ kind }]) => isDefinition(kind))
    .flatMap(([{ name, manifest }, crd]) =>
      unsafeChanges(crd as object, manifest as object).map((change) => `${name}, ${change}`),
    );
  if (changes.length === 0) return existing;
  const override = 'spec.install.preflight.crdUpgradeSafety.enforcement: None allows it';
  const message = `a CRD would change unsafely (${override}): ${listSome(changes, MOST_CHANGES_NAMED, '; ')}`;
  throw pass.error.waiting('UnsafeCrdChange', message, { retryAfter: MINUTE / 2 });
}

/**
 * Has the API server judge each object in a dry run, and returns the fields that it does not know. `plain` are the
 * same objects without `deploymentConfig`: a misspelt field of the user's is refused, not dropped.
 */
async function rehearse(
  work: Work,
  { parts, plain, existing }: { parts: readonly Part[]; plain: readonly Part[]; existing: Existing },
): Promise<Rendering['unknownFields']> {
  if (!work.installer.engine.acts) return undefined;
  const ownKinds = kindsDefinedBy(parts.map(({ manifest }) => manifest));
  const found = await inBatches([...parts.entries()], async ([at, part]): Promise<[string, string[]][]> => {
    // Its CRD is yet to be applied.
    if (part.server || ownKinds.some(isOfKind(part.kind))) return [];
    const { manifest } = plain[at] ?? part;
    const first = await dryRun(work, part, manifest, 'create');
    const paths = unknownFieldsIn(first);
    // Only an apply shows an immutable field, and only a creation is blind to what the existing object has reserved.
    const how = existing.has(part) && !isDefinition(part.kind) ? 'apply' : 'create';
    const judge = async (given: Part['manifest']): Promise<unknown> =>
      dryRun(work, part, withoutFields(given, paths), how);
    const refused = refusalIn(work, part, how === 'create' && paths.length === 0 ? first : await judge(manifest));
    if (refused) throw refused;
    const isConfigured = isDeployment(part.kind) && plain !== parts;
    const misconfigured = isConfigured && refusalIn(work, part, await judge(part.manifest));
    if (misconfigured) throw invalidConfig(`spec.config.inline.deploymentConfig: ${misconfigured.message}`);
    return paths.length > 0 ? [[keyOfManifest(manifest), paths]] : [];
  });
  return found.flat().length > 0 ? Object.fromEntries(found.flat()) : undefined;
}

/** What the server threw, if anything. */
async function dryRun(work: Work, { kind }: Part, manifest: object, how: 'create' | 'apply'): Promise<unknown> {
  try {
    await work.installer.cluster.apply(kind, wantedOf(kind, manifest as NewObject, work.pass.raw), { dryRun: how });
    return undefined;
  } catch (thrown) {
    // Without an answer nothing is known, and a field that should be dropped would block the rollout.
    if (!(thrown instanceof SyncError) || thrown.code === undefined || [429, 502, 503, 504].includes(thrown.code))
      throw thrown;
    return thrown;
  }
}

/** Only a verdict on the object itself counts. Other errors may come from what an earlier phase has yet to make. */
function refusalIn({ pass }: Work, { kind, manifest }: Part, thrown: unknown): SyncError | undefined {
  const error = refusalOf(thrown, wantedOf(kind, manifest as NewObject, pass.raw));
  return hasReason(error, 'ChildRefused') || (!isReplaceable(kind) && hasReason(error, 'ChildImmutable'))
    ? error
    : undefined;
}

async function inBatches<Item, Result>(
  items: readonly Item[],
  run: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let at = 0; at < items.length; at += REQUESTS_AT_ONCE) {
    // In order, so that of two errors it is always the same one that is told.
    for (const result of await Promise.allSettled(items.slice(at, at + REQUESTS_AT_ONCE).map(run))) {
      if (result.status === 'rejected') throw result.reason;
      results.push(result.value);
    }
  }
  return results;
}
