import { compareText, hasLabels, type Labels } from '@telltale/core';
import type { Policy } from '../kinds/migration.js';

/** The policy that KubeVirt applies: the most labels in all, then the most VMI labels, then the first name. */
export function policyFor(
  policies: readonly Policy[],
  vmiLabels: Labels | undefined,
  namespaceLabels: Labels | undefined,
): Policy | undefined {
  const matches = policies.flatMap((policy) => {
    const { virtualMachineInstanceSelector: ofVmi = {}, namespaceSelector: ofNamespace = {} } =
      policy.spec.selectors ?? {};
    if (!hasLabels(vmiLabels, ofVmi) || !hasLabels(namespaceLabels, ofNamespace)) return [];
    const onVmi = Object.keys(ofVmi).length;
    return { policy, onVmi, inAll: onVmi + Object.keys(ofNamespace).length };
  });
  matches.sort(
    (left, right) =>
      right.inAll - left.inAll ||
      right.onVmi - left.onVmi ||
      compareText(left.policy.metadata.name, right.policy.metadata.name),
  );
  return matches[0]?.policy;
}
