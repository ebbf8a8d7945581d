import { setMaxListeners } from 'node:events';

const listenersOfShared = new WeakMap<AbortSignal, Set<() => void>>();

/** For a signal that every pass and request follows. With `whenAborted` they share one listener, which is cheaper. */
export function sharedAbort(): AbortController {
  const controller = new AbortController();
  const listeners = new Set<() => void>();
  listenersOfShared.set(controller.signal, listeners);
  setMaxListeners(0, controller.signal);
  controller.signal.addEventListener('abort', () => {
    for (const listener of listeners) listener();
  });
  return controller;
}

/** Calls `listener` if `signal` aborts from now on. Returns the function that stops listening. */
export function whenAborted(signal: AbortSignal, listener: () => void): () => void {
  const shared = listenersOfShared.get(signal);
  if (shared) shared.add(listener);
  else signal.addEventListener('abort', listener);
  return (): void => {
    if (shared) shared.delete(listener);
    else signal.removeEventListener('abort', listener);
  };
}
