import { watch, type LiveVerb, type Read } from '../contract/access.js';
import type { ListQuery } from '../contract/ports.js';
import { SyncError } from '../errors/sync-error.js';
import { keyOf, type KubeObject, type ObjectName } from '../objects/metadata.js';
import type { Resource } from '../objects/resource.js';
import { hasLabels } from '../objects/selector.js';
import { compareText } from '../support/text.js';
import { MINUTE } from '../time/duration.js';
import type { PassRecord } from './record.js';

/** Nothing wakes an object that waits for something read live. */
const LIVE_POLL = MINUTE / 2;

/** `pass.read`: allows what was declared, and fills in the namespace. */
export class PassReads {
  private readonly absent: { read: Read; key: string }[] = [];

  constructor(private readonly record: PassRecord) {}

  readonly get = async (kind: Resource, name: string, namespace?: string): Promise<KubeObject | undefined> =>
    this.fetch(this.declared(kind, 'get'), this.locate(kind, name, namespace));

  readonly live = async (kind: Resource, name: string, namespace?: string): Promise<KubeObject | undefined> => {
    this.record.assertRunning();
    const read = this.record.controller.reads.find(
      ({ resource, source, verbs }) => resource === kind && source === 'live' && verbs.includes('get'),
    );
    if (!read) throw new TypeError(`The controller does not declare live(${kind.kind}): add it to "reads"`);
    return this.fetch(read, this.locate(kind, name, namespace));
  };

  readonly require = async (kind: Resource, name: string, namespace?: string): Promise<KubeObject> => {
    const object = await this.get(kind, name, namespace);
    if (object) return object;
    const retryAfter = this.declared(kind, 'get').source === 'live' ? LIVE_POLL : undefined;
    const message = `${kind.kind} ${keyOf(this.locate(kind, name, namespace))} does not exist`;
    throw SyncError.waiting(`${kind.kind}NotFound`, message, { retryAfter });
  };

  readonly list = async (kind: Resource, query: ListQuery = {}): Promise<KubeObject[]> => {
    const { namespace } = query.allNamespaces ? { namespace: undefined } : this.locate(kind, '', query.namespace);
    const objects = await this.record.ports.reader.list(
      this.declared(kind, 'list'),
      namespace === query.namespace ? query : { ...query, namespace },
      this.record,
    );
    return objects.sort((left, right) => compareText(keyOf(left.metadata), keyOf(right.metadata)));
  };

  /** Whether this pass looked for `object` where it should have been, and was told that it did not exist. */
  missed({ apiVersion, kind, metadata }: KubeObject): boolean {
    return this.absent.some(
      ({ read: { resource, labels }, key }) =>
        resource.apiVersion === apiVersion &&
        resource.kind === kind &&
        key === keyOf(metadata) &&
        hasLabels(metadata.labels, labels),
    );
  }

  private async fetch(read: Read, target: ObjectName): Promise<KubeObject | undefined> {
    const object = await this.record.ports.reader.get(read, target, this.record);
    if (!object) this.absent.push({ read, key: keyOf(target) });
    return object;
  }

  private locate(kind: Resource, name: string, namespace: string | undefined): ObjectName {
    return { name, namespace: kind.namespaced ? (namespace ?? this.record.raw.metadata.namespace) : undefined };
  }

  private declared(kind: Resource, verb: LiveVerb): Read {
    this.record.assertRunning();
    const { reads, resource } = this.record.controller;
    const read = reads.find((candidate) => candidate.resource === kind && candidate.verbs.includes(verb));
    if (read) return read;
    if (kind === resource) return watch(resource);
    throw new TypeError(`The controller does not declare that it may ${verb} ${kind.plural}: add it to "reads"`);
  }
}
