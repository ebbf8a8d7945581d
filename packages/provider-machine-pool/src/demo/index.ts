import { readFile } from 'node:fs/promises';
import type { Demo, DemoSurroundings, PreparedDemo } from '@telltale/core';
import { AzureStandIn } from './azure-stand-in.js';
import { storiesOf } from './stories.js';

const demo: Demo = {
  async prepare({ kubeconfig }: DemoSurroundings): Promise<PreparedDemo> {
    const workloadKubeconfig = await readFile(kubeconfig, 'utf8');
    const azure = await AzureStandIn.start();
    return {
      standIns: [
        'Azure is a server on loopback, which the real SDK talks to',
        'Cluster API and the kubelets are played by the story, and the local cluster doubles as the workload cluster',
      ],
      stories: storiesOf(azure, workloadKubeconfig),
      settings: { ...azure.settings, pollInterval: '1s', activePollInterval: '300ms' },
      bind: azure.bind,
      stop: azure.stop,
    };
  },
};

export default demo;
