import { describe, expect, it } from 'vitest';
import { causeInInstance, causeInVm, causesAround } from '../src/virtual-machine/causes.js';
import { evidentStatus, statusFromSurroundings } from '../src/virtual-machine/printable-status.js';
import { DELETING, claim, condition, dataVolume, pod, unschedulable, vm, vmi, waiting } from './objects.js';

const around = (facts) => ({ volumes: [], pods: [], meantToRun: true, hasStartFailure: false, ...facts });
const statusOf = ({ machine = vm(), instance = undefined, ...facts }) =>
  evidentStatus(machine, instance) ?? statusFromSurroundings(machine, instance, around(facts));
const reporting = (phase, ...conditions) => vmi(phase, { conditions });
const notSynchronized = (reason) => condition('Synchronized', 'False', reason, 'it says so');
const disk = (volume, pvc?) => [{ dataVolume: volume, claim: pvc }];
const migrating = { migrationState: { startTimestamp: '2026-03-01T11:00:00Z' } };
const paused = condition('Paused', 'True');
const stuckPod = [pod({ conditions: [unschedulable] })];
const pulling = (reason) => [pod({ containerStatuses: waiting(reason) })];

describe('printableStatus', () => {
  // Where it can, a row also meets the conditions of a later one, which pins the order.
  it.each<[string, object]>([
    ['Terminating', { machine: vm({}, {}, DELETING), instance: vmi('Running', {}, DELETING) }],
    ['Stopping', { instance: vmi('Running', migrating, DELETING) }],
    ['Migrating', { instance: vmi('Running', { ...migrating, conditions: [paused] }) }],
    ['Paused', { instance: reporting('Running', paused) }],
    ['Running', { instance: reporting('Running', notSynchronized('FailedPvcNotFound')) }],
    [
      'Running',
      { instance: vmi('Running', { migrationState: { ...migrating.migrationState, endTimestamp: 'then' } }) },
    ],
    [
      'ErrorPvcNotFound',
      { instance: reporting('Pending', notSynchronized('FailedPvcNotFound')), volumes: disk(dataVolume('Failed')) },
    ],
    ['DataVolumeError', { instance: reporting('Pending', unschedulable), volumes: disk(dataVolume('Failed')) }],
    ['DataVolumeError', { volumes: disk(dataVolume('ImportInProgress', condition('Running', 'False', 'Error'))) }],
    [
      'DataVolumeError',
      { volumes: disk(dataVolume('ImportScheduled', condition('Running', 'False', 'ImagePullFailed'))) },
    ],
    ['ErrorUnschedulable', { instance: reporting('Scheduling', unschedulable), volumes: disk(dataVolume()) }],
    ['ErrorUnschedulable', { instance: vmi('Scheduling'), pods: stuckPod }],
    ['Provisioning', { volumes: disk(dataVolume(), claim('Pending')) }],
    ['Provisioning', { volumes: disk(dataVolume('WaitForFirstConsumer', condition('Bound', 'True'))) }],
    ['Provisioning', { volumes: disk(dataVolume('Pending'), claim('Bound')) }],
    ['Provisioning', { volumes: disk(dataVolume('Pending'), claim('Pending')), meantToRun: false }],
    ['Provisioning', { volumes: [...disk(dataVolume('Pending')), ...disk(undefined, claim('Pending'))] }],
    ['WaitingForVolumeBinding', { volumes: disk(dataVolume('Pending'), claim('Pending')) }],
    [
      'WaitingForVolumeBinding',
      { instance: vmi('Pending'), volumes: disk(undefined, claim('Lost')), pods: pulling('ErrImagePull') },
    ],
    ['ErrImagePull', { instance: reporting('Scheduling', notSynchronized('ErrImagePull')) }],
    ['ErrImagePull', { instance: vmi('Scheduling'), pods: [pod({ initContainerStatuses: waiting('ErrImagePull') })] }],
    ['ImagePullBackOff', { instance: reporting('Scheduling', notSynchronized('ImagePullBackOff')) }],
    ['ImagePullBackOff', { instance: vmi('Scheduling'), pods: pulling('ImagePullBackOff') }],
    ['Starting', { instance: vmi(), hasStartFailure: true }],
    ['Starting', { instance: vmi('Pending'), volumes: disk(dataVolume('PendingPopulation')) }],
    ['Starting', { instance: vmi('Scheduling'), pods: pulling('ContainerCreating') }],
    ['Starting', { instance: reporting('Scheduled', paused), volumes: disk(undefined) }],
    ['CrashLoopBackOff', { hasStartFailure: true }],
    ['CrashLoopBackOff', { instance: vmi('Failed'), hasStartFailure: true }],
    ['Stopped', { instance: vmi('Succeeded', {}, DELETING) }],
    ['Stopped', { volumes: disk(dataVolume('WaitForFirstConsumer'), claim('Pending')), meantToRun: false }],
    ['WaitingForReceiver', { machine: vm({ runStrategy: 'WaitAsReceiver' }), instance: vmi('WaitingForSync') }],
    ['Unknown', { instance: vmi('WaitingForSync') }],
  ])('is %s in row %#', (expected, facts) => {
    expect(statusOf(facts)).toBe(expected);
  });
});

describe('causes', () => {
  const gist = (cause) => cause && `${cause.object.kind} ${cause.reason}: ${cause.message}`;

  it.each([
    [{ volumes: disk(dataVolume('Succeeded'), claim('Bound')), pods: [pod({})] }, []],
    [
      { volumes: disk(dataVolume('ImportInProgress', condition('Running', 'False', 'Error', 'bad checksum'))) },
      ['DataVolume DataVolumeError: DataVolume disk is in phase ImportInProgress: bad checksum'],
    ],
    [
      { volumes: disk(dataVolume('Pending'), claim('Pending')), pods: stuckPod },
      [
        'PersistentVolumeClaim WaitingForVolumeBinding: PersistentVolumeClaim disk is not bound to a volume',
        'Pod Unschedulable: no room',
      ],
    ],
    [
      {
        pods: [
          pod({
            initContainerStatuses: waiting('PodInitializing', 'init'),
            containerStatuses: waiting('ErrImagePull'),
          }),
        ],
      },
      ['Pod ErrImagePull: container compute is waiting: ErrImagePull'],
    ],
  ])('around a VM are as in row %#', (facts, expected) => {
    expect(causesAround(around(facts)).map(gist)).toEqual(expected);
  });

  it('prefer what the VMI says about itself, and do not repeat its pod', () => {
    const both = reporting('Pending', unschedulable, notSynchronized('FailedPvcNotFound'));
    expect(causeInInstance(both, { deeperKnown: true })?.reason).toBe('FailedPvcNotFound');
    expect(causeInInstance(reporting('Pending', unschedulable), { deeperKnown: false })?.reason).toBe('Unschedulable');
    expect(causeInInstance(reporting('Pending', unschedulable), { deeperKnown: true })).toBeUndefined();
  });

  it('name a restore or a crash loop when there is no VMI', () => {
    expect(gist(causeInVm(vm({}, { restoreInProgress: 'rollback' }), undefined))).toMatch(
      /RestoreInProgress.*rollback/,
    );
    expect(gist(causeInVm(vm(), { consecutiveFailCount: 3 }))).toMatch(/CrashLoopBackOff.*last 3 VMIs/);
    expect(causeInVm(vm(), undefined)).toBeUndefined();
  });
});
