import type { Redactor } from './redactor.js';

/** The end of a stream of text, in bounded memory. A secret value that straddles the cut is still masked. */
export class RedactedTail {
  private text = '';

  constructor(
    private readonly length: number,
    private readonly secrets: Redactor,
  ) {}

  add(chunk: string): void {
    // What precedes the tail is never shown. It is kept to recognise a value that begins there.
    this.text = (this.text + chunk).slice(-(this.length + this.secrets.longestValue));
  }

  /** `cutShort` says that the writer was stopped, perhaps in the middle of a value. */
  read({ cutShort = false }: { cutShort?: boolean } = {}): string {
    const from = Math.max(0, this.text.length - this.length);
    return this.secrets.redactExcerpt(this.text, { from, cutShort }).toWellFormed();
  }
}
