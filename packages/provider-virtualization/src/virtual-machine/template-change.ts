import { jsonEqual } from '@telltale/core';
import type { InstanceSpec, Template } from './children.js';

export type InstanceTemplate = Template<InstanceSpec> | undefined;

/** `harmless` is a change that a restart would not bring to the guest's machine, such as a label. */
export type TemplateChange = 'none' | 'harmless' | 'needs-restart';

/** An empty object is a value here: `bridge: {}` and `masquerade: {}` are different networks. */
export function templateChange(
  current: InstanceTemplate,
  started: InstanceTemplate,
  firmwareUuid: string | undefined,
): TemplateChange {
  if (jsonEqual(current, started)) return 'none';
  const [left, right] = [current, started].map((template) => withoutUuid(template?.spec, firmwareUuid));
  return jsonEqual(left, right) ? 'harmless' : 'needs-restart';
}

/** virt-controller writes the VMI's firmware UUID back to the template after the start. */
function withoutUuid(spec: InstanceSpec | undefined, uuid: string | undefined): InstanceSpec | undefined {
  if (!spec?.domain?.firmware) return spec;
  const firmware = { ...spec.domain.firmware };
  if (firmware.uuid === uuid) delete firmware.uuid;
  return { ...spec, domain: { ...spec.domain, firmware: Object.keys(firmware).length > 0 ? firmware : undefined } };
}
