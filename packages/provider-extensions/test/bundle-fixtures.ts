export const EXTENSION = { name: 'kiln', namespace: 'pottery', uid: 'uid-1' };

export function deploymentOf(name = 'manager', pod: object = {}) {
  const labels = { app: 'kiln' };
  const spec = { containers: [{ name: 'main', image: 'images.invalid/kiln' }], ...pod };
  return { name, spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } } };
}

/** `install` is merged into the install strategy, and the rest into the spec. */
export function csvOf({
  modes = ['AllNamespaces'],
  install = {},
  annotations = {},
  ...spec
}: Record<string, any> = {}) {
  return {
    apiVersion: 'operators.coreos.com/v1alpha1',
    kind: 'ClusterServiceVersion',
    metadata: { name: 'kiln', annotations },
    spec: {
      installModes: modes.map((type: string) => ({ type, supported: true })),
      install: { strategy: 'deployment', spec: { deployments: [deploymentOf()], ...install } },
      ...spec,
    },
  };
}

export function crdWith(spec: object, { scope = 'Namespaced', versions = ['v1'], group = 'example.com' } = {}) {
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', ...spec } } } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `pots.${group}` },
    spec: {
      group,
      scope,
      names: { kind: 'Pot', plural: 'pots' },
      versions: versions.map((name, at) => ({ name, served: true, storage: at === 0, schema })),
    },
  };
}

export const webhookOf = (type: string, more: object = {}) => ({
  type,
  generateName: 'pots.example.com-',
  deploymentName: 'manager',
  sideEffects: 'None',
  admissionReviewVersions: ['v1'],
  ...more,
});

export const configMapOf = (name: string, length: number) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  data: { text: 'x'.repeat(length) },
});
