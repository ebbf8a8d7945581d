// Warning events, which are often the only place where a cause is written down.
import { groupKindOf, groupOf, isBeingDeleted, type RawObject } from '../objects/metadata.js';
import { compareText } from '../support/text.js';
import { HOUR } from '../time/duration.js';
import { parseTimestamp } from '../time/timestamp.js';
import { WAITS_FOR_CLAIM } from './built-in/pod.js';
import { objectsAt, textAt, valueAt } from './fields.js';
import type { Search } from './links/search.js';
import { LINKED } from './relatives.js';
import { NO_STATUS, waiting, type Sign, type Verdict } from './signs.js';

/** Clusters keep events for one to three hours, and a fault that lasts repeats its event. */
const RECENT = 3 * HOUR;
const MOST_EVENTS = 3;
/** They repeat what a container's state says. */
const ECHO = /^(Back-off (restarting|pulling)|Error: (ImagePullBackOff|ErrImagePull)$)/;
const BEFORE_START = /^(FailedMount|FailedAttachVolume|FailedMapVolume|FailedCreatePodSandBox|NetworkNotReady)$/;
/** They follow from another event. */
const VAGUE = /^(Unable to attach or mount volumes|Node is not ready)/;

/** A CronJob that cannot make its Job says nothing of it, and nor does a custom kind without a status. */
export function failsInEventsAlone(object: RawObject, { reason, isGuess }: Verdict): boolean {
  return groupKindOf(object) === 'CronJob.batch' ? reason === 'Scheduled' : reason === NO_STATUS && isGuess;
}

/** The latest recent warning for each reason, the newest first. Without `now`, all that the cluster keeps are recent. */
export async function warningsAbout(search: Search, now: number | undefined): Promise<Sign[]> {
  const { object } = search;
  const fields = { 'involvedObject.kind': object.kind, 'involvedObject.name': object.metadata.name, type: 'Warning' };
  const events = (await search.find(LINKED.Event, { fields, namespace: object.metadata.namespace ?? 'default' })) ?? [];
  const current = events
    .filter((event) => isAbout(event, object) && stillApplies(event, object))
    .filter((event) => now === undefined || now - (timeOfEvent(event) ?? now) <= RECENT)
    .sort(
      (left, right) =>
        (timeOfEvent(right) ?? 0) - (timeOfEvent(left) ?? 0) || compareText(left.metadata.name, right.metadata.name),
    );
  const signs = new Map<string, Sign>();
  for (const event of current) {
    const [reason = 'Warning', message = ''] = [textAt(event, 'reason'), textAt(event, 'message')];
    const sign = waiting(reason, message, VAGUE.test(message) || WAITS_FOR_CLAIM.test(message) ? 'detail' : 'cause');
    if (!signs.has(reason + sign.weight)) signs.set(reason + sign.weight, { ...sign, isEvent: true });
  }
  return [...signs.values()].slice(0, MOST_EVENTS);
}

function timeOfEvent(event: RawObject): number | undefined {
  const times = [
    valueAt(event, 'series', 'lastObservedTime'),
    event.lastTimestamp,
    event.eventTime,
    event.metadata.creationTimestamp,
  ];
  return times.map(parseTimestamp).find((time) => time !== undefined);
}

/** Not about an earlier object of the same name, nor one of another group. */
function isAbout(event: RawObject, object: RawObject): boolean {
  const { metadata } = object;
  const uid = textAt(event, 'involvedObject', 'uid');
  // A kubelet gives its Node's name as the UID.
  if (uid && metadata.uid && groupKindOf(object) !== 'Node') return uid === metadata.uid;
  const apiVersion = textAt(event, 'involvedObject', 'apiVersion');
  if (apiVersion !== undefined && groupOf(apiVersion) !== groupOf(object.apiVersion)) return false;
  return (timeOfEvent(event) ?? Infinity) >= (parseTimestamp(metadata.creationTimestamp) ?? 0);
}

/** An event outlives what it reports: a pod that has a node no longer fails to be scheduled. */
function stillApplies(event: RawObject, object: RawObject): boolean {
  const reason = textAt(event, 'reason') ?? '';
  if (groupKindOf(object) === 'CronJob.batch') {
    const lastRun = parseTimestamp(valueAt(object, 'status', 'lastScheduleTime')) ?? 0;
    return (
      /^(FailedCreate|UnparseableSchedule|InvalidSchedule|UnknownTimeZone)$/.test(reason) &&
      (timeOfEvent(event) ?? 0) > lastRun
    );
  }
  if (groupKindOf(object) !== 'Pod') return true;
  if (isBeingDeleted(object)) return /Kill|PreStop|Unmount|NodeNotReady/.test(reason);
  if (ECHO.test(textAt(event, 'message') ?? '')) return false;
  if (reason === 'FailedScheduling') return textAt(object, 'spec', 'nodeName') === undefined;
  if (!BEFORE_START.test(reason)) return true;
  const containers = ['initContainerStatuses', 'containerStatuses'].flatMap((key) => objectsAt(object, 'status', key));
  return containers.every((status) =>
    /^(ContainerCreating|PodInitializing)$/.test(textAt(status, 'state', 'waiting', 'reason') ?? ''),
  );
}
