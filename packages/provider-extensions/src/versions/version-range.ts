// The syntax of an Extension's `version`, which is that of Go's Masterminds/semver and not npm's.
import { parseVersion, type Range, type Version } from './version.js';

interface Term {
  operator: string;
  /** The version with zeros for the parts that were left out. */
  floor: Version;
  /** How many of major, minor and patch were given before the first wildcard. */
  given: number;
}

const PART = '(\\d+|[xX*])';
const TERM = new RegExp(
  `(!=|>=|<=|=>|=<|~>|[=<>~^])?\\s*v?${PART}(?:\\.${PART})?(?:\\.${PART})?(-[\\w.-]+)?(\\+[\\w.-]+)?(?:\\s*,\\s*(?=\\S)|\\s+|$)`,
  'gy',
);

/** Undefined if `text` is no range. */
export function parseVersionRange(text: string): Range | undefined {
  const groups = text.split('||').map((group) => parseGroup(group.trim()));
  if (!groups.every((group) => group !== undefined)) return undefined;
  return (version: Version): boolean =>
    groups.some(
      (terms) =>
        (!isPrerelease(version) || terms.some(({ floor }) => isPrerelease(floor))) &&
        terms.every((term) => holds(term, version)),
    );
}

function parseGroup(text: string): Term[] | undefined {
  const terms: Term[] = [];
  let consumed = 0;
  for (const [whole, operator = '=', major, minor, patch, prerelease = '', build = ''] of text.matchAll(TERM)) {
    const numbers = [major, minor, patch].map(Number);
    const given = [...numbers, NaN].findIndex(Number.isNaN);
    const floor = parseVersion(numbers.map((part, at) => (at < given ? part : 0)).join('.') + prerelease + build);
    if (!floor) return undefined;
    terms.push({ operator, floor, given });
    consumed += whole.length;
  }
  return consumed > 0 && consumed === text.length ? terms : undefined;
}

function holds({ operator, floor, given }: Term, version: Version): boolean {
  const order = version.compare(floor);
  const orderOfFirst = (parts: number): number =>
    (['major', 'minor', 'patch'] as const)
      .slice(0, parts)
      .reduce((result, part) => result || version[part] - floor[part], 0);
  const staysWithin = (parts: number): boolean => order >= 0 && orderOfFirst(parts) === 0;
  const isPartial = given === 1 || given === 2;

  switch (operator) {
    case '<':
      return order < 0;
    case '>=':
    case '=>':
      return order >= 0;
    case '>':
      return (isPartial ? orderOfFirst(given) : order) > 0;
    case '<=':
    case '=<':
      return (given === 3 ? order : orderOfFirst(given || 2)) <= 0;
    case '!=':
      if (!isPartial) return order !== 0;
      return orderOfFirst(given) !== 0 || (given === 2 && version.comparePre(floor) !== 0);
    case '^':
      if (floor.major > 0 || given === 1) return staysWithin(1);
      return staysWithin(floor.minor > 0 || given === 2 ? 2 : 3);
    case '=':
      return given === 3 ? order === 0 : staysWithin(given);
    default:
      // A tilde, which before 0.0.0 limits nothing.
      return staysWithin(isPartial ? given : floor.major + floor.minor + floor.patch === 0 ? 0 : 2);
  }
}

function isPrerelease(version: Version): boolean {
  return version.prerelease.length > 0;
}
