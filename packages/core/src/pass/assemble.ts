import type { PassChildren } from '../children/pass-children.js';
import type { HasConditions } from '../conditions/condition.js';
import type { ProviderConfiguration } from '../hosting/configuration.js';
import type { Pass } from '../contract/pass.js';
import type { KubeObject } from '../objects/metadata.js';
import { objectForPass } from '../objects/readable.js';
import type { Resource } from '../objects/resource.js';
import type { JsonObject } from '../support/json.js';
import type { Deadline } from '../timeouts/timeout.js';
import { noteDeadline, timeoutsOf } from './deadlines.js';
import { PassFinalizer } from './finalizer.js';
import type { PassOutside } from './outside.js';
import { PassReads } from './reads.js';
import type { PassRecord } from './record.js';
import { errorsOf, eventsOf, logOf } from './reporting.js';
import type { StatusWriter } from './status.js';
import { PassWrites } from './writes.js';

const RECORD = Symbol('record');

/** The record makes its signal at first use. One getter serves all passes, so that they keep one shape in V8. */
const SIGNAL: PropertyDescriptor = {
  enumerable: true,
  configurable: true,
  get(this: { [RECORD]: PassRecord }): AbortSignal {
    return this[RECORD].signal;
  },
};

/** The pass that `sync` sees. Its exact type exists only at the controller's declaration. */
export function assemblePass(
  record: PassRecord,
  status: StatusWriter,
  outside: PassOutside,
  configuration: ProviderConfiguration,
  children: PassChildren | undefined,
): Record<keyof Pass<Resource>, unknown> {
  const read = new PassReads(record);
  const write = new PassWrites(record, read);
  const pass = {
    object: objectForPass(record.controller.resource, record.raw),
    raw: record.raw,
    now: record.now,
    log: logOf(record),
    secrets: record.secrets,
    read,
    write,
    children,
    finalizer: new PassFinalizer(record, write, status),
    events: eventsOf(record),
    error: errorsOf(record),
    conditions: status.conditions.handles,
    timeouts: timeoutsOf(record, configuration),
    query: outside.query,
    effect: outside.effect,
    tasks: outside.tasks,

    mirrorAll(source: HasConditions | undefined): void {
      status.conditions.mirrorAll(source);
    },
    setStatus(fields: JsonObject): void {
      status.set(fields);
    },
    commit: (options?: { merge?: boolean }): Promise<void> => status.commit(options),
    blame({ kind, metadata: { name, namespace } }: KubeObject, reason: string, message: string): void {
      record.causes.push({ kind, name, namespace, reason, message: record.secrets.redact(message) });
    },
    deadline(
      name: string,
      anchor: string | undefined,
      { after, source }: { after?: number; source?: string } = {},
    ): Deadline {
      const timeout = after === undefined ? undefined : { duration: after, source: source ?? `the ${record.raw.kind}` };
      return noteDeadline(record, anchor, { name, timeout });
    },
    poll(delay: number): void {
      if (!(delay >= 0)) throw new RangeError(`poll(${delay}): the delay must be a number of milliseconds`);
      record.pollWithin(delay);
    },
    again(): void {
      record.again = true;
    },
    async step<T>(name: string, run: () => T | Promise<T>): Promise<T | undefined> {
      try {
        return await run();
      } catch (thrown) {
        record.throwIfInterrupted();
        record.absorb(thrown, name);
        return undefined;
      }
    },
    [RECORD]: record,
  };
  return Object.defineProperty(pass, 'signal', SIGNAL) as typeof pass & { signal: AbortSignal };
}
