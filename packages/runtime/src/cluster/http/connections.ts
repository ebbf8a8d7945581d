import { isIP } from 'node:net';
import { createSecureContext, type ConnectionOptions } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import type { Clock } from '@telltale/core';
import type { Credentials, TlsOptions } from '../credentials.js';
import type { Destination } from './connection.js';
import type { Carrier, Exchange } from './exchange.js';
import { Pool } from './pool.js';
import { carryThroughProxy } from './proxied.js';
import { formatHeaders, formatRequest } from './request-text.js';

/**
 * Watches have sockets of their own, so that dropping the others after a timeout does not end them. So have Leases,
 * so that a burst of passes does not leave a renewal waiting for a handshake.
 */
export type Lane = 'requests' | 'watches' | 'leases';

/** What follows from one set of credentials. */
interface Route {
  readonly credentials: Credentials;
  readonly headers: string;
  readonly destination: Destination;
}

/**
 * The connections to one server. They speak HTTP/1.1 themselves, since node:http's streams and events would be a fifth
 * of a controller's CPU.
 */
export class Connections {
  private readonly pools = new Map<Lane, Pool>();
  private retired: Pool[] = [];
  private route: Route | undefined;

  constructor(
    private readonly server: URL,
    private readonly clock: Clock,
  ) {}

  carry(exchange: Exchange, lane: Lane, credentials: Credentials): Carrier {
    const { headers, destination } = credentials === this.route?.credentials ? this.route : this.adopt(credentials);
    if (credentials.proxyAgent) {
      const { host, port } = destination;
      const { headers: fields, proxyAgent: agent, tls } = credentials;
      return carryThroughProxy(exchange, {
        ...tls,
        protocol: this.server.protocol,
        host,
        port,
        headers: fields,
        agent,
      });
    }
    const message = formatRequest(exchange, headers);
    const pool = this.pools.get(lane) ?? new Pool(destination, this.clock);
    this.pools.set(lane, pool);
    const connection = pool.take();
    connection.carry(exchange, message);
    return connection;
  }

  /** When one socket has gone silent, the idle ones beside it probably have too. */
  dropIdle(only?: Lane): void {
    for (const [lane, pool] of this.pools) if (lane === (only ?? lane)) pool.dropIdle();
  }

  /** The server may only be slow, so a renewal under way is spared: it has a deadline and a second try of its own. */
  dropAfterSilence(): void {
    this.dropIdle('leases');
    this.dropAll(this.pools.get('leases'));
  }

  dropAll(spared?: Pool): void {
    for (const pool of [...this.pools.values(), ...this.retired]) if (pool !== spared) pool.dropAll();
    this.route?.credentials.proxyAgent?.destroy();
  }

  private adopt(credentials: Credentials): Route {
    const headers = formatHeaders(this.server.host, credentials.headers);
    const { route } = this;
    const sameCertificates = route && JSON.stringify(route.credentials.tls) === JSON.stringify(credentials.tls);
    const destination = sameCertificates ? route.destination : destinationOf(this.server, credentials.tls);
    if (!sameCertificates) this.retirePools();
    return (this.route = { credentials, headers, destination });
  }

  /** New certificates need new sockets. */
  private retirePools(): void {
    for (const pool of this.pools.values()) pool.retire();
    this.retired = [...this.retired, ...this.pools.values()].filter((pool) => !pool.isEmpty);
    this.pools.clear();
  }
}

function destinationOf(server: URL, { ca, cert, key, servername, rejectUnauthorized }: TlsOptions): Destination {
  const host = urlToHttpOptions(server).hostname ?? '';
  if (server.protocol !== 'https:') return { host, port: Number(server.port || 80), tls: undefined };
  const tls: ConnectionOptions = {
    // Given as text, the certificates would be parsed again for each socket.
    secureContext: createSecureContext({ ca, cert, key }),
    servername: servername ?? (isIP(host) ? undefined : host),
    rejectUnauthorized,
  };
  return { host, port: Number(server.port || 443), tls };
}
