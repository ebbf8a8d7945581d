// How the binary ends while a fence agent runs. The agent is a script that only waits.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fenceAgents from '@telltale/provider-fence-agents';
import { crdsOf, eventually, type ControlPlane } from '@telltale/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { borrowControlPlane } from '../../../tools/test/borrowed-control-plane.js';
import { startBinary } from './binary.js';

let plane: ControlPlane;
beforeAll(async () => void (plane = await borrowControlPlane({ crds: crdsOf(fenceAgents) })));
afterAll(() => plane.stop());

const METADATA = `<resource-agent name="fence_slow"><parameters>
  <parameter name="action"><getopt mixed="-o, --action=[action]"/></parameter>
  <parameter name="plug"><getopt mixed="-n, --plug=[id]"/></parameter></parameters></resource-agent>`;

async function whileFencing() {
  const { client } = plane;
  const namespace = await plane.createNamespace();
  const folder = join(plane.directory, namespace);
  mkdirSync(folder);
  const agent = `#!/bin/sh
if grep -q action=metadata; then echo '${METADATA}'; exit; fi
echo $$ >${folder}/pid
while [ -d ${folder} ] && [ ! -e ${folder}/done ]; do sleep 0.1; done
`;
  writeFileSync(join(folder, 'fence_slow'), agent, { mode: 0o755 });
  writeFileSync(join(folder, 'config'), JSON.stringify({ providers: { 'fence-agents': { agentsDirectory: folder } } }));
  await client.create({ apiVersion: 'v1', kind: 'Node', metadata: { name: namespace } });
  const remediation = await client.create({
    apiVersion: 'fence-agents-remediation.medik8s.io/v1alpha1',
    kind: 'FenceAgentsRemediation',
    metadata: { name: namespace, namespace },
    spec: { agent: 'fence_slow', timeout: '5m', sharedparameters: { '--plug': '{{.NodeName}}' } },
  });
  const binary = startBinary([
    ...[
      'run',
      '--config',
      join(folder, 'config'),
      '--kubeconfig',
      plane.controllerKubeconfig,
      '--namespace',
      namespace,
    ],
    ...['--leader-elect=true', '--leader-election-namespace', namespace, '--shard', 'east'],
  ]);
  const pidFile = join(folder, 'pid');
  const pid = await eventually(() => (existsSync(pidFile) && Number(readFileSync(pidFile, 'utf8'))) || false, 50);
  const lease = {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: { name: 'telltale-fence-agents-east', namespace },
  };
  return {
    ...binary,
    lease,
    leaseSpec: async () => (await client.get<any>(lease)).spec,
    confirmed: async () =>
      (await client.get<any>(remediation)).status.conditions.find(({ type }) => type === 'FenceAgentActionSucceeded')
        .status,
    letAgentFinish: () => writeFileSync(join(folder, 'done'), ''),
    agentIsDead: () => eventually(() => expect(() => process.kill(pid as number, 0)).toThrow(/ESRCH/)),
    async askToStop() {
      binary.child.kill('SIGTERM');
      await eventually(() => binary.output.stderr.includes('Shutting down'));
    },
  };
}

it('on SIGTERM renews the Lease until the agent has ended, stores the outcome, releases it and exits 0', async () => {
  const { askToStop, leaseSpec, letAgentFinish, ended, confirmed } = await whileFencing();
  await askToStop();
  const { renewTime, holderIdentity } = await leaseSpec();
  await eventually(async () => (await leaseSpec()).renewTime > renewTime);
  expect(await leaseSpec()).toMatchObject({ holderIdentity });
  letAgentFinish();
  expect([(await ended).code, await confirmed(), (await leaseSpec()).holderIdentity]).toEqual([0, 'True', '']);
});

it('on a second signal kills the agent and exits at once', async () => {
  const { askToStop, child, ended, agentIsDead, confirmed } = await whileFencing();
  await askToStop();
  child.kill('SIGTERM');
  expect([(await ended).code, await confirmed()]).toEqual([1, 'Unknown']);
  await agentIsDead();
});

it.each(['running', 'shutting down'])('on losing the Lease while %s kills the agent and exits 1', async (state) => {
  const { askToStop, lease, leaseSpec, ended, agentIsDead, confirmed } = await whileFencing();
  if (state === 'shutting down') await askToStop();
  await plane.client.patch(lease, { spec: { holderIdentity: 'usurper' } });
  expect(await ended).toMatchObject({ code: 1, stderr: expect.stringContaining('usurper has taken it') });
  expect([await confirmed(), (await leaseSpec()).holderIdentity]).toEqual(['Unknown', 'usurper']);
  await agentIsDead();
});
