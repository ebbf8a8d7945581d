import { connect, createServer, type Socket } from 'node:net';
import { listenOnLoopback } from './ports.js';

/**
 * A silent connection passes no bytes and no close, either way. The kernel still acknowledges its packets, so only a
 * deadline in the application notices.
 */
export interface FaultProxy {
  readonly port: number;
  /** How many connections it has accepted, silent ones included. */
  readonly connections: number;
  /** Open connections go silent for good, as when a load balancer forgets them. New ones work. */
  blackhole(): void;
  /** Open connections go silent, and so do new ones until `heal`. */
  partition(): void;
  /** New connections work again. Silent ones stay silent. */
  heal(): void;
  /** Ends every connection, silent or not, with a TCP reset. */
  resetConnections(): void;
  stop(): Promise<void>;
}

/** One client's connection and, unless it arrived during a partition, its counterpart to the target. */
class Link {
  private readonly sockets = new Set<Socket>();
  private silent = false;

  constructor(
    private readonly client: Socket,
    private readonly onGone: () => void,
  ) {
    this.track(client);
  }

  forwardTo(port: number): void {
    const target = connect({ host: '127.0.0.1', port, allowHalfOpen: true, noDelay: true });
    this.track(target);
    this.client.pipe(target).pipe(this.client);
  }

  silence(): void {
    this.silent = true;
    // Reading on into nothing keeps the sender from blocking on a full buffer.
    for (const socket of this.sockets) socket.unpipe().resume();
  }

  reset(): void {
    for (const socket of this.sockets) {
      // A reset cannot be sent before the connection is made or after this side has closed it.
      if (socket.connecting || socket.writableEnded || socket.destroyed) socket.destroy();
      else socket.resetAndDestroy();
    }
  }

  private track(socket: Socket): void {
    this.sockets.add(socket);
    socket.on('error', () => {
      if (!this.silent) this.reset();
    });
    socket.on('close', () => {
      this.sockets.delete(socket);
      if (this.sockets.size === 0) this.onGone();
    });
  }
}

/** A TCP proxy between two loopback ports. TLS passes through: use `kubeconfigFor('controller', { port })`. */
export async function startFaultProxy(targetPort: number): Promise<FaultProxy> {
  const links = new Set<Link>();
  let connections = 0;
  let partitioned = false;

  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    connections += 1;
    const link: Link = new Link(client, () => links.delete(link));
    links.add(link);
    if (partitioned) link.silence();
    else link.forwardTo(targetPort);
  });

  function blackhole(): void {
    for (const link of links) link.silence();
  }

  function resetConnections(): void {
    for (const link of links) link.reset();
  }

  return {
    port: await listenOnLoopback(server),
    get connections(): number {
      return connections;
    },
    blackhole,
    resetConnections,
    partition(): void {
      partitioned = true;
      blackhole();
    },
    heal(): void {
      partitioned = false;
    },
    async stop(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      resetConnections();
      await closed;
    },
  };
}
