import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { freePort, listenOnLoopback } from '../../src/control-plane/ports.js';
import { ensurePrograms, startControlPlane } from '../../src/index.js';
import { temporaryFolder, writeScripts } from './helpers.js';

vi.mock('../../src/control-plane/ports.js', { spy: true });
afterEach(() => vi.unstubAllEnvs());

test(
  "it starts after each server has lost its port, whatever the user's environment says",
  { timeout: 180_000 },
  async () => {
    const rival = createServer((_request, response) => response.end('{"members":[]}'));
    const taken = await listenOnLoopback(rival);
    onTestFinished(() => void rival.close());
    // etcd's two ports, twice, and then the API server's.
    for (const port of [taken, await freePort(), await freePort(), await freePort(), taken]) {
      vi.mocked(freePort).mockResolvedValueOnce(port);
    }
    vi.mocked(freePort).mock.calls.length = 0;
    const home = temporaryFolder();
    await ensurePrograms().then(({ etcd, apiServer, kubectl }) => {
      const links = { etcd, 'kube-apiserver': apiServer, kubectl };
      const scripts = Object.entries(links).map(([name, path]) => [name, `exec '${path}' "$@"`]);
      vi.stubEnv('KUBEBUILDER_ASSETS', writeScripts(join(home, 'bin'), Object.fromEntries(scripts)));
    });
    writeScripts(join(home, '.kube'), { config: '{ unreadable', kuberc: '{ unreadable' });
    vi.stubEnv('HOME', home);
    vi.stubEnv('KUBECONFIG', join(home, '.kube/config'));
    vi.stubEnv('ETCD_NAME', 'clashes-with-the-flag');

    const plane = await startControlPlane();
    onTestFinished(() => plane.stop());
    expect(vi.mocked(freePort).mock.calls.length).toBeGreaterThanOrEqual(6);
    expect(plane.port).not.toBe(taken);
    expect(await plane.kubectl('get', 'namespace', 'default', '-o', 'name')).toBe('namespace/default\n');
    expect(existsSync(join(home, '.kube/cache'))).toBe(false);
  },
);

test('a server that cannot start is quoted, and nothing is left', async () => {
  const folder = temporaryFolder();
  vi.stubEnv('TMPDIR', folder);
  await expect(startControlPlane({ apiServerArgs: ['--no-such-flag'] })).rejects.toThrow(
    /ended while starting[^]*no-such-flag/,
  );
  expect(readdirSync(folder)).toEqual([]);
});
