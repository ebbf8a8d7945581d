import type { ResponseListener } from './response-reader.js';

/** One request and what becomes of it, as the connection that carries it sees them. */
export interface Exchange extends ResponseListener {
  readonly method: string;
  readonly path: string;
  readonly payload: { readonly type: string; readonly text: string } | undefined;
  /** Called at the last moment before the request leaves. If it throws, nothing is sent. */
  onSend(): void;
  onEnd(): void;
  onError(error: unknown): void;
}

/** What an exchange under way can be broken off with. */
export interface Carrier {
  destroy(): void;
}
