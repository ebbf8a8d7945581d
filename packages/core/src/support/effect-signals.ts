// The signal of an effect doubles as proof that the gate let it through, for ports that must serve nothing else.
const gates = new WeakMap<AbortSignal, () => void>();

/** `gate` throws once the right to act has ended. */
export function grantEffect(signal: AbortSignal, gate: () => void = (): void => undefined): AbortSignal {
  gates.set(signal, gate);
  return signal;
}

/** Asks the gate again, as an effect may take several steps. Call it at the last moment before each. */
export function assertEffect(signal: AbortSignal, what: string): void {
  const gate = gates.get(signal);
  if (!gate) {
    throw new TypeError(`${what} is an effect: call it with the signal of pass.effect, or of a task that is an effect`);
  }
  gate();
}
