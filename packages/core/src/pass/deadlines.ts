import type { ProviderConfiguration } from '../hosting/configuration.js';
import { firstOverride, settingOfTimeout, timeOfAnchor } from '../timeouts/timeout.js';
import type {
  Deadline,
  ResolvedTimeout,
  TimeoutDeclaration,
  TimeoutHandle,
  TimeoutOverride,
} from '../timeouts/timeout.js';
import type { PassRecord } from './record.js';
import { emit } from './reporting.js';

/** Judges a deadline by the pass's time, and notes it for the wake-up. */
export function noteDeadline(
  record: PassRecord,
  anchor: string | undefined,
  about: Omit<Deadline, 'at' | 'expired'>,
): Deadline {
  const at = timeOfAnchor(about.name, anchor) + (about.timeout?.duration ?? 0);
  const deadline = { at, expired: record.now >= at, ...about };
  const isKnown = record.deadlines.some(
    (known) => known.name === about.name && known.subject === about.subject && known.at === at,
  );
  if (at < Infinity && !isKnown) record.deadlines.push(deadline);
  return deadline;
}

export function timeoutsOf(record: PassRecord, configuration: ProviderConfiguration): Record<string, TimeoutHandle> {
  const handles: Record<string, TimeoutHandle> = {};
  for (const [name, declaration] of Object.entries(record.controller.timeouts)) {
    handles[name] = timeoutHandle(record, configuration, name, declaration);
  }
  return handles;
}

function timeoutHandle(
  record: PassRecord,
  { values, given }: ProviderConfiguration,
  name: string,
  declaration: TimeoutDeclaration,
): TimeoutHandle {
  const { annotation, syntax } = declaration;
  const setting = settingOfTimeout(name, declaration);
  const ownAnnotation = annotation === undefined ? [] : [{ object: record.raw, annotation, syntax }];

  function resolve(overrides: readonly TimeoutOverride[] = ownAnnotation): ResolvedTimeout {
    const overridden = firstOverride(overrides, (message) => {
      emit(record, 'Warning', 'InvalidTimeout', message, { once: true });
    });
    const { duration, source } = overridden ?? {
      duration: values[setting] as number,
      source: given.has(setting) ? `the setting ${setting}` : `the default of the setting ${setting}`,
    };
    return { duration: duration === 0 && declaration.zero === 'off' ? Infinity : duration, source };
  }

  return {
    resolve,
    since: (anchor, { overrides, subject } = {}): Deadline =>
      noteDeadline(record, anchor, { name, subject, timeout: resolve(overrides) }),
  };
}
