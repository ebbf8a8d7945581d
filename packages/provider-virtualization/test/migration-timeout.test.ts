import { consistently, eventually, playStory } from '@telltale/testing';
import { describe, expect, it } from 'vitest';
import { migrationThatTimesOut } from '../src/demo/migration-story.js';
import { vmThatFindsANode } from '../src/demo/vm-story.js';
import { inNamespace, useCluster } from './cluster.js';
import { unschedulable, waiting } from './objects.js';

const MIGRATION = 'VirtualMachineInstanceMigration';
const UNSCHEDULABLE = 'kubevirt.io/migrationUnschedulablePodTimeoutSeconds';
const PENDING = 'kubevirt.io/migrationPendingPodTimeoutSeconds';
const NOTE = 'telltale.dev/managed-timeouts';

const cluster = useCluster({ settings: { pendingTimeout: '20m' } });

/** A migration with a stuck target pod. It has no phase until `begin`. */
async function stage(annotations = {}, podStatus: object = { conditions: [unschedulable] }) {
  const ns = await inNamespace(cluster.plane);
  const vmi = await ns.create('VirtualMachineInstance', {}, { spec: {} });
  const migration = await ns.create(MIGRATION, { annotations }, { spec: { vmiName: 'guest' } });
  const target = { 'kubevirt.io/migrationJobUID': migration.metadata.uid };
  const pod = await ns.launcherPod(vmi, 'target', target, podStatus);
  return {
    ...ns,
    vmi,
    target,
    pod,
    migration,
    begin: (phase = 'Scheduling') => ns.client.patchStatus(migration, { phase }),
    annotateNamespace: (values) =>
      ns.client.patch(
        { apiVersion: 'v1', kind: 'Namespace', metadata: { name: ns.namespace } },
        { metadata: { annotations: values } },
      ),
    deleted: (name = 'target') => eventually(async () => expect(await ns.get('Pod', name)).toBeUndefined()),
    spared: (name = 'target') => consistently(async () => expect(await ns.get('Pod', name)).toBeDefined()),
  };
}

describe.concurrent('migration-timeout', () => {
  it('acts only in the phases Pending and Scheduling, and on each new pod', async () => {
    const s = await stage({ [UNSCHEDULABLE]: '-1' });
    await s.begin('Scheduled');
    await s.spared();
    await s.begin('Pending');
    await s.deleted();
    await s.launcherPod(s.vmi, 'second', s.target, { conditions: [unschedulable] });
    await s.deleted('second');
  });

  it('leaves a migration that is being deleted', async () => {
    const s = await stage({ [PENDING]: '0' });
    await s.client.patch(s.migration, { metadata: { finalizers: ['example.com/hold'] } });
    await s.client.delete(s.migration);
    await s.begin();
    await s.spared();
  });

  it('leaves the pod of another VMI', async () => {
    const s = await stage({ [PENDING]: '0' });
    await s.launcherPod(s.vmi, 'foreign', { ...s.target, 'kubevirt.io/created-by': 'another' }, {});
    await s.begin();
    await s.deleted();
    await s.spared('foreign');
  });

  it('does not let a long unschedulable timeout postpone the pending one', async () => {
    const s = await stage({ [UNSCHEDULABLE]: '3600', [PENDING]: '0' });
    await s.begin();
    expect((await s.event('SuccessfulDelete')).message).toMatch(/pending timeout of 0s.*no room/);
  });

  it("skips an invalid annotation, names it, and reports the container's reason", async () => {
    const s = await stage({ [PENDING]: 'soon' }, { containerStatuses: waiting('ImagePullBackOff') });
    await s.annotateNamespace({ 'telltale.dev/migration-pending-timeout': '0s' });
    await s.begin();
    expect((await s.event('InvalidTimeout')).message).toContain(PENDING);
    expect((await s.event('SuccessfulDelete')).message).toMatch(
      new RegExp(`Namespace ${s.namespace}.*ImagePullBackOff`),
    );
    expect((await s.get(MIGRATION)).metadata.annotations).toEqual({ [PENDING]: 'soon' });
  });

  it('retries a refused delete', async () => {
    const s = await stage({ [PENDING]: '0' });
    const lift = await s.refuse('DELETE', 'pods');
    await s.begin();
    expect(await s.event('FailedDelete')).toMatchObject({
      type: 'Warning',
      message: expect.stringContaining('not today'),
    });
    await lift();
    await s.deleted();
  });

  it('hands a longer setting over, and gives way to the user', async () => {
    const s = await stage();
    const annotated = (expected) =>
      s.until(MIGRATION, ({ metadata }) => expect(metadata.annotations).toEqual(expected));
    await s.begin();
    await annotated({ [PENDING]: '1200', [NOTE]: JSON.stringify({ [PENDING]: '1200' }) });
    await s.client.patch(s.migration, { metadata: { annotations: { [PENDING]: '5000' } } });
    await annotated({ [PENDING]: '5000' });
  });

  it('still enforces the deadline when its note is unreadable, and writes no annotation', async () => {
    const annotations = { [UNSCHEDULABLE]: '0', [NOTE]: '{broken' };
    const s = await stage(annotations);
    await s.begin();
    expect((await s.event('InvalidTimeout')).message).toContain(NOTE);
    await s.deleted();
    expect((await s.get(MIGRATION)).metadata.annotations).toEqual(annotations);
  });
});

describe.concurrent('the demo', () => {
  it.each([vmThatFindsANode, migrationThatTimesOut])('plays $title to its end', async (story) => {
    await expect(playStory(cluster.plane, story)).resolves.toBeUndefined();
  });
});
