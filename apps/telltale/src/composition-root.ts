import { container, createProviderContainer, type ProviderConfiguration } from '@telltale/core/host';
import type { ComposedProvider } from '@telltale/runtime';

/**
 * Gives each provider a child container of its own, so that no service or setting of one is visible to another.
 * Whoever runs the result binds the ports in it, and so chooses the mode.
 */
export function compose(configurations: readonly ProviderConfiguration[]): ComposedProvider[] {
  const root = container.createChildContainer();
  return configurations.map((configuration) => ({
    configuration,
    container: createProviderContainer(root, configuration),
  }));
}
