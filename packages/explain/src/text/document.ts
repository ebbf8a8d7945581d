import { formatTimestamp } from '@telltale/core';

import { printable } from './style.js';
import { placeOf } from '../dump/read-dump.js';
import type { Explanation } from '../explanation.js';
import type { Holder, Leadership } from '../live/deployment.js';
import { HEALTH_ORDER, isNoteworthy } from '../report.js';

import { FindingText, HEALTH } from './finding.js';
import { gaps } from './gaps.js';
import { groupByCause } from './groups.js';
import { counted, wrap, type Page } from './layout.js';

const TIME_FROM = { flag: ' (--now)', files: ', the newest time in the files', clock: '' };
const MOST_UNREAD = 3;

/** The objects with a problem, worst first, and then what holds for all of them. */
export function* asText(explanation: Explanation, page: Page): Generator<string> {
  const { findings, isNamed, now, cluster } = explanation;
  const unled =
    cluster?.leadership.filter(
      (leadership) =>
        isUnled(leadership) &&
        findings.some((finding) => finding.provider === leadership.provider && isNoteworthy(finding)),
    ) ?? [];
  for (const { provider } of unled) {
    const text = `Nothing leads ${provider}: no Telltale holds its Lease, and no upstream controller is live. Unless one runs without leader election, nothing acts on its objects.`;
    yield `${wrap(`${page.style('red', '✗')} `, '  ', printable(text), page.width).join('\n')}\n\n`;
  }
  const groups = isNamed ? findings.map((lead) => ({ lead, alike: [] })) : groupByCause(findings.filter(isNoteworthy));
  for (const { lead, alike } of groups) yield `${new FindingText(lead, alike, page, now).lines().join('\n')}\n\n`;
  const others = cluster?.leadership.filter((leadership) => !unled.includes(leadership)) ?? [];
  const closing = [...summary(explanation), ...others.map(leadershipText)];
  yield `${[...gaps(explanation, page), ...closing.flatMap((text) => wrap('', '', printable(text), page.width))].join('\n')}\n`;
}

function isUnled({ leaders, upstream, unchecked }: Leadership): boolean {
  return leaders.length === 0 && upstream.length === 0 && !unchecked;
}

function summary({ findings, isNamed, now, timeFrom, namespace, files, cluster, unlisted }: Explanation): string[] {
  const counts = HEALTH_ORDER.flatMap((health) => {
    const count = findings.filter((finding) => finding.health === health).length;
    return count > 0 ? `${count} ${HEALTH[health].word}` : [];
  });
  const where = namespace === undefined ? '' : ` in the namespace ${namespace}`;
  const hint = namespace === undefined || unlisted.length > 0 ? '' : ' Look elsewhere with -n or -A.';
  const pending = findings.filter((finding) => !isNamed && !isNoteworthy(finding) && finding.actions.length > 0).length;
  return [
    findings.length > 0
      ? `${counted(findings.length, 'object')}${where}: ${counts.join(', ')}.`
      : `Nothing to explain was seen${where}.${hint}`,
    pending > 0 && `Telltale would act on ${counted(pending, 'healthy object')}; name one to see how.`,
    `As of ${formatTimestamp(now)}${TIME_FROM[timeFrom]}.`,
    files && files.skipped > 0 && `Skipped ${counted(files.skipped, 'file')} without Kubernetes objects.`,
    files &&
      files.problemCount > 0 &&
      `${counted(files.problemCount, 'part')} of the files could not be read, so this may not be all.`,
    ...(files?.problems.slice(0, MOST_UNREAD).map(({ file, line }) => `Not read: ${placeOf(file, line)}`) ?? []),
    cluster && cluster.leadership.length > 0 && `Settings: ${cluster.settings}.`,
  ].flatMap((text) => text || []);
}

function leadershipText({ provider, leaders, upstream, unchecked }: Leadership): string {
  const lookup = (holders: readonly Holder[]): string =>
    holders.map(({ holder, lease }) => `${holder} (Lease ${lease})`).join(', ');
  const nobody = unchecked
    ? `Who leads ${provider} is unchecked: ${unchecked}.`
    : `Nothing leads ${provider}: no Telltale holds its Lease.`;
  const ours = leaders.length > 0 ? `${provider} is led by ${lookup(leaders)}.` : nobody;
  return upstream.length > 0 ? `${ours} Upstream's controller is live: ${lookup(upstream)}.` : ours;
}
