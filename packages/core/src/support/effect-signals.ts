// The signal of an effect doubles as proof that the gate let it through, for ports that must serve nothing else.
const gates = new WeakMap<AbortSignal, () => void>();

/** `gate` throws once the right to act has ended. */
export function grantEffect(signal: AbortSignal, gate: () => void = (): void => undefined): AbortSignal {
  gates.set(signal, gate);
  return signal;
}

/**
 * Throws if the effect that was handed `signal` has lost the right to act. An effect that waits, say for a token, or
 * takes several steps calls it at the last moment before each. It lets the signal of a query through.
 */
export function recheckEffect(signal: AbortSignal): void {
  gates.get(signal)?.();
}

export function assertEffect(signal: AbortSignal, what: string): void {
  if (!gates.has(signal)) {
    throw new TypeError(`${what} is an effect: call it with the signal of pass.effect, or of a task that is an effect`);
  }
  recheckEffect(signal);
}
