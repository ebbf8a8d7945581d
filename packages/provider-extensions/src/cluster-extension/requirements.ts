// What a bundle needs of the cluster. None of it is ever installed unasked.
import { Namespace, isBeingDeleted } from '@telltale/core';
import type { ApiKind } from '@telltale/core/internal';
import type { Manifest } from '../bundle/manifests.js';
import { refusal } from '../bundle/refusal.js';
import type { Requirement } from '../catalog/content.js';
import { parseSkipRange } from '../versions/skip-range.js';
import { parseVersion } from '../versions/version.js';
import type { ExtensionPass } from './declarations.js';
import { ClusterExtension } from './kind.js';
import { isOfKind, kindsDefinedBy } from './plan.js';
import { REQUIREMENT_MISSING, type Work } from './work.js';

export async function requireNamespace({ read, error }: ExtensionPass, name: string): Promise<void> {
  const found = await read.get(Namespace, name);
  if (found && !isBeingDeleted(found)) return;
  throw error.waiting(REQUIREMENT_MISSING, `the namespace ${name} ${found ? 'is being deleted' : 'does not exist'}`);
}

/**
 * The kinds of `manifests`, asking the server for those that are not `known`. Throws with the names of all that the
 * cluster lacks of them and of `requirements`.
 */
export async function requireKinds(
  work: Work,
  manifests: readonly Manifest[],
  { known = [], requirements = [] }: { known?: readonly ApiKind[]; requirements?: readonly Requirement[] },
): Promise<ApiKind[]> {
  const kinds = [...kindsDefinedBy(manifests), ...known];
  const lacking = new Set<string>();
  const need = async (wanted: { apiVersion: string; kind: string }): Promise<void> => {
    if (kinds.some(isOfKind(wanted))) return;
    const found = (await work.served(wanted.apiVersion)).find(isOfKind(wanted));
    if (found) kinds.push(found);
    else lacking.add(`the API ${wanted.kind} of ${wanted.apiVersion}`);
  };
  for (const requirement of requirements) {
    if (requirement.type === 'olm.constraint') throw refusal('it declares an olm.constraint, which is not supported');
    if (requirement.type === 'olm.gvk.required') {
      const { group, version, kind } = requirement;
      await need({ apiVersion: group === '' ? version : `${group}/${version}`, kind });
    } else if (!(await isInstalled(work.pass, requirement))) {
      lacking.add(`the package ${requirement.packageName} ${requirement.versionRange}`.trim());
    }
  }
  for (const manifest of manifests) await need(manifest);
  if (lacking.size === 0) return kinds;
  throw work.pass.error.waiting(REQUIREMENT_MISSING, `it requires what the cluster lacks: ${[...lacking].join(', ')}`);
}

async function isInstalled(
  { read }: ExtensionPass,
  { packageName, versionRange }: { packageName: string; versionRange: string },
): Promise<boolean> {
  const admits = versionRange === '' ? (): boolean => true : parseSkipRange(versionRange);
  if (!admits) throw refusal(`it requires ${packageName} in "${versionRange}", which is no version range`);
  return (await read.list(ClusterExtension, { malformed: 'skip' })).some((other) => {
    const version = parseVersion(other.status?.install?.bundle.version ?? '');
    return (
      other.spec.source.catalog.packageName === packageName && !isBeingDeleted(other) && version && admits(version)
    );
  });
}
