import { setMaxListeners } from 'node:events';
import type { Dispatcher } from 'undici';
import { openDispatcher, type Route } from '../network/dispatcher.js';
import type { Lane } from './request.js';

/** The connections to one API server, by lane. They can be used again after `close`. */
export class Connections {
  private readonly lanes = new Map<Lane, Dispatcher>();
  private tls: Route['tls'] | undefined;
  private closing = newController();

  constructor(
    private readonly origin: string,
    readonly proxy: URL | undefined,
  ) {}

  /** Aborts at the next `close`. */
  get signal(): AbortSignal {
    return this.closing.signal;
  }

  dispatcherFor(lane: Lane, tls: Route['tls']): Dispatcher {
    // New certificates need new sockets.
    if (tls !== this.tls) this.retire();
    this.tls = tls;
    let dispatcher = this.lanes.get(lane);
    if (!dispatcher)
      this.lanes.set(
        lane,
        (dispatcher = openDispatcher({ origin: this.origin, tls, proxy: this.proxy, signal: this.signal })),
      );
    return dispatcher;
  }

  /** Later requests get new connections. Those under way finish on theirs, since the server may only be slow. */
  retire(only?: Lane): void {
    for (const [lane, dispatcher] of this.lanes) {
      if (lane !== (only ?? lane)) continue;
      this.lanes.delete(lane);
      void dispatcher.close();
    }
  }

  /** When one socket has gone silent, those beside it probably have too. One retirement answers for them all. */
  retireAfterSilenceOf(dispatcher: Dispatcher): void {
    if ([...this.lanes.values()].includes(dispatcher)) this.retire();
  }

  close(): void {
    this.retire();
    this.closing.abort();
    this.closing = newController();
  }
}

function newController(): AbortController {
  const controller = new AbortController();
  // Each socket listens.
  setMaxListeners(0, controller.signal);
  return controller;
}
