import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, playDemo, type ControlPlane } from '@telltale/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import demo from '../src/demo/index.js';
import { installPowerSwitch } from '../src/demo/power-switch.js';
import { storiesWith } from '../src/demo/stories.js';
import provider from '../src/index.js';
import { MULTIPLE_TEMPLATES } from '../src/upstream.js';
import { openLab, startPlane, type Lab } from './lab.js';

const VALIDATION = 'FenceAgentStatusValidationSucceeded';
let plane: ControlPlane;
let lab: Lab;
beforeAll(async () => void (plane = await startPlane()));
beforeEach(async () => void (lab = await openLab(plane)));
afterAll(() => plane?.stop());

const portsOf = (names: string[]) => ({
  nodeparameters: { ipport: Object.fromEntries(names.map((name) => [name, '1'])) },
});

describe('a template', () => {
  it('is valid without nodes only if the name is filled in, and keeps its own annotation', async () => {
    await lab.start();
    const good = await lab.shows(
      await lab.template({}, 2, { [MULTIPLE_TEMPLATES]: 'false' }),
      { status: 'True' },
      'Valid',
    );
    expect(good.metadata.annotations[MULTIPLE_TEMPLATES]).toBe('false');
    expect(good).not.toHaveCondition(VALIDATION);
    const bad = await lab.template({ sharedparameters: { plug: 'one' } });
    await lab.shows(bad, { reason: 'InvalidParameters', message: /Nothing singles out/ }, 'Valid');
  });

  it('names its first refused node, asks no device meanwhile, and is lifted at a recheck', async () => {
    await lab.start();
    const [a, b] = [await lab.machine(0, `a-${lab.namespace}`), await lab.machine(0, `b-${lab.namespace}`)];
    const template = await lab.template({ nodeSecretNames: { [b.name]: 'second', [a.name]: 'first' } }, 1);
    await lab.shows(template, { reason: 'SecretNotFound', message: /node a-.*Secret first/ }, 'Valid');
    await lab.secret('first', {});
    await lab.shows(template, { reason: 'SecretNotFound', message: /node b-.*Secret second/ }, 'Valid');
    expect(a.runs()).toBe(0);
    await lab.secret('second', {});
    await lab.shows(template, { status: 'True' }, VALIDATION);
    expect(lab.log()).toEqual(['metadata ', `status ${a.name}`]);
  });

  it('asks each node once, one at a time, across restarts and a failure', async () => {
    const machines = await Promise.all(
      [0, 2, 'hold' as const, 0].map((does, index) => lab.machine(does, `n${index}-${lab.namespace}`)),
    );
    const names = machines.map(({ name }) => name);
    const template = await lab.template(portsOf(names), 9);
    const first = await lab.start();
    await machines[2]!.hasRun();
    const { status } = await lab.shows(template, { status: 'Unknown', reason: 'ValidationInProgress' }, VALIDATION);
    expect([status.validationPassed, status.validationFailed].map(Object.keys)).toEqual([[names[0]], [names[1]]]);
    const stopping = first.stop();
    machines[2]!.behave(0);
    await stopping;
    expect(machines[3]!.runs()).toBe(0);

    const second = await lab.start();
    const over = await lab.shows(template, { status: 'False', reason: 'ValidationFailed' }, VALIDATION);
    expect(over.status.validationFailed).toEqual({ [names[1]!]: expect.stringMatching(/power is off/) });
    expect(over.status.validationPassed).toBeUndefined();
    await second.stop();
    const third = await lab.start();
    await eventually(() => third.passes.length > 0);
    await third.stop();
    expect(machines.map(({ runs }) => runs())).toEqual([1, 1, 1, 1]);
    const events = await lab.client.list({ apiVersion: 'v1', kind: 'Event', metadata: { namespace: lab.namespace } });
    expect(events).toContainEqual(
      expect.objectContaining({ type: 'Warning', reason: 'StatusValidationSampleExceedsNodes' }),
    );
  });

  it("reads an agent's metadata again only when its file changes", async () => {
    await lab.start();
    const isChecked = async () => lab.shows(await lab.template({}), { status: 'True' }, 'Valid');
    await Promise.all([isChecked(), isChecked()]);
    await isChecked();
    expect(lab.log()).toHaveLength(1);
    appendFileSync(join(lab.agentsDirectory, 'fence_test'), '# upgraded\n');
    await isChecked();
    expect(lab.log()).toHaveLength(2);
  });
});

describe('the demo', () => {
  it('ends as it should', () => playDemo(plane, provider, demo));

  it('does so with a simulated agent too, and says that it is one', async () => {
    const power = await installPowerSwitch(lab.records, join(lab.records, 'not-installed'));
    expect(power.standIn).toMatch(/simulated agent/);
    const settings = { agentsDirectory: power.agentsDirectory };
    await playDemo(plane, provider, { prepare: () => ({ standIns: [], settings, stories: storiesWith(power) }) });
  });
});
