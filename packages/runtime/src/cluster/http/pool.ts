import { MINUTE, SECOND, type Clock } from '@telltale/core';
import { Connection, type ConnectionListener, type Destination } from './connection.js';

/** After that the server or a load balancer may have forgotten a connection. */
const LONGEST_IDLE = MINUTE / 2;

/** Keep-alive connections to one destination. Their number is not limited, so no request queues behind another. */
export class Pool implements ConnectionListener {
  private readonly open = new Set<Connection>();
  /** The one that was used last is at the end. */
  private idle: { connection: Connection; until: number }[] = [];
  private retired = false;

  constructor(
    private readonly destination: Destination,
    private readonly clock: Clock,
  ) {}

  get isEmpty(): boolean {
    return this.open.size === 0;
  }

  take(): Connection {
    const now = this.clock.monotonic();
    for (const { connection, until } of this.idle) if (until <= now) connection.destroy();
    const connection = this.idle.pop()?.connection ?? new Connection(this.destination, this);
    this.open.add(connection);
    return connection;
  }

  /** Exchanges under way finish, and then their connections are closed too. */
  retire(): void {
    this.retired = true;
    this.dropIdle();
  }

  dropIdle(): void {
    for (const { connection } of this.idle) connection.destroy();
  }

  dropAll(): void {
    for (const connection of [...this.open]) connection.destroy();
  }

  onIdle(connection: Connection, keepAliveSeconds: number): void {
    // A second early, so that no request meets the server's closing on its way.
    const until = this.clock.monotonic() + Math.min(LONGEST_IDLE, (keepAliveSeconds - 1) * SECOND);
    if (this.retired) connection.destroy();
    else this.idle.push({ connection, until });
  }

  onClose(connection: Connection): void {
    this.open.delete(connection);
    this.idle = this.idle.filter((entry) => entry.connection !== connection);
  }
}
