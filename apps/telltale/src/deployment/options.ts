import { InvalidArgumentError, type Command } from 'commander';
import { addProviderOptions, parseDnsLabel, type ProviderOptions } from '../options.js';
import { DEFAULT_IMAGE, DEFAULT_NAMESPACE } from './identity.js';

export interface ManifestsOptions extends ProviderOptions {
  installNamespace: string;
  image: string;
  crds?: boolean;
  monitoring?: boolean;
}

export function addManifestsOptions(command: Command): Command {
  return addProviderOptions(command)
    .option('--install-namespace <name>', 'where Telltale runs', parseDnsLabel, DEFAULT_NAMESPACE)
    .option('--image <image>', 'the container image', parseImage, DEFAULT_IMAGE)
    .option('--crds', 'add the CRDs that no upstream release supplies')
    .option('--monitoring', "add a PodMonitor and alert rules, which need Prometheus Operator's CRDs");
}

/** The API server takes any text here, and the mistake would show only on a node. */
function parseImage(value: string): string {
  if (/^[\w[][\w.:/@[\]-]*$/.test(value) && !value.includes('//')) return value;
  throw new InvalidArgumentError('Give an image reference, such as registry.example.com/telltale:1.0.');
}
