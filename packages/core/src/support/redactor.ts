const MASK = '***';

/** Replaces secret values, and text that matches declared patterns, with `***`. */
export class Redactor {
  private readonly values = new Set<string>();

  constructor(private readonly patterns: readonly RegExp[] = []) {}

  add(...values: readonly string[]): void {
    for (const value of values) if (value !== '') this.values.add(value);
  }

  /** Every match is found in the original text, so that masking one secret cannot leave a piece of another. */
  readonly redact = (text: string): string => {
    if (this.values.size === 0 && this.patterns.length === 0) return text;
    let redacted = '';
    let maskedUntil = -1;
    for (const [start, end] of this.matchesIn(text).sort(([left], [right]) => left - right)) {
      if (start > maskedUntil) redacted += text.slice(Math.max(maskedUntil, 0), start) + MASK;
      maskedUntil = Math.max(maskedUntil, end);
    }
    return redacted + text.slice(Math.max(maskedUntil, 0));
  };

  private matchesIn(text: string): [start: number, end: number][] {
    const matches: [number, number][] = [];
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
