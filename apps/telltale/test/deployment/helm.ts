import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { it } from 'vitest';
import { scratch } from './installation.js';

export const CHART = join(import.meta.dirname, '../../chart');

/** Keeps the user's repositories, plug-ins and cluster out. */
export function helm(
  args: string[],
  kubeconfig = '/nonexistent/kubeconfig',
): Promise<{ code: unknown; stdout: string; stderr: string }> {
  const settings = Object.keys(process.env).filter((name) => name.startsWith('HELM_'));
  const env = {
    ...process.env,
    ...Object.fromEntries(settings.map((name) => [name, undefined])),
    ...Object.fromEntries(
      ['CACHE', 'CONFIG', 'DATA'].map((home) => [`HELM_${home}_HOME`, join(scratch.folder, 'helm')]),
    ),
    KUBECACHEDIR: join(scratch.folder, 'kube'),
    KUBECONFIG: kubeconfig,
  };
  return new Promise((resolve) => {
    execFile('helm', args, { env }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });
}

/** Whether the tests of `what` have to be left out. If so it says that, and in CI it fails. */
export function lacksHelm(what: string): boolean {
  if (!spawnSync('helm', ['version', '--short']).error) return false;
  const message = `helm is not on PATH, so ${what} was not tested. It is conda-forge's kubernetes-helm.`;
  if (process.env.CI) it('needs helm', () => Promise.reject(new Error(message)));
  else process.stderr.write(`${message}\n`);
  return true;
}
