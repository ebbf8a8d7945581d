/**
 * Ends a step or a pass although nothing failed, so it never becomes a condition, an event or an error log.
 * Code that catches exceptions must let these through: `pass.step` and `pass.error.rethrow` do.
 */
export abstract class Interruption extends Error {}

/** A write met data that had changed. The pass runs again on fresh data. */
export class Conflict extends Interruption {
  override readonly name: string = 'Conflict';
}

/** Shutdown, or loss of the right to write. Nothing more is written. */
export class Aborted extends Interruption {
  override readonly name: string = 'Aborted';
}

/** The reconciled object no longer exists, so there is nothing left to do. */
export class Gone extends Interruption {
  override readonly name: string = 'Gone';
}

/** A fact cannot be had in this mode, as a cloud's reply cannot from a dump. It ends its step. */
export class NotAvailable extends Interruption {
  override readonly name: string = 'NotAvailable';

  constructor(
    readonly what: string,
    readonly why: string,
  ) {
    super(`${what}: ${why}`);
  }
}

/** An outside effect was recorded instead of being carried out. It ends its step. */
export class Withheld extends Interruption {
  override readonly name: string = 'Withheld';
}

/** Bad flags, settings or input. The command line prints its message alone and exits 2. */
export class ConfigurationError extends Error {
  override readonly name: string = 'ConfigurationError';
}
