// kapp-controller cannot install a ClusterServiceVersion, so it is turned into the plain objects that it stands for.
import { checkBundle, supports } from './checks.js';
import type { Csv, CsvDeployment } from './csv.js';
import { isCrd, type Manifest, type ParsedBundle } from './manifests.js';
import { renderRbac } from './rbac.js';
import { renderAdmission, renderServing, withCertificate, withConversion } from './webhooks.js';

export interface Installation {
  /** Of the Extension. */
  name: string;
  namespace: string;
  isOwnNamespace: boolean;
}

/** Throws a refusal for a bundle that cannot be installed. */
export function render(bundle: ParsedBundle, { name, namespace }: { name: string; namespace: string }): Manifest[] {
  checkBundle(bundle);
  const { csv, objects } = bundle;
  const installation = { name, namespace, isOwnNamespace: !supports(csv, 'AllNamespaces') };
  const conversions = csv.spec.webhookdefinitions.filter(({ type }) => type === 'ConversionWebhook');
  const admissions = csv.spec.webhookdefinitions.filter(({ type }) => type !== 'ConversionWebhook');

  const generated = [
    ...renderRbac(csv, objects, installation),
    ...csv.spec.install.spec.deployments.flatMap((deployment) => renderDeployment(csv, deployment, installation)),
    ...admissions.map((definition) => renderAdmission(definition, installation)),
  ];
  // kapp refuses two objects of one name, and some bundles ship the Service that is generated for their webhooks.
  const replaced = new Set(generated.map(identityOf));
  const shipped = objects
    .filter((object) => !replaced.has(identityOf(object)))
    .map(withoutNamespace)
    .map((object) => {
      const conversion = conversions.find(({ conversionCRDs }) => conversionCRDs.includes(object.metadata.name));
      return conversion && isCrd(object) ? withConversion(object, conversion, namespace) : object;
    });
  return [...shipped, ...generated];
}

function renderDeployment(csv: Csv, deployment: CsvDeployment, installation: Installation): Manifest[] {
  const { namespace, isOwnNamespace } = installation;
  const { name, label, spec } = deployment;
  const webhooks = csv.spec.webhookdefinitions.filter(({ deploymentName }) => deploymentName === name);
  const annotations = {
    ...csv.metadata.annotations,
    ...spec.template.metadata?.annotations,
    'olm.operatorNamespace': namespace,
    'olm.targetNamespaces': isOwnNamespace ? namespace : '',
  };
  const template = {
    ...spec.template,
    metadata: { ...spec.template.metadata, annotations },
    spec: webhooks.length > 0 ? withCertificate(spec.template.spec, name) : spec.template.spec,
  };
  const rendered = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace, labels: label ?? undefined },
    spec: { ...spec, revisionHistoryLimit: 1, template },
  };
  return webhooks.length > 0 ? [rendered, ...renderServing(deployment, webhooks, namespace)] : [rendered];
}

/** kapp puts namespaced kinds into the App's namespace. */
function withoutNamespace(object: Manifest): Manifest {
  const { namespace, ...metadata } = object.metadata;
  return { ...object, metadata };
}

function identityOf({ apiVersion, kind, metadata }: Manifest): string {
  return `${apiVersion} ${kind} ${metadata.name}`;
}
