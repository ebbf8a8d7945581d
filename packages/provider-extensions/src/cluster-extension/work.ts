// What the steps of one pass share.
import type { RawObject, Resolved } from '@telltale/core';
import { KIND_NOT_INSTALLED, childEngineOf, hasReason } from '@telltale/core/internal';
import type { ApiKind, ChildEngine, Delegate } from '@telltale/core/internal';
import { Bundles } from '../bundle/bundles.js';
import { Catalogs } from '../catalog/catalogs.js';
import { Settings } from '../settings.js';
import { Account, type ExtensionPass } from './declarations.js';
import { Installations } from './installations.js';
import type { Entry } from './inventory.js';
import { StoredRecord, type InstallRecord } from './record.js';

export const needs = {
  catalogs: Catalogs,
  bundles: Bundles,
  installations: Installations,
  settings: Settings,
} as const;
export type Services = Resolved<typeof needs>;

export const NO_IDENTITY = 'NoIdentity';
export const REQUIREMENT_MISSING = 'RequirementMissing';

/** The cluster as one identity sees and changes it. */
export interface Actor {
  readonly cluster: Delegate;
  readonly engine: ChildEngine;
}

export class Work {
  /** Telltale itself, which stores the bundle. */
  readonly telltale: Actor;
  /** Whoever applies the bundle. Use it only after `requireIdentity`. */
  readonly installer: Actor;
  readonly account: string | undefined;
  private readonly discovered = new Map<string, Promise<readonly ApiKind[]>>();

  /** Throws `NotAvailable` where there is no cluster to ask. */
  constructor(
    readonly pass: ExtensionPass,
    readonly services: Services,
    /** As this pass last stored it. */
    public record: InstallRecord | undefined,
  ) {
    const { namespace, serviceAccount } = pass.object.spec;
    this.account = serviceAccount?.name === '' ? undefined : serviceAccount?.name;
    this.telltale = this.actorOf(undefined);
    this.installer =
      this.account === undefined ? this.telltale : this.actorOf(`system:serviceaccount:${namespace}:${this.account}`);
  }

  /** Throws unless there is somebody to act as. The API server would let a deleted account be impersonated. */
  async requireIdentity(): Promise<void> {
    const { account, pass } = this;
    const { namespace } = pass.object.spec;
    if (account !== undefined) {
      if (await pass.read.get(Account, account, namespace)) return;
      throw pass.error.waiting(REQUIREMENT_MISSING, `the service account ${namespace}/${account} does not exist`);
    }
    if (this.services.settings.installWithOwnRights) return;
    const cure = "set spec.serviceAccount.name, or Telltale's setting installWithOwnRights";
    throw pass.error.terminal(NO_IDENTITY, `there is no service account to act as: ${cure}`);
  }

  async store(record: InstallRecord): Promise<void> {
    await this.pass.write.patch(this.pass.object, StoredRecord.patch(record));
    this.record = record;
  }

  served(apiVersion: string): Promise<readonly ApiKind[]> {
    const known = this.discovered.get(apiVersion) ?? this.telltale.cluster.served(apiVersion);
    this.discovered.set(apiVersion, known);
    return known;
  }

  /** From the API server. An object of a kind that is not served does not exist. */
  async find(entry: Entry): Promise<RawObject | undefined> {
    try {
      return await this.installer.cluster.fresh(entry.kind, { name: entry.name, namespace: entry.namespace });
    } catch (thrown) {
      if (hasReason(thrown, KIND_NOT_INSTALLED)) return undefined;
      throw thrown;
    }
  }

  private actorOf(user: string | undefined): Actor {
    const { pass } = this;
    const beforeWrite = (): void => {
      engine.assertMayWrite();
    };
    const { raw: owner, signal, poll } = pass;
    const cluster = this.services.installations.open({ user, owner, signal, poll, beforeWrite });
    const engine = childEngineOf(pass, cluster);
    return { cluster, engine };
  }
}
