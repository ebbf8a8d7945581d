import fc from 'fast-check';

const edit = fc.record({ at: fc.nat(), remove: fc.nat(6), insert: fc.uint8Array({ maxLength: 4 }) });
const syntax = fc.constantFrom(
  '"',
  '\\',
  '{',
  '}',
  '[',
  ']',
  '\n---\n',
  '*a',
  '&a ',
  ': ',
  '\n',
  '!!',
  '../',
  '||',
  '.x',
);

/** `original` with a few bytes changed, and perhaps cut off. */
export function mangled(original: Uint8Array): fc.Arbitrary<Buffer> {
  const syntaxEdit = fc.record({ at: fc.nat(), remove: fc.nat(2), insert: syntax.map((text) => Buffer.from(text)) });
  const overwrite = edit.map((change) => ({ ...change, remove: change.insert.length }));
  return fc
    .tuple(
      fc.array(fc.oneof(edit, syntaxEdit, overwrite), { minLength: 1, maxLength: 3 }),
      fc.option(fc.nat(), { freq: 2 }),
    )
    .map(([edits, cut]) => {
      let bytes = Buffer.from(original);
      for (const { at, remove, insert } of edits) {
        const start = at % (bytes.length + 1);
        bytes = Buffer.concat([bytes.subarray(0, start), insert, bytes.subarray(start + remove)]);
      }
      return cut === null ? bytes : bytes.subarray(0, cut % (bytes.length + 1));
    });
}
