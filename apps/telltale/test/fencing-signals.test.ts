// Real signals to the real binary, while a fence agent that contacts nothing is running.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { consistently, eventually, type ControlPlane } from '@telltale/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { FINISHED, openLab, startPlane } from '../../../packages/provider-fence-agents/test/lab.js';
import { scratchFolder, startBinary } from './binary.js';

const { file } = scratchFolder();
let plane: ControlPlane;
beforeAll(async () => void (plane = await startPlane()));
afterAll(() => plane?.stop());

async function signalledWhileFencing() {
  const lab = await openLab(plane);
  const providers = { 'fence-agents': { agentsDirectory: lab.agentsDirectory } };
  const config = file(`${lab.namespace}.json`, JSON.stringify({ providers }));
  const start = () =>
    startBinary([
      ...['run', '--config', config, '--kubeconfig', plane.controllerKubeconfig, '--namespace', lab.namespace],
      ...['--metrics-bind-address', '0', '--health-probe-bind-address', '0'],
    ]);
  const machine = await lab.machine('hold');
  const far = await machine.remediate({ timeout: '10m' });
  const binary = start();
  await lab.shows(far, { message: /is running/ });
  await machine.hasRun();
  binary.child.kill('SIGTERM');
  await eventually(() => expect(binary.output.stdout + binary.output.stderr).toContain('Shutting down'));
  const agentIsAlive = () =>
    execFileSync('ps', ['-Aww', '-o', 'args='], { encoding: 'utf8' }).includes(join(lab.agentsDirectory, 'fence_test'));
  return { lab, machine, far, binary, start, agentIsAlive };
}

it('lets a run finish after SIGTERM, so that an upgrade costs exactly one', async () => {
  const { lab, machine, far, binary, start, agentIsAlive } = await signalledWhileFencing();
  await consistently(() => binary.child.exitCode === null && agentIsAlive());
  machine.behave(0);
  expect((await binary.ended).code).toBe(0);
  expect(await lab.client.get(far)).toHaveCondition('FenceAgentActionSucceeded', { status: 'True' });
  start();
  await lab.shows(far, FINISHED);
  expect(machine.runs()).toBe(1);
});

it('kills the agent at a second signal, and releases nothing', async () => {
  const { lab, machine, binary, agentIsAlive } = await signalledWhileFencing();
  expect(agentIsAlive()).toBe(true);
  binary.child.kill('SIGTERM');
  await binary.ended;
  await eventually(() => !agentIsAlive());
  expect(await lab.client.get(machine.pod)).toEqual(machine.pod);
});
