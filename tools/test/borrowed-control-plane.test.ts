import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { resource } from '@telltale/core';
import { crdOf, eventually } from '@telltale/testing';
import { expect, it, onTestFinished } from 'vitest';
import { borrowControlPlane } from './borrowed-control-plane.js';

const lamp = { apiVersion: 'example.com/v1', kind: 'Lamp', metadata: { name: 'a', namespace: 'default' } };
const namespace = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
const crd = crdOf(resource(lamp.apiVersion, lamp.kind));

it('shows a borrower nothing of the one before', async () => {
  const first = await borrowControlPlane({ crds: [crd] });
  await first.createNamespace('left-behind');
  await first.client.create({ ...lamp, metadata: { ...lamp.metadata, finalizers: ['example.com/keep'] } });
  await first.kubectl('--kubeconfig', first.controllerKubeconfig, 'label', 'namespace', 'default', 'used=yes');
  await eventually(() => first.writes().length > 0);
  writeFileSync(join(first.directory, 'file'), '');
  await first.stop();

  const second = await borrowControlPlane();
  onTestFinished(() => second.stop());
  expect(second.port).toBe(first.port);
  expect(second.requests()).toEqual([]);
  expect(readdirSync(second.directory)).toEqual([]);
  expect(await second.client.get(namespace('left-behind'))).toBeUndefined();
  expect((await second.client.get(namespace('default')))!.metadata.labels).not.toHaveProperty('used');
  expect(await second.client.get(crd)).toBeUndefined();
  await second.installCrds([crd]);
  expect(await second.client.list(lamp)).toEqual([]);
});
