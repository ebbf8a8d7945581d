// What a pass tells people: events, logs and errors. All of it is redacted.
import type { Errors, EventOptions, Events } from '../contract/pass.js';
import type { EventRecord, Log, LogLevel } from '../contract/ports.js';
import { PANIC, SyncError, causesOf, messageOf } from '../errors/sync-error.js';
import type { Reclassification, SyncErrorOptions } from '../errors/sync-error.js';
import { mapStrings, type JsonObject } from '../support/json.js';
import type { PassRecord } from './record.js';

export function emit(
  record: PassRecord,
  type: EventRecord['type'],
  reason: string,
  text: string,
  options: EventOptions = {},
): void {
  const message = (record.controller.eventPrefix ?? '') + record.secrets.redact(text);
  record.ports.events.record({
    type,
    reason,
    message,
    about: options.about ?? record.raw,
    once: options.once ?? false,
  });
}

export function eventsOf(record: PassRecord): Events<string> {
  return {
    normal(reason: string, message: string, options?: EventOptions): void {
      emit(record, 'Normal', reason, message, options);
    },
    warning(reason: string, message: string, options?: EventOptions): void {
      emit(record, 'Warning', reason, message, options);
    },
  };
}

export function logOf({ ports, secrets, key }: PassRecord): Log {
  const at =
    (level: LogLevel) =>
    (message: string, fields?: JsonObject): void => {
      ports.log[level](secrets.redact(message), { object: key, ...(mapStrings(fields, secrets.redact) as JsonObject) });
    };
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

export function errorsOf(record: PassRecord): Errors<string> {
  return {
    transient: (reason: string, message: string, options?: SyncErrorOptions): SyncError =>
      SyncError.transient(reason, message, options),
    waiting: (reason: string, message: string, options?: SyncErrorOptions): SyncError =>
      SyncError.waiting(reason, message, options),
    terminal: (reason: string, message: string, options?: SyncErrorOptions): SyncError =>
      SyncError.terminal(reason, message, options),
    rethrow:
      (as: Reclassification) =>
      (thrown: unknown): never => {
        throw thrown instanceof SyncError ? thrown.wrap(as) : thrown;
      },
    report(error: SyncError): void {
      record.absorb(error);
    },
    all: record.errors,
  };
}

/** No error reaches only the log: each failure is also a Warning event. Waiting is no failure. */
export function announceErrors(record: PassRecord): void {
  if (record.errors.length === 0) return;
  const log = logOf(record);
  for (const error of record.errors) {
    const { kind, reason, message, cause } = error;
    // Only text is taken from a cause, which may hold a request with its credentials.
    const details =
      reason === PANIC && cause instanceof Error ? { stack: cause.stack } : { cause: describeCause(cause) };
    log[kind === 'waiting' ? 'info' : 'error'](message, { kind, reason, step: record.steps.get(error), ...details });
    if (kind !== 'waiting' && error.event !== false) emit(record, 'Warning', error.event ?? reason, message);
  }
}

function describeCause(cause: unknown): string | undefined {
  return cause === undefined ? undefined : causesOf(cause).map(messageOf).join(': ');
}
