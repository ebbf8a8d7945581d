import { Agent as PlainAgent } from 'node:http';
import { Agent as TlsAgent, type AgentOptions } from 'node:https';
import { createSecureContext } from 'node:tls';
import { MINUTE } from '@telltale/core';
import type { Credentials, TlsOptions } from './credentials.js';

/**
 * Watches have sockets of their own, so that dropping the others after a timeout does not end them. So have Leases,
 * so that a burst of passes does not leave a renewal waiting for a handshake.
 */
export type Lane = 'requests' | 'watches' | 'leases';

/** Keep-alive sockets to one server. Their number is not limited, so no request ever queues behind another. */
export class Connections {
  private readonly agents = new Map<Lane, PlainAgent>();
  private readonly retired = new Set<PlainAgent>();
  private credentials: Credentials | undefined;

  constructor(private readonly secure: boolean) {}

  agentFor(lane: Lane, credentials: Credentials): PlainAgent {
    if (credentials !== this.credentials) this.adopt(credentials);
    if (credentials.proxyAgent) return credentials.proxyAgent;
    let agent = this.agents.get(lane);
    if (!agent) {
      // The timeout closes idle sockets before the server or a load balancer does.
      const options = { keepAlive: true, timeout: MINUTE / 2 };
      agent = this.secure ? new TlsAgent({ ...options, ...withContext(credentials.tls) }) : new PlainAgent(options);
      // It serves one server with one set of certificates, so the key of its pool need not be worked out each time.
      agent.getName = (): string => lane;
      this.agents.set(lane, agent);
    }
    return agent;
  }

  /** When one socket has gone silent, the idle ones beside it probably have too. */
  dropIdle(only?: Lane): void {
    for (const [lane, agent] of this.agents) {
      if (lane !== (only ?? lane)) continue;
      for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
    }
  }

  /** The server may only be slow, so a renewal under way is spared: it has a deadline and a second try of its own. */
  dropAfterSilence(): void {
    this.dropIdle('leases');
    this.dropAll(this.agents.get('leases'));
  }

  dropAll(spared?: PlainAgent): void {
    for (const agent of [...this.agents.values(), ...this.retired]) if (agent !== spared) agent.destroy();
    this.retired.clear();
    this.credentials?.proxyAgent?.destroy();
  }

  /** New certificates need new sockets. Requests under way finish on the old ones. */
  private adopt(credentials: Credentials): void {
    const fingerprint = (of: Credentials | undefined): string => JSON.stringify(of?.tls ?? null);
    if (fingerprint(credentials) !== fingerprint(this.credentials)) {
      this.dropIdle();
      this.retired.clear();
      for (const agent of this.agents.values()) this.retired.add(agent);
      this.agents.clear();
    }
    this.credentials = credentials;
  }
}

/** Given as text, the certificates would be parsed again for each socket. */
function withContext({ ca, cert, key, ...rest }: TlsOptions): AgentOptions {
  return { ...rest, secureContext: createSecureContext({ ca, cert, key }) };
}
