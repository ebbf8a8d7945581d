import {
  DEFAULT_NAME,
  DEFAULT_NAMESPACE,
  DEFAULT_PRIORITY_CLASS,
  installationOf,
  toYaml,
  type InstallationOptions,
} from '@telltale/manifests';
import { describeGaps, hasWebhooks, resourcesOf, suppliedKinds } from '@telltale/core/internal';
import { InvalidArgumentError, type Command } from 'commander';
import { VERSION } from '../loading/packages.js';
import { pickProviders, type PickedProvider } from '../loading/pick-providers.js';
import { addProviderOptions, parseDnsLabel, parseName, type ProviderOptions } from './shared-options.js';

export type ManifestsOptions = ProviderOptions & InstallationOptions;

/** What `podman build --tag telltale:<version>` makes. No image is published, so this names no registry. */
export const DEFAULT_IMAGE = `localhost/telltale:${VERSION}`;

export function define(command: Command): void {
  addProviderOptions(command)
    .description('Print what deploys providers')
    .option('--name <name>', 'names the installation, so that several can share a cluster', parseName, DEFAULT_NAME)
    .option('--install-namespace <name>', 'where Telltale runs', parseDnsLabel, DEFAULT_NAMESPACE)
    .option('--service-account <name>', 'run under this account, which exists in the install namespace', parseDnsLabel)
    .option('--image <image>', 'the container image', parseImage, DEFAULT_IMAGE)
    .option('--priority-class <name>', "the pods' priority class", parsePriorityClass, DEFAULT_PRIORITY_CLASS)
    .option('--no-priority-class', 'give the pods no priority class')
    .option('--crds', 'add the CRDs that the providers supply')
    .option('--monitoring', "add a PodMonitor and alert rules, which need Prometheus Operator's CRDs")
    .action(manifests);
}

async function manifests(options: ManifestsOptions): Promise<void> {
  const picked = await pickProviders(options);
  for (const { key } of picked.filter((provider) => provider.key.startsWith('.'))) {
    process.stderr.write(
      `warning: In the pod, "${key}" counts from the mounted configuration. Name the provider by its package, or by its absolute path in the image.\n`,
    );
  }
  if (options.crds) picked.forEach(warnOfGaps);
  const objects = installationOf(picked, options);
  process.stdout.write(objects.map((object) => `---\n${toYaml(object)}`).join(''));
}

function warnOfGaps({ provider, controllers }: PickedProvider): void {
  const isAdmissionOn = hasWebhooks(provider);
  for (const kind of suppliedKinds(resourcesOf({ ...provider, controllers }))) {
    const remaining = describeGaps(kind, isAdmissionOn);
    for (const gap of describeGaps(kind)) {
      const [level, outcome] = remaining.includes(gap)
        ? ['warning', 'so the API server lets a bad value through']
        : ['note', 'so a webhook does'];
      process.stderr.write(`${level}: The CRD of ${kind.kind} cannot check ${gap}, ${outcome}.\n`);
    }
  }
}

/** Empty means none, as in the chart. */
function parsePriorityClass(value: string): string | false {
  if (value === '') return false;
  if (/^(?=.{1,253}$)[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/.test(value)) return value;
  throw new InvalidArgumentError('Give the name of a PriorityClass, or use --no-priority-class.');
}

/** The API server takes any text here, and the mistake would show only on a node. */
function parseImage(value: string): string {
  if (/^[\w[][\w.:/@[\]-]*$/.test(value) && !value.includes('//')) return value;
  throw new InvalidArgumentError('Give an image reference, such as registry.example.com/telltale:1.0.');
}
