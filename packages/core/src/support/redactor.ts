const MASK = '***';

type Match = [start: number, end: number];

/** Replaces secret values, and text that matches declared patterns, with `***`. */
export class Redactor {
  private readonly values = new Set<string>();

  constructor(private readonly patterns: readonly RegExp[] = []) {}

  add(...values: readonly string[]): void {
    for (const value of values) if (value !== '') this.values.add(value);
  }

  get longestValue(): number {
    return Math.max(0, ...[...this.values].map(({ length }) => length));
  }

  /** Every match is found in the original text, so that masking one secret cannot leave a piece of another. */
  readonly redact = (text: string): string =>
    this.values.size === 0 && this.patterns.length === 0 ? text : mask(text, this.matchesIn(text), 0);

  /** `text` from the offset `from` on. With `cutShort`, the beginning of a value at its very end is masked too. */
  redactExcerpt(text: string, { from, cutShort }: { from: number; cutShort: boolean }): string {
    return mask(text, [...this.matchesIn(text), ...(cutShort ? this.beginningsAtEndOf(text) : [])], from);
  }

  private beginningsAtEndOf(text: string): Match[] {
    const values = [...this.values];
    for (let start = Math.max(0, text.length - this.longestValue); start < text.length; start++) {
      const rest = text.slice(start);
      if (values.some((value) => value.startsWith(rest))) return [[start, text.length]];
    }
    return [];
  }

  private matchesIn(text: string): Match[] {
    const matches: Match[] = [];
    for (const value of this.values) {
      for (let at = text.indexOf(value); at !== -1; at = text.indexOf(value, at + 1)) {
        matches.push([at, at + value.length]);
      }
    }
    for (const pattern of this.patterns) {
      for (const match of text.matchAll(pattern.global ? pattern : new RegExp(pattern, `${pattern.flags}g`))) {
        if (match[0] !== '') matches.push([match.index, match.index + match[0].length]);
      }
    }
    return matches;
  }
}

function mask(text: string, matches: Match[], from: number): string {
  let masked = '';
  let maskedUntil = -1;
  for (const [start, end] of matches.sort(([left], [right]) => left - right)) {
    if (end <= from) continue;
    if (start > maskedUntil) masked += text.slice(Math.max(maskedUntil, from), start) + MASK;
    maskedUntil = Math.max(maskedUntil, end);
  }
  return masked + text.slice(Math.max(maskedUntil, from));
}
