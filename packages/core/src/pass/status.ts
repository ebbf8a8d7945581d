import { ConditionManager } from '../conditions/manager.js';
import type { PassScope } from '../contract/ports.js';
import { Conflict, Gone } from '../errors/interruptions.js';
import { ownsConditions, ownsStatus, type Resource } from '../objects/resource.js';
import { isJsonObject, mapStrings, replacingPatch, storedEqual, type JsonObject } from '../support/json.js';
import { formatTimestamp } from '../time/timestamp.js';
import type { PassRecord } from './record.js';

const MERGE_ATTEMPTS = 8;

/** Collects the status that a pass reports, and writes it if the server would store something else than it has. */
export class StatusWriter {
  readonly conditions: ConditionManager;
  private readonly fields = new Map<string, unknown>();
  private readonly resource: Resource;

  constructor(private readonly record: PassRecord) {
    this.resource = record.controller.resource;
    this.conditions = new ConditionManager(this.resource, {
      object: record.raw,
      now: record.now,
      redact: record.secrets.redact,
    });
  }

  set(fields: JsonObject): void {
    for (const [field, value] of Object.entries(fields)) {
      if (!this.resource.owns.includes(field)) {
        throw new TypeError(`status.${field} of ${this.resource.kind} is not declared in "owns"`);
      }
      this.fields.set(
        field,
        mapStrings(value, (text) => text.toWellFormed()),
      );
    }
  }

  /** Writes what is known in the middle of a pass. */
  async commit({ merge = false }: { merge?: boolean } = {}): Promise<void> {
    const { record } = this;
    for (let attempt = 1; ; attempt++) {
      record.assertRunning();
      try {
        await this.write(record, true);
        return;
      } catch (error) {
        if (!merge || !(error instanceof Conflict) || attempt === MERGE_ATTEMPTS) throw error;
      }
      const fresh = await record.ports.reader.fresh(this.resource, record.raw.metadata, record);
      if (fresh?.metadata.uid !== record.raw.metadata.uid) throw new Gone();
      record.latest = fresh;
      // Someone else's change is now folded into our own write, whose echo wakes nobody.
      record.again = true;
    }
  }

  /** Writes the final status, with the errors of the pass. */
  async finish(scope: PassScope): Promise<void> {
    const { controller, errors, partial, raw } = this.record;
    // A pass that lacked a fact cannot say that a stored error is over.
    if (errors.length > 0 || !partial) controller.errors?.report(errors, this.conditions);
    if (this.resource.observedGeneration && !partial) this.fields.set('observedGeneration', raw.metadata.generation);
    await this.write(scope, partial);
  }

  private async write(scope: PassScope, partial: boolean): Promise<void> {
    const { record, resource } = this;
    const status = ownsStatus(resource) ? this.changes(partial) : undefined;
    if (!status) return;
    const patch = { metadata: { resourceVersion: record.latest.metadata.resourceVersion }, status };
    const written = await record.ports.writer.patchStatus(resource, record.latest, patch, scope);
    if (!written) throw new Gone();
    record.latest = written;
  }

  /** The merge patch of the status; undefined if it would change nothing. */
  private changes(partial: boolean): JsonObject | undefined {
    const { latest, errors, now } = this.record;
    const stored = isJsonObject(latest.status) ? latest.status : {};
    const patch: JsonObject = {};
    let changed = false;
    for (const [field, value] of this.fields) {
      if (storedEqual(stored[field], value)) continue;
      patch[field] = replacingPatch(stored[field], value);
      changed = true;
    }
    if (ownsConditions(this.resource)) {
      const resolved = this.conditions.resolve({ onto: latest, partial, whyUnreported: errors[0]?.message });
      patch.conditions = resolved.conditions;
      changed ||= resolved.changed;
      const { conditionsChangedAt } = this.resource;
      if (resolved.changed && conditionsChangedAt) patch[conditionsChangedAt] = formatTimestamp(now);
    }
    return changed ? patch : undefined;
  }
}
