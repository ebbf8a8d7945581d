// Installs, upgrades and keeps the App as it should be.
import { conditionOf, jsonEqual, keyOf, type SyncError } from '@telltale/core';
import { progressOfMove } from '../app/progress.js';
import type { Resolution } from '../resolution/resolve.js';
import type { ExtensionPass, Services } from './declarations.js';
import { HandOver } from './hand-over.js';
import { attempt, recordObservations, type Sighting } from './observe.js';
import { writeApp } from './write-app.js';

export async function move(
  pass: ExtensionPass,
  { bundles, sweeper }: Services,
  sighting: Sighting,
  resolution: Resolution | undefined,
): Promise<void> {
  const { paused, source } = pass.object.spec;
  const { state } = sighting;
  const stored = state?.target;
  // A catalog that is down or pruned must not make a working extension look broken.
  const standing = jsonEqual(stored?.source, source) ? stored : undefined;
  const handOver = new HandOver(pass, bundles);

  let obstacle = sighting.unreadable;
  obstacle ??= await attempt(pass, 'record', async () => {
    await recordObservations(pass, sighting);
    if (sighting.app) await pass.finalizer.add();
  });
  // Without catalogs this is a look at a dump, where Secrets have no place.
  if (resolution)
    await attempt(pass, 'delete old Secrets', () => sweeper.sweep(pass, sighting, resolution.bundle?.name));
  const lost =
    state && resolution && !paused ? await attempt(pass, 'restore Secrets', () => handOver.restore(state)) : undefined;

  let isPulling = false;
  obstacle ??= await attempt(pass, 'write the App', async () => {
    if (paused || (!resolution && !standing)) return;
    if (resolution?.error && !standing) throw resolution.error;
    refuseForeignApp(pass, sighting);
    await pass.finalizer.add();
    const target = await (resolution?.bundle
      ? handOver.prepare(resolution.bundle, stored)
      : standing && handOver.keep(standing));
    if (target) await writeApp(pass, sighting, target);
    isPulling = !target;
  });
  await handOver.releasePulls();

  reportProgress(pass, sighting, {
    bundle: resolution?.bundle?.name ?? (resolution ? standing : stored)?.bundle,
    obstacle: obstacle ?? (sighting.state === state ? lost : undefined),
    isPulling,
    isResolved: resolution !== undefined,
    isStanding: standing !== undefined,
  });
}

function refuseForeignApp(pass: ExtensionPass, { foreign }: Sighting): void {
  if (!foreign) return;
  const message = `App ${keyOf(foreign.metadata)} exists and is not controlled by this Extension`;
  pass.blame(foreign, 'AppNotOurs', message);
  throw pass.error.transient('AppNotOurs', message);
}

interface Outcome {
  bundle: string | undefined;
  obstacle: SyncError | undefined;
  /** The next bundle is on its way, so the App's state is that of another. */
  isPulling: boolean;
  /** The catalogs were asked. */
  isResolved: boolean;
  /** The App's target is the one that `spec.source` called for. */
  isStanding: boolean;
}

function reportProgress(pass: ExtensionPass, { app, state }: Sighting, outcome: Outcome): void {
  const { spec } = pass.object;
  const { obstacle, isPulling } = outcome;
  const pause = spec.paused ? 'the Extension is paused' : state?.halted && `the App is ${state.halted}`;
  const attemptStartedAt = pause === undefined && !obstacle && !isPulling ? state?.attemptStartedAt : undefined;
  const progress = progressOfMove({
    bundle: outcome.bundle ?? spec.source.package?.name ?? '',
    isInstalled: state?.installed !== undefined,
    pause,
    obstacle: obstacle && { text: obstacle.message, terminal: obstacle.kind === 'terminal' },
    isAttemptOpen: isPulling || attemptStartedAt !== undefined,
    failure: isPulling ? undefined : state?.failure,
    deadline: attemptStartedAt === undefined ? undefined : pass.timeouts.progress.since(attemptStartedAt),
  });
  const stored = conditionOf(pass.object, 'Progressing');
  // What kept the App from being written shows only with the catalogs, so without them nothing refutes it.
  const appIsSilent =
    !outcome.isResolved && !obstacle && pause === undefined && (!outcome.isStanding || !attemptStartedAt);
  const obstacles = state?.installed ? ['UpgradeFailed', 'RetryingUpgrade'] : ['InstallFailed', 'RetryingInstallation'];
  if (appIsSilent && stored?.reason && obstacles.includes(stored.reason)) {
    pass.blame(pass.object, stored.reason, stored.message ?? '');
    return;
  }
  const isChecked = outcome.isResolved || outcome.isStanding;
  if (isChecked || progress.reason !== 'NothingToDo') pass.conditions.Progressing.set(progress);

  if (app && state?.halted) pass.blame(app, 'Paused', `spec.${state.halted} is set`);
  else if (app && state?.failure) pass.blame(app, 'ReconcileFailed', state.failure.text);
  else if (app && attemptStartedAt) pass.blame(app, 'Reconciling', 'kapp-controller has not finished deploying it');
}
