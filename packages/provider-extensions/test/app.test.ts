import { describe, expect, test } from 'vitest';
import { App } from '../src/api/kinds.js';
import { progressOfMove, progressOfRemoval } from '../src/app/progress.js';
import { targetAnnotations } from '../src/app/record.js';
import { specFor } from '../src/app/spec.js';
import { stateOf } from '../src/app/state.js';

const target = { package: 'kiln', bundle: 'v2', version: '2.0.0', image: 'images.invalid/kiln:2', source: {} };
const FAILED_BEFORE = { 'telltale.dev/failed-generation': '2' };

/** An App that is being upgraded from v1 to v2. */
function state(types: string[], { spec = {}, status = {}, annotations = {}, metadata = {} } = {}) {
  const record = {
    ...targetAnnotations(target),
    'telltale.dev/installed': '{"package":"kiln","bundle":"v1","version":"1.0.0"}',
    'telltale.dev/attempt-started-at': '2026-01-01T00:00:00Z',
  };
  const raw = {
    apiVersion: App.apiVersion,
    kind: 'App',
    metadata: {
      name: 'a',
      uid: 'u',
      resourceVersion: '1',
      generation: 2,
      annotations: { ...record, ...annotations },
      ...metadata,
    },
    spec: { ...specFor(target, 'installer'), ...spec },
    status: {
      observedGeneration: 2,
      conditions: types.map((type) => ({ type, status: 'True', message: 'see details' })),
      ...status,
    },
  };
  return stateOf(App.parse(raw));
}

describe("an App's status", () => {
  test('shows a success before it is recorded', () => {
    expect(state(['ReconcileSucceeded'])).toMatchObject({ installed: { bundle: 'v2' }, attemptStartedAt: undefined });
  });

  test.each([
    ['of an earlier generation', { status: { observedGeneration: 1 } }],
    ['of a paused App', { spec: { paused: true } }],
    ['of a canceled App', { spec: { canceled: true } }],
    ['of an App that fetches something else', { spec: { fetch: [{ image: { url: 'other' } }] } }],
  ])('a success %s does not count', (_, change) => {
    expect(state(['ReconcileSucceeded'], change)).toMatchObject({ installed: { bundle: 'v1' }, succeeded: false });
  });

  test('of several conditions, a failure comes first', () => {
    expect(state(['ReconcileSucceeded', 'Reconciling', 'ReconcileFailed']).failure?.text).toBe('see details');
  });

  test('a failure lasts through the retries of its generation only', () => {
    const status = { usefulErrorMessage: ' forbidden\n' };
    expect(state(['Reconciling'], { status, annotations: FAILED_BEFORE }).failure?.text).toBe('forbidden');
    expect(
      state(['Reconciling'], { status, annotations: { 'telltale.dev/failed-generation': '1' } }).failure,
    ).toBeUndefined();
    const metadata = { deletionTimestamp: '2026-01-01T00:00:00Z' };
    expect(state(['Deleting'], { status, annotations: FAILED_BEFORE, metadata }).failure?.step).toBe('delete');
  });

  test.each([
    [{ template: { error: 'x', exitCode: 1 } }, true],
    [{ template: { error: 'x', exitCode: -1 } }, false],
    [{ fetch: { error: 'x', exitCode: 1 }, template: { error: 'stale', exitCode: 1 } }, false],
    [{ deploy: { error: 'x', exitCode: 1 } }, false],
  ])('%j is terminal: %s', (status, terminal) => {
    expect(state(['ReconcileFailed'], { status }).failure?.terminal).toBe(terminal);
  });

  test.each(['target', 'installed', 'attempt-started-at'])('an unreadable %s is an error, not absent', (name) => {
    expect(() => state([], { annotations: { [`telltale.dev/${name}`]: '{}' } })).toThrow(`telltale.dev/${name}`);
  });
});

const transient = { text: 'busy', terminal: false };
const terminal = { text: 'broken', terminal: true };
const late = { name: 'progress', at: 0, expired: true, timeout: { duration: 90_000, source: '' } };
const PAST = 'exceeded the progress deadline of 1m30s at 1970-01-01T00:00:00Z';
const line = ({ status, reason, message = '' }: any) => `${status} ${reason} ${message}`.trim();

test.each([
  [{}, 'True Installing installing b', 'True Upgrading upgrading to b'],
  [
    { failure: transient },
    'True RetryingInstallation retrying installation of b due to error: busy',
    'True RetryingUpgrade retrying upgrade of b due to error: busy',
  ],
  [
    { failure: terminal, deadline: late },
    'False InstallFailed failed installation of b: broken',
    'False UpgradeFailed failed upgrade to b: broken',
  ],
  [
    { failure: transient, deadline: late },
    `False ProgressDeadlineExceeded installation of b ${PAST}: busy`,
    `False ProgressDeadlineExceeded upgrade to b ${PAST}: busy`,
  ],
  [
    { obstacle: transient, failure: terminal, deadline: late },
    'True RetryingInstallation retrying installation of b due to error: busy',
    'True RetryingUpgrade retrying upgrade of b due to error: busy',
  ],
  [{ pause: 'the App is canceled', obstacle: terminal }, 'False Paused the App is canceled', undefined],
  [{ isAttemptOpen: false, failure: terminal }, 'True RetryingSync retrying sync of b due to error: broken', undefined],
  [{ isAttemptOpen: false }, 'False NothingToDo', undefined],
])('Progressing for %j', (facts, first, later) => {
  const lines = [false, true].map((isInstalled) =>
    line(progressOfMove({ bundle: 'b', isInstalled, isAttemptOpen: true, ...facts })),
  );
  expect(lines).toEqual([first, later ?? first]);
});

test.each([
  [{}, 'True Uninstalling uninstalling b'],
  [{ isInstalled: false }, 'True Uninstalling uninstalling failed installation of b'],
  [{ trouble: transient }, 'True RetryingUninstall retrying uninstall of b due to error: busy'],
  [{ trouble: transient, deadline: late }, `False ProgressDeadlineExceeded uninstall of b ${PAST}: busy`],
  [
    { trouble: terminal, deadline: late },
    'False UninstallFailed failed uninstall of b: broken; set spec.noopDelete on the App to abandon its resources',
  ],
])('Progressing while deleting, for %j', (facts, expected) => {
  expect(line(progressOfRemoval({ bundle: 'b', isInstalled: true, ...facts }))).toBe(expected);
});
