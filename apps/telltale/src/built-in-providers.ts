import type { Demo, Provider } from '@telltale/core';

export interface BuiltInProvider {
  load(): Promise<{ default: Provider }>;
  loadDemo(): Promise<{ default: Demo }>;
}

/**
 * The only place that knows the providers by name. One that is not picked is never imported.
 * The demo keeps this order.
 */
export const BUILT_IN_PROVIDERS: Readonly<Record<string, BuiltInProvider>> = {
  virtualization: {
    load: () => import('@telltale/provider-virtualization'),
    loadDemo: () => import('@telltale/provider-virtualization/demo'),
  },
  'machine-pool': {
    load: () => import('@telltale/provider-machine-pool'),
    loadDemo: () => import('@telltale/provider-machine-pool/demo'),
  },
  'fence-agents': {
    load: () => import('@telltale/provider-fence-agents'),
    loadDemo: () => import('@telltale/provider-fence-agents/demo'),
  },
  extensions: {
    load: () => import('@telltale/provider-extensions'),
    loadDemo: () => import('@telltale/provider-extensions/demo'),
  },
};
