import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseSkippingManagedFields } from '../src/cluster/managed-fields.js';

const managedFields = [{ manager: 'a]"\\', fieldsV1: { 'f:spec': { 'k:{"name":"[x]"}': {} } } }];
const object = { metadata: { name: 'a', managedFields }, spec: { list: [1] } };
const lean = { ...object, metadata: { name: 'a', managedFields: 0 } };

it.each([
  ['object', object, lean],
  ['watch event', { type: 'ADDED', object }, { type: 'ADDED', object: lean }],
  ['list', { items: [object, { metadata: {} }, object] }, { items: [lean, { metadata: {} }, lean] }],
] as const)('skips the managedFields of each %s', (shape, sent, expected) => {
  expect(parseSkippingManagedFields(JSON.stringify(sent), shape)).toEqual(expected);
});

it('keeps those of an embedded object, and of text', () => {
  const spec = { template: object, text: JSON.stringify(object) };
  expect(parseSkippingManagedFields(JSON.stringify({ ...object, spec }), 'object')).toHaveProperty('spec', spec);
});

it('keeps those of a custom resource’s own fields "object" and "items"', () => {
  for (const fields of [{ object }, { items: [object] }]) {
    const sent = { metadata: { name: 'outer', uid: '1' }, ...fields };
    expect(parseSkippingManagedFields(JSON.stringify(sent), 'object')).toEqual(sent);
  }
});

it('reads an object with megabytes of them', () => {
  const keys = Object.fromEntries(Array.from({ length: 200_000 }, (_, index) => [`k:{"n":${index}}`, {}]));
  const huge = { ...object, metadata: { name: 'a', managedFields: [{ fieldsV1: keys }] } };
  expect(parseSkippingManagedFields(JSON.stringify(huge), 'object')).toEqual(lean);
});

it('changes nothing else, whatever an object holds', () => {
  const key = fc.constantFrom('managedFields', 'metadata', 'object', 'items', 'a"managedFields', '\\', ']');
  const { value, record } = fc.letrec((tie) => ({
    value: fc.oneof(
      { depthSize: 'small' },
      fc.constantFrom(0, null, '"managedFields":[', ']', '\\', '"', 'é'),
      fc.array(tie('value'), { maxLength: 2 }),
      tie('record'),
    ),
    record: fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  }));
  const agrees = fc.property(record, fc.array(value, { maxLength: 2 }), (fields, own) => {
    const text = JSON.stringify({ ...fields, metadata: { uid: '1', managedFields: own } });
    const [actual, expected] = [parseSkippingManagedFields(text, 'object') as any, JSON.parse(text)];
    for (const { metadata } of [actual, expected]) delete metadata.managedFields;
    expect(actual).toEqual(expected);
  });
  fc.assert(agrees, { seed: 9, numRuns: 2000 });
});
