import { connect as plainConnect, type OnReadOpts, type Socket } from 'node:net';
import { connect as tlsConnect, type ConnectionOptions } from 'node:tls';
import { SECOND } from '@telltale/core';
import type { Bytes } from './bytes.js';
import type { Carrier, Exchange } from './exchange.js';
import { ResponseReader } from './response-reader.js';

export interface Destination {
  readonly host: string;
  readonly port: number;
  /** Undefined for plain HTTP. A connection leaves its `session` here, to spare the next one most of the handshake. */
  readonly tls: ConnectionOptions | undefined;
}

export interface ConnectionListener {
  onIdle(connection: Connection, keepAliveSeconds: number): void;
  onClose(connection: Connection): void;
}

/** Every socket reads into this, which spares it Node's streams. Each read is copied out before the next can happen. */
const RECEIVED = Buffer.allocUnsafeSlow(64 * 1024);

/** One socket, which carries one exchange at a time. */
export class Connection implements Carrier {
  private readonly socket: Socket;
  private connected = false;
  private current: { exchange: Exchange; message: string; reader: ResponseReader } | undefined;

  constructor(
    { host, port, tls }: Destination,
    private readonly listener: ConnectionListener,
  ) {
    const onread: OnReadOpts = {
      buffer: RECEIVED,
      callback: (length: number): boolean => {
        this.receive(RECEIVED.toString('latin1', 0, length));
        return true;
      },
    };
    const options = { host, port, onread };
    this.socket = tls
      ? tlsConnect({ ...tls, ...options }).on('session', (session) => (tls.session = session))
      : plainConnect(options);
    this.socket.once(tls ? 'secureConnect' : 'connect', () => {
      // An idle connection must not keep the process alive. While it is in use, the request's deadline does.
      this.socket.setNoDelay().setKeepAlive(true, SECOND).unref();
      this.connected = true;
      this.send();
    });
    this.socket.on('end', () => {
      this.current?.reader.readEnd();
      this.finishIfComplete();
      this.destroy();
    });
    this.socket.on('error', (error) => {
      if (tls) tls.session = undefined;
      this.fail(error);
    });
  }

  /** A new connection can take seconds, so `message` is held back until it can leave at once. */
  carry(exchange: Exchange, message: string): void {
    this.current = { exchange, message, reader: new ResponseReader(exchange) };
    if (this.connected) this.send();
  }

  destroy(): void {
    this.fail(this.current && Object.assign(new Error('the connection was closed'), { code: 'ECONNRESET' }));
  }

  private send(): void {
    if (!this.current) return;
    try {
      this.current.exchange.onSend();
      this.socket.write(this.current.message);
    } catch (error) {
      this.fail(error);
    }
  }

  private receive(bytes: Bytes): void {
    // Nobody asked for these, so no later answer on this connection could be trusted.
    if (!this.current) this.destroy();
    try {
      this.current?.reader.read(bytes);
      this.finishIfComplete();
    } catch (error) {
      this.fail(error);
    }
  }

  private finishIfComplete(): void {
    if (!this.current?.reader.isComplete) return;
    const { exchange, reader } = this.current;
    this.current = undefined;
    // A server may refuse a request before it has read all of it.
    if (reader.reusable && this.socket.writableLength === 0) this.listener.onIdle(this, reader.keepAliveSeconds);
    else this.destroy();
    exchange.onEnd();
  }

  private fail(error: unknown): void {
    const exchange = this.current?.exchange;
    this.current = undefined;
    this.socket.destroy();
    this.listener.onClose(this);
    exchange?.onError(error);
  }
}
