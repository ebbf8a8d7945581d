import { describe, expect, it } from 'vitest';
import { ControllerRevision } from '../src/kinds/instance.js';
import { newDataVolume, newInstance, newRevision } from '../src/virtual-machine/children.js';
import { templateChange } from '../src/virtual-machine/template-change.js';
import { vm } from './objects.js';

const owner = { kind: 'VirtualMachine', name: 'guest', uid: 'vm-uid', controller: true };
const instanceOf = (spec, paused = false): any => newInstance(vm({ template: { spec } }), { paused });

describe('a new VMI', () => {
  it('has the whole template, and leaves the VM as it was', () => {
    const spec = { fromNextRelease: { on: true }, domain: { firmware: { serial: 's' }, devices: { rng: {} } } };
    const machine = vm({ template: { metadata: { labels: { app: 'db' }, annotations: { note: 'kept' } }, spec } });
    const before = structuredClone(machine);
    expect(newInstance(machine, { paused: false })).toEqual({
      metadata: {
        name: 'guest',
        labels: { app: 'db' },
        annotations: { note: 'kept', 'kubevirt.io/vm-generation': '4' },
        ownerReferences: [expect.objectContaining(owner)],
        finalizers: ['kubevirt.io/virtualMachineControllerFinalize'],
      },
      spec: {
        ...spec,
        domain: { ...spec.domain, firmware: { serial: 's', uuid: 'cf689bc3-d2d8-5754-a86f-7e707afacfc2' } },
      },
      status: { virtualMachineRevisionName: 'revision-start-vm-vm-uid-4' },
    });
    expect(machine).toEqual(before);
  });

  it('keeps a firmware UUID that is set', () => {
    expect(instanceOf({ domain: { firmware: { uuid: 'mine' } } }).spec.domain.firmware).toEqual({ uuid: 'mine' });
  });

  it('is paused only on request', () => {
    expect([true, false].map((paused) => instanceOf({}, paused).spec.startStrategy)).toEqual(['Paused', undefined]);
  });

  it.each([
    [{ autoattachInputDevice: true }, [{ name: 'default-0', type: '' }]],
    [{ autoattachInputDevice: true, inputs: [] }, [{ name: 'default-0', type: '' }]],
    [{ autoattachInputDevice: true, inputs: [{ name: 'pen' }] }, [{ name: 'pen' }]],
    [{ autoattachInputDevice: false }, undefined],
  ])('with the devices %j has the inputs %j', (devices, expected) => {
    expect(instanceOf({ domain: { devices } }).spec.domain.devices.inputs).toEqual(expected);
  });
});

describe('a revision', () => {
  it('holds the whole spec of its generation', () => {
    const spec = { running: true, fromNextRelease: 1 };
    expect(newRevision(vm(spec))).toMatchObject({
      metadata: { name: 'revision-start-vm-vm-uid-4', ownerReferences: [owner] },
      revision: 4,
      data: { spec },
    });
  });

  it.each([[[1]], ['text'], [{ spec: 3 }], [{ spec: {} }]])(
    'of another controller, with the data %j, is not malformed',
    (data) => {
      expect(ControllerRevision.parse({ ...vm(), data }).data?.spec.template).toBeUndefined();
    },
  );
});

describe('a new DataVolume', () => {
  const volumeOf = (template): any =>
    newDataVolume(vm({ template: { spec: { priorityClassName: 'high' } }, dataVolumeTemplates: [template] }), 0);

  it("has its template's metadata and spec, but never its namespace", () => {
    const metadata = { name: 'disk', namespace: 'bank', labels: { tier: 'gold' }, annotations: { note: 'kept' } };
    expect(volumeOf({ metadata, spec: { fromNextRelease: 1 } })).toEqual({
      metadata: {
        name: 'disk',
        labels: { tier: 'gold', 'kubevirt.io/created-by': 'vm-uid' },
        annotations: { note: 'kept', 'cdi.kubevirt.io/allowClaimAdoption': 'true' },
        ownerReferences: [expect.objectContaining(owner)],
      },
      spec: { fromNextRelease: 1, priorityClassName: 'high' },
    });
  });

  it('keeps a priority class of its own', () => {
    expect(volumeOf({ spec: { priorityClassName: 'low' } }).spec.priorityClassName).toBe('low');
  });
});

describe('a change of the template', () => {
  const domain = (fields) => ({ spec: { domain: fields } });
  it.each([
    ['nothing but the order of keys', domain({ a: 1, b: 2 }), domain({ b: 2, a: 1 }), 'none'],
    ['a label', { metadata: { labels: { a: 'b' } }, ...domain({}) }, domain({}), 'harmless'],
    ["the VMI's UUID, added", domain({ firmware: { uuid: 'running' } }), domain({}), 'harmless'],
    [
      "the VMI's UUID, removed",
      domain({ firmware: { serial: 's' } }),
      domain({ firmware: { serial: 's', uuid: 'running' } }),
      'harmless',
    ],
    ['another UUID', domain({ firmware: { uuid: 'other' } }), domain({}), 'needs-restart'],
    [
      "a serial beside the VMI's UUID",
      domain({ firmware: { uuid: 'running', serial: 's' } }),
      domain({}),
      'needs-restart',
    ],
    ['an empty object', domain({ devices: { rng: {} } }), domain({ devices: {} }), 'needs-restart'],
  ])('in %s', (_, current, started, expected) => {
    expect(templateChange(current, started, 'running')).toBe(expected);
  });
});
