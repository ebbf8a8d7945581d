// Every right that an installer needs for a bundle, and which of them it lacks.
import { SyncError, z, type JsonObject } from '@telltale/core';
import { policyRuleSchema, textAt, type Grants, type PolicyRule } from '@telltale/core/internal';
import { resourceOf, type Entry } from './inventory.js';
import type { Part } from './plan.js';
import { covers, describeRights, rightsIn, type Right } from './rbac.js';
import type { Work } from './work.js';

export const RBAC = 'rbac.authorization.k8s.io';

export interface Review {
  readonly needed: readonly Right[];
  readonly missing: readonly Right[];
}

/** `parts` are to be applied, and `unwanted` to be deleted. */
export async function reviewRights(work: Work, parts: readonly Part[], unwanted: readonly Entry[]): Promise<Review> {
  const { cluster } = work.installer;
  const known = new Map<string | undefined, Grants>();
  const grantsIn = async (namespace: string | undefined): Promise<Grants> => {
    const grants = known.get(namespace) ?? (await cluster.grants(namespace));
    known.set(namespace, grants);
    return grants;
  };
  const isHeld = async (right: Right): Promise<boolean> => covers((await grantsIn(right.namespace)).rules, right);
  // An authorizer other than RBAC may allow more than it can list.
  const isAllowed = async (right: Right): Promise<boolean> =>
    (await isHeld(right)) || (!(await grantsIn(right.namespace)).isComplete && (await cluster.allows(right)));

  const direct = [
    ...parts.flatMap((part) => [...on(part, ['create', 'list', 'watch']), ...named(part, ['get', 'patch', 'delete'])]),
    ...unwanted.flatMap((entry) => named(entry, ['get', 'delete'])),
  ];
  const passedOn: Right[] = [];
  for (const part of parts) {
    const shortcut = shortcutFor(part);
    if (!shortcut) continue;
    const rules = (await isAllowed(shortcut)) ? undefined : await rulesGrantedBy(work, part, parts);
    if (rules) passedOn.push(...rightsIn(rules, part.namespace));
    else direct.push(shortcut);
  }

  const missing: Right[] = [];
  const distinct = new Map(direct.map((right) => [JSON.stringify(right), right]));
  for (const right of distinct.values()) if (!(await isAllowed(right))) missing.push(right);
  for (const right of passedOn) if (!(await isHeld(right))) missing.push(right);
  return { needed: [...direct, ...passedOn], missing };
}

export async function requireRights(work: Work, parts: readonly Part[], unwanted: readonly Entry[]): Promise<void> {
  const { missing } = await reviewRights(work, parts, unwanted);
  if (missing.length > 0) throw work.pass.error.waiting('RightsMissing', describeMissing(work, missing));
}

export function describeMissing({ account, pass }: Work, missing: readonly Right[]): string {
  const who =
    account === undefined
      ? 'Telltale lacks rights, which telltale manifests grants'
      : `the service account ${pass.object.spec.namespace}/${account} lacks rights, which telltale check prints as a role`;
  return `${who}. ${describeRights(missing)}`;
}

/** A `catch` handler that puts the whole list in the place of the one right that a request was refused for. */
export function namingAllRights(
  work: Work,
  parts: readonly Part[],
  unwanted: readonly Entry[],
): (thrown: unknown) => Promise<never> {
  return async (thrown: unknown): Promise<never> => {
    if (isForbidden(thrown)) await requireRights(work, parts, unwanted);
    throw thrown;
  };
}

export function isForbidden(thrown: unknown): boolean {
  return thrown instanceof SyncError && thrown.reason === 'Forbidden';
}

function on({ kind, namespace }: Entry, verbs: readonly string[]): Right[] {
  return verbs.map((verb) => ({ verb, group: kind.group, resource: kind.plural, namespace }));
}

function named(entry: Entry, verbs: readonly string[]): Right[] {
  return on(entry, verbs).map((right) => ({ ...right, name: entry.name }));
}

/** Whoever makes a role or a binding needs this right, or else all that it grants. */
function shortcutFor({ kind, name, namespace, manifest }: Part): Right | undefined {
  if (kind.group !== RBAC) return undefined;
  if (!kind.kind.endsWith('Binding')) return { verb: 'escalate', group: RBAC, resource: kind.plural, name, namespace };
  const role = roleOf(manifest, namespace);
  return { verb: 'bind', group: RBAC, resource: role.kind.plural, name: role.name, namespace };
}

function roleOf(binding: JsonObject, namespace: string | undefined): Entry {
  const namespaced = textAt(binding, 'roleRef', 'kind') === 'Role';
  const [kind, plural] = namespaced ? ['Role', 'roles'] : ['ClusterRole', 'clusterroles'];
  return {
    kind: resourceOf({ apiVersion: `${RBAC}/v1`, kind, plural, namespaced }),
    name: textAt(binding, 'roleRef', 'name') ?? '',
    namespace: namespaced ? namespace : undefined,
  };
}

/** Undefined if that cannot be told. */
async function rulesGrantedBy(work: Work, part: Part, parts: readonly Part[]): Promise<PolicyRule[] | undefined> {
  const wanted = part.kind.kind.endsWith('Binding') ? roleOf(part.manifest, part.namespace) : part;
  const shipped = parts.find(
    ({ kind, name, namespace }) =>
      kind.kind === wanted.kind.kind && name === wanted.name && namespace === wanted.namespace,
  )?.manifest;
  if (shipped?.aggregationRule) return undefined;
  const role =
    shipped ??
    (await work.find(wanted).catch((thrown: unknown) => {
      if (isForbidden(thrown)) return undefined;
      throw thrown;
    }));
  return role && z.array(policyRuleSchema).safeParse(role.rules ?? []).data;
}
