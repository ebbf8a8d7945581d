import { join } from 'node:path';
import { conditionMatchers, crdsOf, eventually, type ControlPlane } from '@telltale/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { borrowControlPlane } from '../../../../tools/test/borrowed-control-plane.js';
import { scratchFolder, startBinary, telltale } from '../binary.js';
import { lamps, writePackage } from './packages.js';

expect.extend(conditionMatchers);
const { folder, file } = scratchFolder();
writePackage(join(folder, 'node_modules/@acme/lamps'), '@acme/lamps', lamps());
const config = file('lamps.yaml', 'providers: { "@acme/lamps": { watts: 60 } }');

let plane: ControlPlane;
let cluster: string[];
beforeAll(async () => {
  plane = await borrowControlPlane();
  cluster = ['--kubeconfig', plane.controllerKubeconfig];
});
afterAll(() => plane.stop());

it('checks, explains, shadows and manages like a built-in provider', { timeout: 180_000 }, async () => {
  const flags = ['--config', config, ...cluster];
  expect(await telltale('check', ...flags)).toMatchObject({ code: 1, stdout: expect.stringMatching(/lamps/) });
  const { stdout } = await telltale('manifests', '--crds', '--config', config);
  await plane.kubectl('apply', '-f', file('install.yaml', stdout));
  await plane.kubectl('wait', '--for=condition=Established', 'crd/lamps.example.com');
  expect(await telltale('check', ...flags)).toMatchObject({ code: 0 });

  const create = (name: string, bulb: boolean) =>
    plane.client.create({
      apiVersion: 'example.com/v1',
      kind: 'Lamp',
      metadata: { name, namespace: 'default' },
      spec: { bulb },
    });
  const [desk] = [await create('desk', true), await create('hall', false)];

  // A terminal error of a second copy of core would count as transient, and so as InProgress.
  const { objects } = JSON.parse((await telltale('explain', '-A', '-o', 'json', ...flags)).stdout);
  const ours = objects.filter(({ kind }) => kind === 'Lamp');
  expect(Object.fromEntries(ours.map(({ name, health }) => [name, health]))).toEqual({
    desk: 'Current',
    hall: 'Failed',
  });

  const shadow = startBinary(['run', '--mode', 'shadow', ...flags]);
  await eventually(() => expect(shadow.output.stderr).toContain('desk'), 60);
  shadow.child.kill();
  await shadow.ended;
  expect(plane.writes()).toEqual([]);

  startBinary(['run', ...flags]);
  await eventually(async () => {
    expect(await plane.client.get(desk)).toHaveCondition('Ready', { status: 'True', message: '60 watts' });
  }, 60);
});

it("replaces a built-in provider's service, with settings of its own", { timeout: 120_000 }, async () => {
  const source = `
import { bind, inject, injectable, provider, settings, z } from '@telltale/core';
import { inject as plainInject } from 'tsyringe';
import machinePool, { ScaleSets } from '@telltale/provider-machine-pool';
if (inject !== plainInject) throw new Error('There are two copies of tsyringe');
class Settings extends settings({ rack: z.string() }, machinePool.settings) {}
class Racks {
  constructor(own, inherited) {
    this.check = () => [{ level: 'ok', message: 'Rack ' + own.rack + ' is polled every ' + inherited.pollInterval }];
  }
}
inject(Settings)(Racks, undefined, 0);
inject(machinePool.settings)(Racks, undefined, 1);
injectable()(Racks);
const services = [...machinePool.services, bind(ScaleSets, Racks)];
export default provider({ ...machinePool, name: 'rack-pool', settings: Settings, services });
`;
  const peerDependencies = { '@telltale/provider-machine-pool': '>=0.1.0' };
  writePackage(join(folder, 'racks'), 'racks', source, { peerDependencies });
  await plane.installCrds(crdsOf((await import('@telltale/provider-machine-pool')).default));
  const racks = file('racks.yaml', 'providers: { ./racks: { rack: r7, pollInterval: 9s } }');
  const { stdout, stderr } = await telltale('check', '--config', racks, ...cluster);
  expect((stdout + stderr).match(/Rack r7 is polled every 9000/g), stdout + stderr).toHaveLength(1);
});
