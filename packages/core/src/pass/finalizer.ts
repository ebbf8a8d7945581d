import type { Finalizer } from '../contract/pass.js';
import { Gone } from '../errors/interruptions.js';
import { isBeingDeleted, type KubeObject } from '../objects/metadata.js';
import type { Resource } from '../objects/resource.js';
import type { PassRecord } from './record.js';
import type { StatusWriter } from './status.js';
import type { PassWrites } from './writes.js';

/** `pass.finalizer`. It only ever adds or removes the controller's own. */
export class PassFinalizer implements Finalizer<KubeObject> {
  constructor(
    private readonly record: PassRecord,
    private readonly writes: PassWrites,
    private readonly status: StatusWriter,
  ) {}

  isOn(object: KubeObject = this.record.latest): boolean {
    return object.metadata.finalizers?.includes(this.name) ?? false;
  }

  async add(): Promise<void> {
    const { latest, controller } = this.record;
    if (this.isOn() || isBeingDeleted(latest)) return;
    const finalizers = [...(latest.metadata.finalizers ?? []), this.name];
    await this.writes.patchRaw(controller.resource, latest, { metadata: { finalizers } });
  }

  async remove(): Promise<void> {
    if (!this.isOn()) return;
    await this.status.commit();
    const { metadata } = await this.strip(this.record.controller.resource, this.record.latest);
    if (metadata.deletionTimestamp && !metadata.finalizers?.length) throw new Gone();
  }

  async removeFrom(child: KubeObject): Promise<void> {
    if (!this.isOn(child)) return;
    await this.status.commit();
    await this.strip(this.writes.declared('patch', child), child);
  }

  private strip(resource: Resource, object: KubeObject): Promise<KubeObject> {
    const finalizers = object.metadata.finalizers?.filter((finalizer) => finalizer !== this.name);
    return this.writes.patchRaw(resource, object, { metadata: { finalizers } });
  }

  private get name(): string {
    const { finalizer } = this.record.controller;
    if (finalizer === undefined) throw new TypeError('The controller does not declare a "finalizer"');
    return finalizer;
  }
}
