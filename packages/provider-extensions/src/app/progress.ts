// The `Progressing` condition: the first row that applies.
import { formatDuration, formatTimestamp, type Deadline } from '@telltale/core';
import type { Report } from '../api/conditions.js';

export interface Trouble {
  text: string;
  terminal: boolean;
}

export interface RemovalFacts {
  bundle: string;
  isInstalled: boolean;
  trouble?: Trouble | undefined;
  deadline?: Deadline | undefined;
}

export interface MoveFacts {
  /** The bundle being moved to. */
  bundle: string;
  isInstalled: boolean;
  /** Says what is paused. */
  pause?: string | undefined;
  /** An error that stops the App from being written. It hides the App's own failure and deadline. */
  obstacle?: Trouble | undefined;
  isAttemptOpen: boolean;
  failure?: Trouble | undefined;
  deadline?: Deadline | undefined;
}

type Progress = Report<'Progressing'>;

export function progressOfRemoval({ bundle, isInstalled, trouble, deadline }: RemovalFacts): Progress {
  if (trouble?.terminal) {
    // The advice comes before the error is cut off at the limit of a message.
    const advice = 'set spec.noopDelete on the App to abandon its resources';
    const message = `failed uninstall of ${bundle}: ${trouble.text.slice(0, 30_000)}; ${advice}`;
    return { status: 'False', reason: 'UninstallFailed', message };
  }
  if (deadline?.expired) return overdue(`uninstall of ${bundle}`, deadline, trouble);
  if (trouble) return { status: 'True', reason: 'RetryingUninstall', message: retrying('uninstall', bundle, trouble) };
  const message = `uninstalling ${isInstalled ? '' : 'failed installation of '}${bundle}`;
  return { status: 'True', reason: 'Uninstalling', message };
}

export function progressOfMove(facts: MoveFacts): Progress {
  const { bundle, isInstalled, pause, obstacle, isAttemptOpen, failure, deadline } = facts;
  if (pause !== undefined) return { status: 'False', reason: 'Paused', message: pause };
  const move = isInstalled ? `upgrade to ${bundle}` : `installation of ${bundle}`;
  const trouble = obstacle ?? (isAttemptOpen ? failure : undefined);
  if (trouble?.terminal) {
    const reason = isInstalled ? 'UpgradeFailed' : 'InstallFailed';
    return { status: 'False', reason, message: `failed ${move}: ${trouble.text}` };
  }
  if (!obstacle && isAttemptOpen && deadline?.expired) return overdue(move, deadline, trouble);
  if (trouble) {
    return isInstalled
      ? { status: 'True', reason: 'RetryingUpgrade', message: retrying('upgrade', bundle, trouble) }
      : { status: 'True', reason: 'RetryingInstallation', message: retrying('installation', bundle, trouble) };
  }
  if (isAttemptOpen) {
    return isInstalled
      ? { status: 'True', reason: 'Upgrading', message: `upgrading to ${bundle}` }
      : { status: 'True', reason: 'Installing', message: `installing ${bundle}` };
  }
  if (failure) return { status: 'True', reason: 'RetryingSync', message: retrying('sync', bundle, failure) };
  return { status: 'False', reason: 'NothingToDo' };
}

function retrying(what: string, bundle: string, { text }: Trouble): string {
  return `retrying ${what} of ${bundle} due to error: ${text}`;
}

function overdue(what: string, { at, timeout }: Deadline, trouble: Trouble | undefined): Progress {
  const length = timeout ? ` of ${formatDuration(timeout.duration)}` : '';
  const late = `${what} exceeded the progress deadline${length} at ${formatTimestamp(at)}`;
  return { status: 'False', reason: 'ProgressDeadlineExceeded', message: trouble ? `${late}: ${trouble.text}` : late };
}
