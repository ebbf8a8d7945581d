import type { Agent } from 'node:https';
import { token, type Token } from '@telltale/core';

/** How the SDK connects. An agent replaces both the usual certificate authorities and the proxy variables. */
export interface AzureNetwork {
  readonly agent: Agent | undefined;
}
export const AzureNetwork: Token<AzureNetwork> = token('machine-pool.AzureNetwork');

export class DefaultAzureNetwork implements AzureNetwork {
  readonly agent: undefined;
}
