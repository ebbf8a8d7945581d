import { ownValue } from '@telltale/core';
import type { Settings } from '../settings.js';

interface Cloud {
  readonly resourceManager: string;
  readonly authority: string;
}

export interface Endpoints extends Cloud {
  readonly scope: string;
}

export const DEFAULT_CLOUD = 'AzurePublicCloud';

export const CLOUDS: Readonly<Record<string, Cloud>> = {
  AzurePublicCloud: { resourceManager: 'https://management.azure.com', authority: 'https://login.microsoftonline.com' },
  AzureUSGovernmentCloud: {
    resourceManager: 'https://management.usgovcloudapi.net',
    authority: 'https://login.microsoftonline.us',
  },
  AzureChinaCloud: {
    resourceManager: 'https://management.chinacloudapi.cn',
    authority: 'https://login.chinacloudapi.cn',
  },
};

export function endpointsOf(name: string, { resourceManagerEndpoint, authorityHost }: Settings): Endpoints {
  const cloud = ownValue(CLOUDS, name);
  if (!cloud) throw new TypeError(`${name} is not an Azure cloud`);
  return {
    resourceManager: resourceManagerEndpoint ?? cloud.resourceManager,
    authority: authorityHost ?? cloud.authority,
    scope: `${cloud.resourceManager}/.default`,
  };
}
