// The signal of an effect doubles as proof that the gate let it through, for ports that must serve nothing else.
const granted = new WeakSet<AbortSignal>();

export function grantEffect(signal: AbortSignal): AbortSignal {
  granted.add(signal);
  return signal;
}

export function assertEffect(signal: AbortSignal, what: string): void {
  if (granted.has(signal)) return;
  throw new TypeError(`${what} is an effect: call it with the signal of pass.effect, or of a task that is an effect`);
}
