// What this provider shares with the medik8s operators.
import type { JsonObject, UpstreamLease } from '@telltale/core';

export const GROUP = 'fence-agents-remediation.medik8s.io';
export const API_VERSION = `${GROUP}/v1alpha1`;
export const FINALIZER = `${GROUP}/far-finalizer`;

export const NODE_NAME = 'remediation.medik8s.io/node-name';
export const NHC_TIMED_OUT = 'remediation.medik8s.io/nhc-timed-out';
export const MULTIPLE_TEMPLATES = 'remediation.medik8s.io/multiple-templates-support';

export const upstreamLease: UpstreamLease = { name: 'cb305759.medik8s.io' };
export const eventPrefix = '[remediation] ';

/** Node Health Check aggregates every ClusterRole with this label into its own rights. */
export const nodeHealthCheckRole: JsonObject = {
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRole',
  metadata: {
    name: 'telltale-fence-agents-ext-remediation',
    labels: { 'rbac.ext-remediation/aggregate-to-ext-remediation': 'true' },
  },
  rules: [
    { apiGroups: [GROUP], resources: ['fenceagentsremediationtemplates'], verbs: ['get', 'list', 'watch'] },
    {
      apiGroups: [GROUP],
      resources: ['fenceagentsremediations'],
      verbs: ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete'],
    },
  ],
};
