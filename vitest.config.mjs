import { availableParallelism } from 'node:os';
import { configDefaults, defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

// Tests run on the sources, so that they need no build.
const conditions = ['telltale-source', 'node'];

/** What `npm test` has in common with the slower suites. */
export const base = defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  // The global set-up runs in an environment of its own.
  environments: { __vitest__: { resolve: { conditions } } },
  oxc: { decorator: { legacy: true } },
  test: {
    globalSetup: ['tools/test/global-setup.ts'],
    // Each worker may run an API server, which wants a core of its own while it starts, and then mostly waits.
    maxWorkers: Math.max(2, Math.min(6, Math.floor(availableParallelism() / 2))),
    // No test may find the user's own cluster, in a file or around a pod.
    env: { KUBECONFIG: '/nonexistent/kubeconfig', KUBERNETES_SERVICE_HOST: '', KUBERNETES_SERVICE_PORT: '' },
    testTimeout: 60_000,
    hookTimeout: 180_000,
  },
});

/** These call `vi.mock`, so each needs a process of its own. The other files share theirs, and load the sources once. */
const MOCKING = [
  'apps/telltale/test/demo/command.test.ts',
  'apps/telltale/test/engine-tuning.test.ts',
  'packages/testing/test/control-plane/start-up.test.ts',
];

/** One of these that started late would run on alone. Without earlier times, vitest goes by a file's size. */
const LONG = /\/(least-privilege|kit|deployment\/webhooks|all-providers|connection|publishing|dev|check)\.test\.ts$/;

class LongFirst extends BaseSequencer {
  /** @override @param {import('vitest/node').TestSpecification[]} files */
  async sort(files) {
    // A worker ends when the next file is isolated, so those come before any that could be kept.
    /** @type {(file: import('vitest/node').TestSpecification) => number} */
    const rank = (file) => (file.project.config.isolate ? 0 : LONG.test(file.moduleId) ? 1 : 2);
    return (await super.sort(files)).sort((one, other) => rank(one) - rank(other));
  }
}

const { globalSetup, ...common } = base.test;

/** @type {(test: import('vitest/node').ProjectConfig) => import('vitest/config').UserWorkspaceConfig} */
const project = (test) => ({
  ...base,
  test: {
    ...common,
    // Most files wait on timers for longer than they compute.
    maxWorkers: Math.min(6, 2 * availableParallelism()),
    env: {
      ...common.env,
      // The workers keep every core busy, so the servers gain nothing from more threads. They trade memory for CPU.
      GOMAXPROCS: '1',
      GOGC: '300',
      // Node would parse these at each start of the binary, and no test leaves this machine.
      NODE_EXTRA_CA_CERTS: '',
    },
    ...test,
  },
});

export default defineConfig({
  ...base,
  test: {
    globalSetup,
    sequence: { sequencer: LongFirst },
    projects: [
      project({ name: 'isolated', include: MOCKING }),
      project({
        name: 'shared',
        include: ['{packages,apps,examples}/*/test/**/*.test.ts', 'tools/test/**/*.test.ts'],
        exclude: [...configDefaults.exclude, ...MOCKING],
        isolate: false,
      }),
    ],
  },
});
