import { formatTimestamp, parseTimestamp } from '../time/timestamp.js';
import { NOT_YET_REPORTED, type MirrorRule } from './catalogue.js';
import { conditionOf, type Condition, type HasConditions, type Report } from './condition.js';
import type { Dialect } from './dialects.js';

/** A report that brings its own times. */
export type Copy = Report & Pick<Condition, 'lastTransitionTime' | 'lastProbeTime'>;

export interface Mirrored {
  /** The source has the type. */
  found: boolean;
  /** The source has not yet reported on its present generation, so the copy may be out of date. */
  stale: boolean;
}

/** What `formatTimestamp` would give back unchanged, leap days aside. */
const USUAL_TIMESTAMP =
  /^\d{4}-(?!02-29|02-3|(?:0[469]|11)-31)(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\dZ$/;

export function copyOf(source: Condition, dialect: Dialect, fallbackReason?: string): Copy {
  const { status, reason, message, severity } = source;
  return {
    status,
    reason: reason !== undefined && dialect.isLegalReason(reason) ? reason : fallbackReason,
    message,
    severity,
    lastTransitionTime: inWholeSeconds(source.lastTransitionTime),
    lastProbeTime: inWholeSeconds(source.lastProbeTime),
  };
}

export function mirrorOf(
  source: HasConditions | undefined,
  rule: MirrorRule,
  dialect: Dialect,
): Mirrored & { copy: Copy } {
  const condition = conditionOf(source, rule.type);
  if (!source || !condition) {
    const message = `${rule.type} has not been reported yet`;
    return {
      found: false,
      stale: false,
      copy: rule.missing ?? { status: 'Unknown', reason: NOT_YET_REPORTED, message },
    };
  }
  const observed =
    condition.observedGeneration ?? (source.status as { observedGeneration?: unknown }).observedGeneration;
  const stale = typeof observed === 'number' && observed < (source.metadata.generation ?? 0);
  return { found: true, stale, copy: copyOf(condition, dialect, rule.fallbackReason) };
}

function inWholeSeconds(timestamp: string | undefined): string | undefined {
  if (timestamp === undefined || USUAL_TIMESTAMP.test(timestamp)) return timestamp;
  const time = parseTimestamp(timestamp);
  return time === undefined ? undefined : formatTimestamp(time);
}
