import assert from 'node:assert/strict';
import { Node, conditionOf, type ObjectRef, type Stage, type Story } from '@telltale/core';
import { REMEDIATION_TAINT, isAmong } from '../remediation/taints.js';
import { FenceAgentsRemediation } from '../resources/remediation.js';
import { FenceAgentsRemediationTemplate } from '../resources/template.js';
import { API_VERSION, NODE_NAME } from '../upstream.js';
import type { PowerSwitch } from './power-switch.js';

export interface Machine {
  readonly name: string;
  isTainted(): Promise<boolean>;
  hasPod(): Promise<boolean>;
}

export function storiesWith(power: PowerSwitch): Story[] {
  return [
    { title: 'A dead node is fenced before its pods are released', play: (stage) => fenceDeadNode(stage, power) },
    { title: 'A misspelt parameter fences nothing', play: (stage) => refuseMisspelling(stage, power) },
  ];
}

async function fenceDeadNode(stage: Stage, power: PowerSwitch): Promise<void> {
  stage.say('A node has stopped answering. Its database may still be writing, so it must not start elsewhere yet.');
  const machine = await deadMachine(stage, power);
  await stage.pause();

  stage.say('Node Health Check asks for a remediation. The node is tainted, then switched off.');
  const remediation = await remediate(stage, machine, specFor(power, '--status-file'));
  await reaches(stage, remediation, 'Succeeded', 'RemediationFinishedSuccessfully');
  assert.equal(await power.powerOf(machine.name), 'off');
  assert.ok(await machine.isTainted(), 'the node is not tainted');
  assert.ok(!(await machine.hasPod()), 'the pod is still there');
  stage.say('The power is off, the success is stored, and only then was the pod deleted.');
  await stage.pause();

  stage.say('The machine is repaired. Node Health Check deletes the remediation, and the taint goes.');
  await stage.cluster.delete(remediation);
  await stage.until('the remediation is gone', async () => !(await stage.cluster.get(remediation)));
  assert.ok(!(await machine.isTainted()), 'the node is still tainted');
}

async function refuseMisspelling(stage: Stage, power: PowerSwitch): Promise<void> {
  stage.say('A template says --status-flie. The agent would skip it, and switch off whatever its default names.');
  const spec = specFor(power, '--status-flie');
  const template = await stage.cluster.create({
    apiVersion: API_VERSION,
    kind: FenceAgentsRemediationTemplate.kind,
    metadata: { name: 'misspelt', namespace: stage.namespace },
    spec: { template: { spec } },
  });
  stage.follow(template);
  await reaches(stage, template, 'Valid', 'InvalidParameters');
  stage.say('The template names the mistake before any node needs it.');
  await stage.pause();

  stage.say('A remediation made from it is refused, and the node is left untouched.');
  const machine = await deadMachine(stage, power);
  await reaches(stage, await remediate(stage, machine, spec), 'Succeeded', 'InvalidParameters');
  assert.equal(await power.powerOf(machine.name), 'on');
  assert.ok(!(await machine.isTainted()), 'the node is tainted');
  assert.ok(await machine.hasPod(), 'the pod was deleted');
  await stage.pause();
}

export function specFor(power: PowerSwitch, fileParameter: string): object {
  const sharedparameters = { '--action': 'off', [fileParameter]: power.fileOf('{{.NodeName}}') };
  return { agent: power.agent, timeout: '5s', retryinterval: '1s', sharedparameters };
}

export async function deadMachine({ cluster, namespace }: Stage, power: PowerSwitch): Promise<Machine> {
  const name = `worker-${namespace}`;
  await power.plugIn(name);
  const node = await cluster.create({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name },
    status: { nodeInfo: { bootID: 'first-boot' }, conditions: [{ type: 'Ready', status: 'Unknown' }] },
  });
  const pod = await cluster.create({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'database-0', namespace },
    spec: { nodeName: name, containers: [{ name: 'database', image: 'database' }] },
  });
  return {
    name,
    isTainted: async () => isAmong(Node.parse((await cluster.get(node)) ?? node).spec.taints ?? [], REMEDIATION_TAINT),
    hasPod: async () => (await cluster.get(pod)) !== undefined,
  };
}

export async function remediate(stage: Stage, { name }: Machine, spec: object): Promise<ObjectRef> {
  const remediation = await stage.cluster.create({
    apiVersion: API_VERSION,
    kind: FenceAgentsRemediation.kind,
    metadata: { name: 'worker', namespace: stage.namespace, annotations: { [NODE_NAME]: name } },
    spec,
  });
  stage.follow(remediation);
  return remediation;
}

export async function reaches(stage: Stage, ref: ObjectRef, type: string, reason: string): Promise<void> {
  await stage.until(
    `${type} has the reason ${reason}`,
    async () => conditionOf(await stage.cluster.get(ref), type)?.reason === reason,
  );
}
