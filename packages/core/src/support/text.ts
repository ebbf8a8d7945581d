const CUT_MARKER = ' [truncated]';

/** Well-formed text of at most `limit` code points, which is how a CRD counts. A cut is marked. */
export function cutToCodePoints(text: string, limit: number): string {
  const wellFormed = text.toWellFormed();
  if (wellFormed.length <= limit) return wellFormed;
  const codePoints = Array.from(wellFormed.slice(0, 2 * limit + 2));
  if (codePoints.length <= limit) return wellFormed;
  return codePoints.slice(0, limit - CUT_MARKER.length).join('') + CUT_MARKER;
}

/** Well-formed text of at most `limit` bytes of UTF-8, cut at a code point. A cut is marked. */
export function cutToBytes(text: string, limit: number): string {
  const wellFormed = text.toWellFormed();
  if (Buffer.byteLength(wellFormed) <= limit) return wellFormed;
  const { read } = new TextEncoder().encodeInto(wellFormed, new Uint8Array(limit - CUT_MARKER.length));
  return wellFormed.slice(0, read) + CUT_MARKER;
}

/** Orders by code unit, so that the result is the same in every locale. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}

/** The candidate that `typed` is probably a misspelling of. */
export function closestMatch(typed: string, candidates: readonly string[]): string | undefined {
  const tolerance = Math.max(2, typed.length / 4);
  return candidates
    .map((candidate) => ({ candidate, distance: editDistance(typed.toLowerCase(), candidate.toLowerCase()) }))
    .filter(({ distance }) => distance <= tolerance)
    .sort((left, right) => left.distance - right.distance)[0]?.candidate;
}

function editDistance(left: string, right: string): number {
  let row = Array.from({ length: right.length + 1 }, (_, column) => column);
  for (let line = 0; line < left.length; line++) {
    const next = [line + 1];
    for (let column = 0; column < right.length; column++) {
      const substitution = (row[column] ?? 0) + Number(left[line] !== right[column]);
      next.push(Math.min(substitution, (row[column + 1] ?? 0) + 1, (next[column] ?? 0) + 1));
    }
    row = next;
  }
  return row[right.length] ?? 0;
}
