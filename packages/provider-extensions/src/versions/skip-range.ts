// The syntax of a channel entry's `skipRange`, which is that of Go's blang/semver. Prereleases always count.
import { parseVersion, type Range, type Version } from './version.js';

const TERM = /^(<=|>=|==|!=|[<>=!])?(\d.*)$/;
const WILDCARD = /^(\d+)(?:\.(\d+|x))?\.x$/;

/** Undefined if `text` is no range. */
export function parseSkipRange(text: string): Range | undefined {
  const groups = text.split('||').map((group) =>
    group
      .trim()
      .replace(/([<>=]) +/g, '$1')
      .split(/ +/)
      .map(parseTerm),
  );
  if (groups.flat().includes(undefined)) return undefined;
  return (version: Version): boolean => groups.some((terms) => terms.every((term) => term?.(version)));
}

function parseTerm(text: string): Range | undefined {
  const [, operator = '=', operand = ''] = TERM.exec(text) ?? [];
  const locate = locatorOf(operand);
  if (!locate) return undefined;
  return (version: Version): boolean => {
    const place = locate(version);
    if (operator.startsWith('!')) return place !== 0;
    return operator.includes(place < 0 ? '<' : place > 0 ? '>' : '=');
  };
}

/** A function that says whether a version is below (negative), in (zero) or above what `operand` stands for. */
function locatorOf(operand: string): ((version: Version) => number) | undefined {
  const [, major, minor] = WILDCARD.exec(operand) ?? [];
  if (major === undefined) {
    const exact = parseVersion(operand);
    return exact && ((version: Version): number => version.compare(exact));
  }
  const from = parseVersion(`${major}.${minor === undefined || minor === 'x' ? 0 : minor}.0`);
  const until = from && parseVersion(minor ? `${from.major}.${from.minor + 1}.0` : `${from.major + 1}.0.0`);
  if (!from || !until) return undefined;
  return (version: Version): number => (version.compare(from) < 0 ? -1 : Number(version.compare(until) >= 0));
}
