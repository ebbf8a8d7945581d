// What a remediation that is neither final nor being deleted does next. Both safety rules are decided here.
import { formatTimestamp } from '@telltale/core';
import { Refusal } from '../refusal.js';
import type { Remediation } from '../resources/remediation.js';
import { limitsOf } from '../resources/spec.js';
import { NHC_TIMED_OUT } from '../upstream.js';
import { storedAttemptOf, type Attempt, type RunCounts } from './attempt.js';
import { isBack, isNodeOf, nodeNameOf, type NodeObject } from './node.js';
import { isConfirmed, type Verdict } from './verdict.js';

export interface Facts {
  readonly remediation: Remediation;
  /** The Node of that name. */
  readonly node: NodeObject | undefined;
  /** This process is running its agent. */
  readonly running: boolean;
  readonly now: number;
}

/** A deadline `after` milliseconds from a stored time. */
export interface Wait {
  readonly name: string;
  readonly anchor: string;
  readonly after: number;
}

export type Decision =
  | { readonly next: 'stop'; readonly verdict: Verdict }
  | { readonly next: 'reject-record' }
  | { readonly next: 'wait'; readonly node: NodeObject; readonly message: string; readonly until?: Wait }
  | { readonly next: 'fence'; readonly node: NodeObject; readonly counts: RunCounts; readonly timeout: number }
  | { readonly next: 'release'; readonly node: NodeObject };

export const RUNNING = 'The fence agent is running';

export function decide({ remediation, node, running, now }: Facts): Decision {
  if (!node || !isNodeOf(remediation, node)) {
    const problem = node ? 'is a newer machine than the one that this remediation is for' : 'does not exist';
    return stop('RemediationFinishedNodeNotFound', `The node ${nodeNameOf(remediation)} ${problem}`);
  }
  if (remediation.metadata.annotations?.[NHC_TIMED_OUT] !== undefined) {
    return stop('RemediationInterruptedByNHC', 'Node Health Check timed the remediation out');
  }
  const attempt = storedAttemptOf(remediation);
  if (attempt === 'unreadable') return { next: 'reject-record' };
  if (isConfirmed(remediation)) return isBack(node, attempt) ? recovered(node) : { next: 'release', node };
  if (running) return { next: 'wait', node, message: RUNNING };

  const interrupted = attempt && !attempt.failure;
  const held = interrupted ? afterInterruption(attempt, node, now) : undefined;
  if (held) return held;

  const limits = limitsOf(remediation.spec);
  if (limits instanceof Refusal) return stop(limits.reason, limits.message);
  if (attempt?.failure) {
    const { endedAt, timedOut, summary } = attempt.failure;
    if (attempt.failedRuns >= limits.runs) {
      return stop(timedOut ? 'FenceAgentTimedOut' : 'FenceAgentFailed', `No run is left: ${summary}`);
    }
    const until = { name: 'retry', anchor: endedAt, after: limits.retryInterval };
    if (now < endOf(until)) {
      return { next: 'wait', node, until, message: `Between runs, until ${formatTimestamp(endOf(until))}: ${summary}` };
    }
  }
  const counts = {
    failedRuns: attempt?.failedRuns ?? 0,
    interruptedRuns: (attempt?.interruptedRuns ?? 0) + (interrupted ? 1 : 0),
  };
  return { next: 'fence', node, counts, timeout: limits.timeout };
}

/** The time for which a run without an outcome may still be going on. */
export function lifeOf({ startedAt, timeoutMilliseconds }: Attempt): Wait {
  return { name: 'run', anchor: startedAt, after: timeoutMilliseconds };
}

export function endOf({ anchor, after }: Wait): number {
  return Date.parse(anchor) + after;
}

/** Undefined if the run may be repeated now. */
function afterInterruption(attempt: Attempt, node: NodeObject, now: number): Decision | undefined {
  if (attempt.action === 'reboot' && isBack(node, attempt)) return recovered(node);
  const until = lifeOf(attempt);
  if (now < endOf(until)) {
    const message = `A run has no recorded outcome, and may be going on until ${formatTimestamp(endOf(until))}`;
    return { next: 'wait', node, until, message };
  }
  if (attempt.interruptedRuns === 0) return undefined;
  return stop(
    'FenceAgentOutcomeUnknown',
    'Two runs were interrupted, so the node may or may not be fenced. Its workloads were not released',
  );
}

function recovered({ metadata }: NodeObject): Decision {
  return stop('NodeRecovered', `The node ${metadata.name} has booted and is ready, so its workloads stay`);
}

function stop(reason: Verdict['reason'], message: string): Decision {
  return { next: 'stop', verdict: { reason, message } };
}
