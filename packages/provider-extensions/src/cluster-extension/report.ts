// The conditions of a ClusterExtension, in upstream's words.
import { MINUTE, formatTimestamp, type Deadline, type SyncError } from '@telltale/core';
import type { BundleId } from '../app/record.js';
import { INVALID_CONFIGURATION } from './config.js';
import type { ExtensionPass } from './declarations.js';
import type { Report } from './kind.js';
import { NO_IDENTITY } from './work.js';

export const UNREADABLE_RECORD = 'UnreadableRecord';
/** No retry helps against these. A bundle that does not resolve or render is `Retrying`, as upstream has it. */
export const BLOCKING = [NO_IDENTITY, UNREADABLE_RECORD, 'ChildRefused', 'ChildImmutable'];

export interface Progress {
  readonly obstacle: SyncError | undefined;
  readonly waitingFor: string | undefined;
  readonly deadline?: Deadline | undefined;
  readonly installed: BundleId | undefined;
}

export function progressingOf({ obstacle, waitingFor, deadline, installed }: Progress): Report<'Progressing'> {
  const message = obstacle?.message ?? waitingFor;
  if (message === undefined)
    return { status: 'True', reason: 'Succeeded', message: `installed ${installed?.bundle ?? ''}` };
  if (obstacle?.reason === INVALID_CONFIGURATION) return { status: 'False', reason: 'InvalidConfiguration', message };
  if (obstacle && BLOCKING.includes(obstacle.reason)) return { status: 'False', reason: 'Blocked', message };
  if (deadline?.expired) {
    const late = `not finished by its deadline, ${formatTimestamp(deadline.at)}`;
    return { status: 'False', reason: 'ProgressDeadlineExceeded', message: `${late}: ${message}` };
  }
  return { status: 'True', reason: obstacle ? 'Retrying' : 'RollingOut', message };
}

function installedOf({ installed, obstacle }: Progress): Report<'Installed'> {
  if (installed) return { status: 'True', reason: 'Succeeded', message: `installed ${installed.bundle}` };
  return { status: 'False', reason: obstacle ? 'Failed' : 'Absent', message: 'no bundle is installed' };
}

export function report(pass: ExtensionPass, progress: Progress): void {
  const { installed } = progress;
  pass.conditions.Progressing.set(progressingOf(progress));
  pass.conditions.Installed.set(installedOf(progress));
  // Upstream's CRD takes only a DNS name here, and would refuse the whole status.
  const name = installed?.bundle.toLowerCase().replace(/[^a-z0-9.-]/g, '-') ?? '';
  pass.setStatus({ install: installed && { bundle: { name, version: installed.version } } });
}

export function deadlineOf(pass: ExtensionPass, startedAt: string | undefined): Deadline {
  const minutes = pass.object.spec.progressDeadlineMinutes;
  if (minutes === undefined) return pass.timeouts.rollout.since(startedAt);
  return pass.deadline('rollout', startedAt, { after: minutes * MINUTE, source: 'spec.progressDeadlineMinutes' });
}
