// What kapp needs beside the rendered objects: certificates from cert-manager, and annotations that steer it.
// None of it touches a pod template, so rendering a bundle again restarts no operator.
import { valueAt } from '@telltale/core/internal';
import { isCrd, isWebhookConfiguration, type Manifest, type ParsedBundle } from '../bundle/manifests.js';
import { generatedName } from '../bundle/names.js';
import { render } from '../bundle/render.js';
import { webhookServersOf, type WebhookServer } from '../bundle/webhooks.js';

const CERT_MANAGER = 'cert-manager.io/v1';
const SERVERS = 'telltale/webhook-servers';

const BEFORE_WEBHOOKS = { 'kapp.k14s.io/change-group.telltale': SERVERS };
/** A webhook that fails closed would otherwise block the very Deployment that serves it. */
const AFTER_SERVERS = {
  'kapp.k14s.io/change-rule.telltale-upsert': `upsert after upserting ${SERVERS}`,
  'kapp.k14s.io/change-rule.telltale-delete': `delete before deleting ${SERVERS}`,
};
/** For kinds that have immutable fields and hold no data. */
const REPLACEABLE = { 'kapp.k14s.io/update-strategy': 'fallback-on-replace' };
/** kapp would add its own label to the selector, and pods that the operator makes do not have that. */
const OWN_SELECTOR = { 'kapp.k14s.io/disable-default-label-scoping-rules': '' };

const STEERING = new Map<string, Readonly<Record<string, string>>>([
  ['apps/v1 Deployment', { ...BEFORE_WEBHOOKS, ...REPLACEABLE }],
  ['apps/v1 DaemonSet', REPLACEABLE],
  ['batch/v1 Job', REPLACEABLE],
  ['rbac.authorization.k8s.io/v1 RoleBinding', REPLACEABLE],
  ['rbac.authorization.k8s.io/v1 ClusterRoleBinding', REPLACEABLE],
  ['scheduling.k8s.io/v1 PriorityClass', REPLACEABLE],
  ['v1 Service', { ...BEFORE_WEBHOOKS, ...OWN_SELECTOR }],
  ['policy/v1 PodDisruptionBudget', OWN_SELECTOR],
  ['admissionregistration.k8s.io/v1 MutatingWebhookConfiguration', AFTER_SERVERS],
  ['admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration', AFTER_SERVERS],
]);

/** Throws a refusal for a bundle that cannot be installed. */
export function renderForKapp(bundle: ParsedBundle, extension: { name: string; namespace: string }): Manifest[] {
  const { namespace } = extension;
  const objects = render(bundle, extension);
  const servers = webhookServersOf(bundle.csv, namespace);
  const certificates = servers.flatMap((server) => certificateOf(server, namespace));
  const isReplaced = ({ apiVersion, kind, metadata }: Manifest): boolean =>
    apiVersion === CERT_MANAGER &&
    certificates.some((ours) => ours.kind === kind && ours.metadata.name === metadata.name);
  const steered = objects
    .filter((object) => !isReplaced(object))
    .map((object) => {
      const server = servers.find(({ service }) => servicesCalledBy(object).includes(service));
      return annotated(object, {
        ...STEERING.get(`${object.apiVersion} ${object.kind}`),
        ...(server && { 'cert-manager.io/inject-ca-from': `${namespace}/${server.secretName}` }),
      });
    });
  return [...steered, ...certificates];
}

export function annotated(object: Manifest, annotations: Readonly<Record<string, string>>): Manifest {
  if (Object.keys(annotations).length === 0) return object;
  return {
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, ...annotations } },
  };
}

function certificateOf({ service, secretName, dnsNames }: WebhookServer, namespace: string): Manifest[] {
  const issuer = generatedName(service, 'issuer');
  return [
    { apiVersion: CERT_MANAGER, kind: 'Issuer', metadata: { name: issuer, namespace }, spec: { selfSigned: {} } },
    {
      apiVersion: CERT_MANAGER,
      kind: 'Certificate',
      metadata: { name: secretName, namespace },
      spec: {
        secretName,
        dnsNames: dnsNames.filter((name) => name.endsWith('.svc')),
        issuerRef: { kind: 'Issuer', name: issuer },
      },
    },
  ];
}

function servicesCalledBy(object: Manifest): unknown[] {
  const conversion = isCrd(object) ? [valueAt(object, 'spec', 'conversion', 'webhook')] : [];
  const webhooks = isWebhookConfiguration(object) && Array.isArray(object.webhooks) ? object.webhooks : conversion;
  return webhooks.map((webhook: unknown) => valueAt(webhook, 'clientConfig', 'service', 'name'));
}
