// Decides whether a spec may be run for a node. Remediations and templates share it.
import { isUtf8 } from 'node:buffer';
import { ApiServer, Processes, Secret, live, ownValue } from '@telltale/core';
import type { ObjectOf, Pass, Resolved, Resource, ServerVersion } from '@telltale/core';
import { AgentDirectory, checkAgentName, type AgentFile } from './agent/agent-directory.js';
import type { Metadata } from './agent/metadata.js';
import { agentInputOf } from './agent/parameters.js';
import type { Plan } from './agent/run.js';
import { invalid, type SecretData } from './agent/sources.js';
import { Refusal, refusalOnly } from './refusal.js';
import { limitsOf, usesOutOfServiceTaint, type FencingSpec } from './resources/spec.js';
import { Settings } from './settings.js';

export const secretsByName = live(Secret, { namespaces: { setting: 'secretNamespaces' } });
export const checkNeeds = { agents: AgentDirectory, processes: Processes, server: ApiServer, settings: Settings };
export type CheckServices = Resolved<typeof checkNeeds>;

interface CheckPass extends Pick<Pass<Resource>, 'query' | 'effect' | 'signal'> {
  readonly read: { get: (kind: typeof Secret, name: string) => Promise<ObjectOf<typeof Secret> | undefined> };
}

interface Shared {
  readonly file: AgentFile;
  readonly metadata: Metadata;
  readonly sharedSecret: SecretData | undefined;
}

/** Upstream's CRD once filled this in, so its presence does not mean that somebody wants the Secret. */
const FORMER_DEFAULT_SECRET = 'fence-agents-credentials-shared';

/** The check of one spec in one pass. What all nodes share is looked at once. */
export class SpecCheck {
  private shared: Promise<Shared> | undefined;

  constructor(
    private readonly pass: CheckPass,
    private readonly services: CheckServices,
    private readonly spec: FencingSpec,
  ) {}

  planFor(node: string): Promise<Plan | Refusal> {
    return this.plan(node).catch(refusalOnly);
  }

  private async plan(node: string): Promise<Plan> {
    const { spec } = this;
    const { file, metadata, sharedSecret } = await (this.shared ??= this.checkShared());
    const secretName = ownValue(spec.nodeSecretNames, node);
    const nodeSecret = secretName ? await this.requireSecret(secretName) : undefined;
    const allowCommands = this.services.settings.allowCommandParameters;
    const input = agentInputOf({ spec, node, metadata, sharedSecret, nodeSecret }, { allowCommands });
    return { ...input, agent: file.agent, program: file.program };
  }

  /** What needs the least comes first, so that `explain` and `shadow` get as far as they can. */
  private async checkShared(): Promise<Shared> {
    const { pass, spec } = this;
    const { agents, processes, server } = this.services;
    checkAgentName(spec.agent);
    const limits = limitsOf(spec);
    if (limits instanceof Refusal) throw limits;
    const file = await pass.query(`the fence agent ${spec.agent}`, () => agents.find(spec.agent));
    checkStrategyName(spec);
    if (usesOutOfServiceTaint(spec)) checkOutOfServiceSupport(await server.version(pass.signal));
    const name = spec.sharedSecretName || FORMER_DEFAULT_SECRET;
    const sharedSecret = await (name === FORMER_DEFAULT_SECRET ? this.readSecret(name) : this.requireSecret(name));
    const metadata = await (agents.knownMetadata(file) ??
      pass.effect({ verb: 'describe', kind: 'FenceAgent', name: file.agent }, (effect) =>
        agents.readMetadata(file, processes, effect),
      ));
    return { file, metadata, sharedSecret };
  }

  private async requireSecret(name: string): Promise<SecretData> {
    const secret = await this.readSecret(name);
    if (!secret) throw new Refusal('SecretNotFound', `The Secret ${name} does not exist in this namespace`);
    return secret;
  }

  private async readSecret(name: string): Promise<SecretData | undefined> {
    const secret = await this.pass.read.get(Secret, name);
    if (!secret) return undefined;
    const values = Object.entries(secret.data ?? {}).map(([key, encoded]): [string, string] => {
      const bytes = Buffer.from(encoded, 'base64');
      if (!isUtf8(bytes)) throw invalid(`"${key}" in the Secret ${name} is not UTF-8 text`);
      return [key, bytes.toString()];
    });
    return { name, values: Object.fromEntries(values) };
  }
}

function checkStrategyName({ remediationStrategy }: FencingSpec): void {
  if (!remediationStrategy || ['ResourceDeletion', 'OutOfServiceTaint'].includes(remediationStrategy)) return;
  throw new Refusal('UnsupportedStrategy', 'remediationStrategy must be ResourceDeletion or OutOfServiceTaint');
}

function checkOutOfServiceSupport({ major, minor }: ServerVersion): void {
  if (major > 1 || minor >= 26) return;
  throw new Refusal(
    'UnsupportedStrategy',
    `The remediationStrategy OutOfServiceTaint needs Kubernetes 1.26 or later, and this is ${major}.${minor}`,
  );
}
