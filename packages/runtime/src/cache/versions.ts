const INTEGER = /^(0|[1-9]\d*)$/;

/** Orders two versions of one resource as integers of any length; undefined if either is not one. */
export function compareVersions(left: string, right: string): number | undefined {
  if (!INTEGER.test(left) || !INTEGER.test(right)) return undefined;
  return left.length - right.length || (left < right ? -1 : Number(left > right));
}

/** False also if that cannot be told. */
export function isNewer(version: string, than: string): boolean {
  return (compareVersions(version, than) ?? 0) > 0;
}
