import { expect, test } from 'vitest';
import { crdOf } from '../src/host.js';
import { resource, z } from '../src/index.js';

const spec = z.object({ size: z.number(), template: z.looseObject({ name: z.string() }) });

test.each([
  [false, [true, true, true]],
  [true, [undefined, undefined, true]],
])('with suppliesCrd %s, the root, a plain object and a loose one keep unknown fields: %j', (suppliesCrd, expected) => {
  const crd: any = crdOf(resource('example.com/v1', 'Widget', { spec, suppliesCrd }));
  const root = crd.spec.versions[0].schema.openAPIV3Schema;
  const levels = [root, root.properties.spec, root.properties.spec.properties.template];
  expect(levels.map((level) => level['x-kubernetes-preserve-unknown-fields'])).toEqual(expected);
});
