/** What a check found. A `problem` makes `telltale check` fail; a `warning` does not. */
export interface Finding {
  readonly level: 'ok' | 'warning' | 'problem';
  readonly message: string;
}
