import parse from 'semver/functions/parse.js';
import type SemVer from 'semver/classes/semver.js';

export type Version = SemVer;
export type Range = (version: Version) => boolean;

/** Strict semver: npm's parser alone also takes a leading `v` and spaces. */
export function parseVersion(text: string): Version | undefined {
  return /^\d\S*$/.test(text) ? (parse(text) ?? undefined) : undefined;
}

/** Precedence first, then build metadata, by which real catalogs tell rebuilds apart. */
export function compareWithBuild(left: Version, right: Version): number {
  return left.compare(right) || left.compareBuild(right);
}
