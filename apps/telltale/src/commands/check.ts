import type { Finding } from '@telltale/core';
import { loadClusterAccess, preflight } from '@telltale/runtime';
import { compose } from '../composition-root.js';
import { DEFAULT_NAMESPACE } from '../deployment/identity.js';
import type { RunOptions } from '../options.js';
import { pickProviders } from '../pick-providers.js';
import { printable, styleFor, type Look } from '../styled-text.js';

const LOOKS: Readonly<Record<Finding['level'], Look>> = { ok: 'green', warning: 'yellow', problem: 'red' };

export async function check(options: RunOptions): Promise<number> {
  const configurations = await pickProviders(options);
  const access = loadClusterAccess(options);
  const ownNamespace = options.leaderElectionNamespace ?? access.namespace;
  const { user, findings } = await preflight({
    access,
    providers: compose(configurations),
    namespaces: options.namespace ?? [],
    selector: options.watchLabelSelector,
    installNamespace: ownNamespace ?? DEFAULT_NAMESPACE,
    electionNamespace: options.leaderElect ? (ownNamespace ?? 'default') : undefined,
  });

  const style = styleFor(process.stdout);
  const sections = configurations.flatMap(({ provider, mode }, index) => [
    '',
    `${style('bold', provider.name)} (${mode})`,
    ...(findings[index] ?? []).map(
      ({ level, message }) => `  ${style(LOOKS[level], level.padEnd(7))}  ${printable(message)}`,
    ),
  ]);
  const problems = findings.flat().filter(({ level }) => level === 'problem').length;
  const lines = [
    printable(`Checked ${new URL(access.cluster.server).origin}${user === undefined ? '' : ` as ${user}`}`),
    ...sections,
    '',
    problems === 0
      ? 'telltale run would work here.'
      : `telltale run would not work here: ${problems} ${problems === 1 ? 'problem' : 'problems'}.`,
  ];
  process.stdout.write(`${lines.join('\n')}\n`);
  return problems === 0 ? 0 : 1;
}
