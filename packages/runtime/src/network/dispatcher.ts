// The one way out: undici's kept-alive connections, directly or through a proxy.
import { connect as connectTcp, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import type { ConnectionOptions } from 'node:tls';
import { SECOND } from '@telltale/core';
import { Agent, Pool, ProxyAgent, buildConnector, type Dispatcher } from 'undici';
import { hostOf } from './proxies.js';
import { endWith, endingWith } from './sockets.js';
import { secureContextOf } from './trust.js';

export interface Route {
  /** If all requests go to one. */
  readonly origin?: string;
  readonly tls: Pick<ConnectionOptions, 'secureContext' | 'rejectUnauthorized' | 'servername' | 'checkServerIdentity'>;
  readonly proxy: URL | undefined;
  /** Ends every socket, including those that are still connecting. */
  readonly signal?: AbortSignal;
}

/** After that a server or a load balancer may have forgotten a connection. */
const LONGEST_IDLE = 30 * SECOND;
const SOCKS_PORT = 1080;

/** Callers bring their own deadlines. The number of connections is not limited, so no request queues behind another. */
const POOLING = {
  keepAliveTimeout: LONGEST_IDLE,
  keepAliveMaxTimeout: LONGEST_IDLE,
  headersTimeout: 0,
  bodyTimeout: 0,
};

export function openDispatcher({ origin: only, tls, proxy, signal }: Route): Dispatcher {
  const toServer = { ...tls, timeout: 30 * SECOND };
  if (!proxy || proxy.protocol.startsWith('socks')) {
    const direct = buildConnector(toServer);
    const options = { ...POOLING, connect: proxy ? socksConnector(proxy, direct, signal) : endingWith(signal, direct) };
    return only === undefined ? new Agent(options) : new Pool(only, options);
  }
  const { origin, protocol, username, password } = proxy;
  const login = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
  const toProxy = { secureContext: protocol === 'https:' ? secureContextOf({}) : undefined };
  const factory = (to: string | URL, options: object): Pool => {
    const { connect } = options as { connect: buildConnector.connector };
    return new Pool(to, { ...options, connect: endingWith(signal, connect) });
  };
  return new ProxyAgent({
    ...POOLING,
    uri: origin,
    token: username ? `Basic ${login}` : undefined,
    requestTls: toServer,
    proxyTls: toProxy,
    factory,
    clientFactory: factory,
    // Proxies commonly allow tunnels to port 443 alone, and want plain HTTP handed to them.
    proxyTunnel: false,
  });
}

/** undici's own SOCKS agent is experimental, and says so on stderr. */
function socksConnector(proxy: URL, secure: buildConnector.connector, signal?: AbortSignal): buildConnector.connector {
  const server = { host: hostOf(proxy), port: Number(proxy.port) || SOCKS_PORT };
  const login = { userId: unescape(proxy.username), password: unescape(proxy.password) };

  async function tunnel({ hostname, port, protocol }: buildConnector.Options): Promise<Socket> {
    const { SocksClient } = (await import('socks')).default;
    const { socket } = await SocksClient.createConnection({
      command: 'connect',
      proxy: { type: 5, ...server, ...login },
      destination: { host: hostname, port: Number(port) || (protocol === 'https:' ? 443 : 80) },
      existing_socket: endWith(signal, connectTcp({ ...server, noDelay: true })),
    });
    return socket;
  }

  return (target, done): void => {
    tunnel(target).then(
      (socket) => {
        if (target.protocol === 'https:') secure({ ...target, httpSocket: socket }, done);
        else done(null, socket);
      },
      // The library's error holds its options, and so the password.
      (error: unknown) => {
        done(new Error(`the SOCKS proxy gave no tunnel: ${(error as Error).message}`), null);
      },
    );
  };
}
