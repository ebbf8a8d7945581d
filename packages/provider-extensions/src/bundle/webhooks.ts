// Webhook definitions become a Service, a cert-manager certificate and the configurations that point to them.
import { isJsonObject, type JsonObject } from '@telltale/core';
import type { CsvDeployment, PodSpec, WebhookDefinition } from './csv.js';
import type { Manifest } from './manifests.js';
import { generatedName } from './names.js';
import { invalidBundle } from './refusal.js';
import type { Installation } from './render.js';

const CERT_MANAGER = 'cert-manager.io/v1';
/** Where controller-runtime and the apiserver library look for a certificate. */
const CERTIFICATE_MOUNTS = [
  { name: 'webhook-cert', mountPath: '/tmp/k8s-webhook-server/serving-certs', file: 'tls' },
  { name: 'apiservice-cert', mountPath: '/apiserver.local.config/certificates', file: 'apiserver' },
];
const PASSED_ON = [
  'rules',
  'failurePolicy',
  'matchPolicy',
  'objectSelector',
  'sideEffects',
  'timeoutSeconds',
  'admissionReviewVersions',
];

function namesFor(deploymentName: string): { service: string; certificate: string; issuer: string } {
  const service = generatedName(deploymentName.replaceAll('.', '-'), 'service');
  return { service, certificate: generatedName(service, 'cert'), issuer: generatedName(service, 'issuer') };
}

function portOf({ containerPort }: WebhookDefinition): number {
  return containerPort || 443;
}

/** What a deployment needs to serve its webhooks. */
export function renderServing(
  deployment: CsvDeployment,
  definitions: readonly WebhookDefinition[],
  namespace: string,
): Manifest[] {
  const { service, certificate, issuer } = namesFor(deployment.name);
  const targets = new Map<number, number | string>();
  for (const definition of definitions) {
    const port = portOf(definition);
    const target = definition.targetPort || port;
    if ((targets.get(port) ?? target) !== target) {
      throw invalidBundle(`the webhooks of the deployment ${deployment.name} send the port ${port} to two targets`);
    }
    targets.set(port, target);
  }
  const ports = [...targets].map(([port, targetPort]) => ({ name: String(port), port, targetPort }));
  const selector = deployment.spec.selector?.matchLabels ?? deployment.spec.template.metadata?.labels;
  const host = `${service}.${namespace}`;
  return [
    { apiVersion: 'v1', kind: 'Service', metadata: { name: service, namespace }, spec: { selector, ports } },
    { apiVersion: CERT_MANAGER, kind: 'Issuer', metadata: { name: issuer, namespace }, spec: { selfSigned: {} } },
    {
      apiVersion: CERT_MANAGER,
      kind: 'Certificate',
      metadata: { name: certificate, namespace },
      spec: { secretName: certificate, dnsNames: [`${host}.svc`], issuerRef: { kind: 'Issuer', name: issuer } },
    },
  ];
}

/** Mounts the certificate in every container, in place of what was there. */
export function withCertificate(pod: PodSpec, deploymentName: string): PodSpec {
  const isInTheWay = ({ mountPath }: { mountPath: string }): boolean =>
    CERTIFICATE_MOUNTS.some((ours) => ours.mountPath === mountPath.replace(/\/$/, ''));
  const containers = pod.containers.map((container) => ({
    ...container,
    volumeMounts: [
      ...(container.volumeMounts ?? []).filter((mount) => !isInTheWay(mount)),
      ...CERTIFICATE_MOUNTS.map(({ name, mountPath }) => ({ name, mountPath, readOnly: true })),
    ],
  }));

  // A volume that nothing mounts any more usually names a Secret that never comes, and would stop the pod.
  const dropped = new Set(pod.containers.flatMap(mountedBy));
  for (const name of [...containers, ...(pod.initContainers ?? [])].flatMap(mountedBy)) dropped.delete(name);
  for (const { name } of CERTIFICATE_MOUNTS) dropped.add(name);
  const { certificate: secretName } = namesFor(deploymentName);
  const ours = CERTIFICATE_MOUNTS.map(({ name, file }) => ({
    name,
    secret: { secretName, items: ['crt', 'key'].map((part) => ({ key: `tls.${part}`, path: `${file}.${part}` })) },
  }));
  return { ...pod, containers, volumes: [...(pod.volumes ?? []).filter(({ name }) => !dropped.has(name)), ...ours] };
}

function mountedBy({ volumeMounts }: PodSpec['containers'][number]): string[] {
  return volumeMounts?.map(({ name }) => name) ?? [];
}

export function renderAdmission(definition: WebhookDefinition, { namespace, isOwnNamespace }: Installation): Manifest {
  const name = definition.generateName.replace(/-$/, '');
  if (name === '') throw invalidBundle(`a ${definition.type} has no generateName`);
  const isMutating = definition.type === 'MutatingAdmissionWebhook';
  const fields = isMutating ? [...PASSED_ON, 'reinvocationPolicy'] : PASSED_ON;
  const onlyOwn = { matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: [namespace] }] };
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: `${isMutating ? 'Mutating' : 'Validating'}WebhookConfiguration`,
    metadata: { name, annotations: caInjection(definition, namespace) },
    webhooks: [
      {
        name,
        ...Object.fromEntries(fields.map((field) => [field, definition[field] ?? undefined])),
        clientConfig: clientConfig(definition, namespace),
        ...(isOwnNamespace && { namespaceSelector: onlyOwn }),
      },
    ],
  };
}

export function withConversion(crd: Manifest, definition: WebhookDefinition, namespace: string): Manifest {
  const webhook = {
    clientConfig: clientConfig(definition, namespace),
    conversionReviewVersions: definition.admissionReviewVersions,
  };
  return {
    ...crd,
    metadata: { ...crd.metadata, annotations: { ...crd.metadata.annotations, ...caInjection(definition, namespace) } },
    spec: { ...(isJsonObject(crd.spec) && crd.spec), conversion: { strategy: 'Webhook', webhook } },
  };
}

function clientConfig(definition: WebhookDefinition, namespace: string): JsonObject {
  const { service: name } = namesFor(definition.deploymentName);
  return { service: { namespace, name, path: definition.webhookPath ?? undefined, port: portOf(definition) } };
}

function caInjection({ deploymentName }: WebhookDefinition, namespace: string): JsonObject {
  return { 'cert-manager.io/inject-ca-from': `${namespace}/${namesFor(deploymentName).certificate}` };
}
