import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseSkipRange } from '../src/versions/skip-range.js';
import { parseVersionRange } from '../src/versions/version-range.js';
import { compareWithBuild, parseVersion, type Range } from '../src/versions/version.js';
import { SEEDED } from './fixtures.js';
import { mangled } from './mangle.js';

const VERSIONS = ['0.0.7', '0.4.1', '0.5.0', '4.0.0', '4.1.0-beta', '4.1.0', '4.1.6+2', '4.2.0', '5.0.0-rc.2', '5.0.0'];
const matching = (range: Range | undefined) => range && VERSIONS.filter((text) => range(parseVersion(text)!)).join(' ');

test.each([
  ['4.1.6', '4.1.6+2'],
  ['v4.1', '4.1.0 4.1.6+2'],
  ['4.*', '4.0.0 4.1.0 4.1.6+2 4.2.0'],
  ['>4.1', '4.2.0 5.0.0'],
  ['=<0.4', '0.0.7 0.4.1'],
  ['=> 4.2', '4.2.0 5.0.0'],
  ['~>4.1.1', '4.1.6+2'],
  ['^4.1', '4.1.0 4.1.6+2 4.2.0'],
  ['^0.4.0', '0.4.1'],
  ['^0.0.6', ''],
  ['4, !=4.1', '4.0.0 4.2.0'],
  ['>=4.1.0-0 <5.0.0', '4.1.0-beta 4.1.0 4.1.6+2 4.2.0 5.0.0-rc.2'],
  ['>=4.2.0-0 || 4.1', '4.1.0 4.1.6+2 4.2.0 5.0.0-rc.2 5.0.0'],
  ['~0.0.0', '0.0.7 0.4.1 0.5.0 4.0.0 4.1.0 4.1.6+2 4.2.0 5.0.0'],
  ...['', 'latest', '4 ||', '4,', '==4.0.0', '4.1.0.0', '>4<5'].map((text) => [text, undefined]),
])('the version range %j', (range, expected) => {
  expect(matching(parseVersionRange(range!))).toBe(expected);
});

test.each([
  ['>=4.0.0 <4.1.0', '4.0.0 4.1.0-beta'],
  ['> 4.2.0', '5.0.0-rc.2 5.0.0'],
  ['4.1.x', '4.1.0 4.1.6+2'],
  ['>4.x', '5.0.0'],
  ['<=0.4.x || ==5.0.0', '0.0.7 0.4.1 5.0.0'],
  ['0.x !0.4.1', '0.0.7 0.5.0'],
  ...['', '4.1', 'v4.1.0', '*', '^4.0.0', '>=4.0.0, <5.0.0', '4.0.0 ||'].map((text) => [text, undefined]),
])('the skipRange %j', (range, expected) => {
  expect(matching(parseSkipRange(range!))).toBe(expected);
});

test('rebuilds are ordered by their build metadata, and none is lowest', () => {
  const ordered = ['1.0.0-rc.1+9', '1.0.0', '1.0.0+0.9.p', '1.0.0+0.10', '1.0.0+0.10.p', '1.0.0+a', '1.0.1'];
  const sorted = ordered.toReversed().sort((a, b) => compareWithBuild(parseVersion(a)!, parseVersion(b)!));
  expect(sorted).toEqual(ordered);
});

test.each(['v1.0.0', '=1.0.0', '1.0', '1.0.0 ', '01.0.0'])('%j is not semver', (text) => {
  expect(parseVersion(text)).toBeUndefined();
});

describe.each([
  [parseVersionRange, '>=1.2.3-rc.1+7, <2 || ~0.4.x'],
  [parseSkipRange, '>=1.2.3-rc.1+7 <2.0.0 || 0.4.x'],
])('%o', (parse, sample) => {
  test('gives a range or nothing for mangled text', () => {
    fc.assert(
      fc.property(mangled(Buffer.from(sample)), (bytes) => {
        expect([undefined, true, false]).toContain(parse(bytes.toString())?.(parseVersion('1.5.0')!));
      }),
      SEEDED,
    );
  });
});
