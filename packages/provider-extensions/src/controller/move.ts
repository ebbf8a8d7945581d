// Installs, upgrades and keeps the App as it should be.
import { jsonEqual, keyOf, type SyncError } from '@telltale/core';
import { progressOfMove } from '../app/progress.js';
import type { Target } from '../app/record.js';
import { PLAIN, type Bundle } from '../catalog/content.js';
import type { Resolution } from '../resolution/resolve.js';
import type { ExtensionPass } from './declarations.js';
import { attempt, recordObservations, type Sighting } from './observe.js';
import { writeApp } from './write-app.js';

export async function move(pass: ExtensionPass, sighting: Sighting, resolution: Resolution | undefined): Promise<void> {
  const { paused, source } = pass.object.spec;
  const stored = sighting.state?.target;
  // A catalog that is down or pruned must not make a working extension look broken.
  const standing = jsonEqual(stored?.source, source) ? stored : undefined;

  let obstacle = sighting.unreadable;
  obstacle ??= await attempt(pass, 'record', () => recordObservations(pass, sighting));
  obstacle ??= await attempt(pass, 'write the App', async () => {
    if (sighting.app) await pass.finalizer.add();
    if (paused) return;
    if (resolution?.error && !standing) throw resolution.error;
    refuseForeignApp(pass, sighting);
    const target = resolution?.bundle ? targetFor(pass, resolution.bundle) : standing;
    if (!target) return;
    await pass.finalizer.add();
    await writeApp(pass, sighting, target);
  });

  const bundle = resolution?.bundle?.name ?? standing?.bundle ?? (resolution ? undefined : stored?.bundle);
  reportProgress(pass, sighting, { bundle, obstacle, isChecked: resolution !== undefined || standing !== undefined });
}

function targetFor(pass: ExtensionPass, { name, version, image, mediaType, requirements }: Bundle): Target {
  const { source } = pass.object.spec;
  if (requirements.length > 0) {
    throw pass.error.terminal('BundleRefused', `dependencies are not installed: ${requirements.join(', ')}`);
  }
  if (mediaType !== PLAIN) throw pass.error.terminal('BundleRefused', `unknown media type "${mediaType}"`);
  return { package: source.package?.name ?? '', bundle: name, version: version.raw, image, source };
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
  /** It is known what `spec.source` calls for. */
  isChecked: boolean;
}

function reportProgress(pass: ExtensionPass, { app, state }: Sighting, outcome: Outcome): void {
  const { spec } = pass.object;
  const { obstacle } = outcome;
  const pause = spec.paused ? 'the Extension is paused' : state?.halted && `the App is ${state.halted}`;
  const attemptStartedAt = pause === undefined && !obstacle ? state?.attemptStartedAt : undefined;
  const progress = progressOfMove({
    bundle: outcome.bundle ?? spec.source.package?.name ?? '',
    isInstalled: state?.installed !== undefined,
    pause,
    obstacle: obstacle && { text: obstacle.message, terminal: obstacle.kind === 'terminal' },
    isAttemptOpen: attemptStartedAt !== undefined,
    failure: state?.failure,
    deadline: attemptStartedAt === undefined ? undefined : pass.timeouts.progress.since(attemptStartedAt),
  });
  if (outcome.isChecked || progress.reason !== 'NothingToDo') pass.conditions.Progressing.set(progress);

  if (app && state?.halted) pass.blame(app, 'Paused', `spec.${state.halted} is set`);
  else if (app && state?.failure) pass.blame(app, 'ReconcileFailed', state.failure.text);
  else if (app && attemptStartedAt) pass.blame(app, 'Reconciling', 'kapp-controller has not finished deploying it');
}
