import { ConfigurationError, ownValue, type Provider } from '@telltale/core';
import { checkOwnership, closestMatch, configureProvider, type ProviderConfiguration } from '@telltale/core/host';
import { BUILT_IN_PROVIDERS, type BuiltInProvider } from './built-in-providers.js';
import { readConfigurationFile } from './configuration-file.js';
import type { ProviderOptions } from './options.js';

const BUILT_IN_NAMES = Object.keys(BUILT_IN_PROVIDERS);

export interface PickedProvider extends ProviderConfiguration {
  /** Its key in a configuration file, and what stood under it. */
  readonly key: string;
  readonly section: unknown;
}

/**
 * Loads and configures the providers that the flags pick, else those in the file, else `fallback`.
 * Without any it refuses, so that nothing manages a cluster by accident.
 */
export async function pickProviders(
  options: ProviderOptions,
  fallback: readonly string[] = [],
): Promise<PickedProvider[]> {
  const sections = options.config === undefined ? {} : readConfigurationFile(options.config).providers;
  const inFile = Object.keys(sections);
  const names = new Set(options.providers ?? (inFile.length > 0 ? inFile : fallback));
  if (names.size === 0) {
    throw new ConfigurationError(
      `No provider is picked. Name some with --providers, or under "providers" in the file of --config: ${BUILT_IN_NAMES.join(', ')}.`,
    );
  }
  // A misspelt section would otherwise leave a picked provider on its defaults.
  for (const name of inFile)
    if (!ownValue(BUILT_IN_PROVIDERS, name)) throw unknownProvider(name, `${options.config ?? ''}: `);

  const configurations: PickedProvider[] = [];
  for (const name of names) {
    const section = ownValue(sections, name);
    const configuration = configureIn(options.config, await loadProvider(name), section);
    configurations.push({ ...configuration, mode: options.mode ?? configuration.mode, key: name, section });
  }
  checkOwnership(configurations);
  return configurations;
}

export async function loadProvider(name: string): Promise<Provider> {
  return (await builtInProvider(name).load()).default;
}

export function builtInProvider(name: string): BuiltInProvider {
  const builtIn = ownValue(BUILT_IN_PROVIDERS, name);
  if (!builtIn) throw unknownProvider(name, '');
  return builtIn;
}

function configureIn(file: string | undefined, provider: Provider, section: unknown): ProviderConfiguration {
  try {
    return configureProvider(provider, section);
  } catch (error) {
    throw error instanceof ConfigurationError && file !== undefined
      ? new ConfigurationError(`${file}: ${error.message}`)
      : error;
  }
}

function unknownProvider(name: string, where: string): ConfigurationError {
  const guess = closestMatch(name, BUILT_IN_NAMES);
  const hint = guess ? `Did you mean ${guess}?` : `The providers are ${BUILT_IN_NAMES.join(', ')}.`;
  return new ConfigurationError(`${where}There is no provider "${name}". ${hint}`);
}
