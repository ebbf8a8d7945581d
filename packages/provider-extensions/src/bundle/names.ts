import { createHash } from 'node:crypto';

const LONGEST_NAME = 63;

export function hashOf(parts: readonly string[], length: number): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(part).update('\0');
  return hash.digest('hex').slice(0, length);
}

/** `<base>-<suffix>` in 63 characters. A base that has to be cut ends in its hash, so that two stay distinct. */
export function generatedName(base: string, suffix: string): string {
  const room = LONGEST_NAME - suffix.length - 1;
  if (base.length <= room) return `${base}-${suffix}`;
  const hash = hashOf([base], 8);
  return `${base.slice(0, room - hash.length - 1).replace(/[.-]+$/, '')}-${hash}-${suffix}`;
}
