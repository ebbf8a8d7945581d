import { SECOND, type Controller, type HasConditions, type SyncErrorKind } from '@telltale/core';
import type { ControllerLoop } from '../controller/loop.js';
import { PRIORITIES } from '../controller/work-queue.js';
import { MODES, OBJECTS, PASSES, QUEUE } from './catalogue.js';
import { countConditions } from './condition-counts.js';
import type { Labels, MetricDeclaration, MetricRegistry, Sample } from './registry.js';

export interface Gauged {
  readonly name: string;
  readonly controller: Controller;
  readonly loop: ControllerLoop;
  readonly objects: () => Iterable<HasConditions>;
  readonly isYielding: () => boolean;
}

const ERROR_KINDS: readonly SyncErrorKind[] = ['transient', 'waiting', 'terminal'];

/** One controller's gauges. They are computed at a scrape, so a pass pays nothing for them. */
export function collectGauges(registry: MetricRegistry, { name, controller, loop, objects, isYielding }: Gauged): void {
  const own = { controller: name };
  const queue = { name, controller: name };
  const gauge = (metric: MetricDeclaration, labels: Labels, value: () => number | boolean | undefined): void => {
    registry.collect(metric, () => [[labels, Number(value() ?? 0)]]);
  };

  gauge(PASSES.active, own, () => loop.agesOfPasses().length);
  gauge(PASSES.workers, own, () => controller.workers);
  gauge(QUEUE.unfinished, queue, () => loop.agesOfPasses().reduce((sum, age) => sum + age, 0) / SECOND);
  gauge(QUEUE.longest, queue, () => Math.max(0, ...loop.agesOfPasses()) / SECOND);
  for (const priority of PRIORITIES) gauge(QUEUE.depth, { ...queue, priority }, () => loop.depth(priority));

  for (const mode of ['manage', 'shadow']) gauge(MODES.mode, { ...own, mode }, () => loop.mode === mode);
  gauge(MODES.yielding, own, isYielding);
  gauge(MODES.compared, own, () => loop.findings?.shadow?.compared);
  gauge(MODES.drift, own, () => loop.findings?.shadow?.drifting);
  gauge(MODES.withheld, own, () => loop.findings?.shadow?.withheld);

  gauge(OBJECTS.overdue, own, () => loop.findings?.deadlines.overdue());
  for (const kind of ERROR_KINDS) {
    gauge(OBJECTS.failing, { ...own, kind }, () => loop.findings?.failures.count(kind));
    gauge(OBJECTS.longestFailure, { ...own, kind }, () => (loop.findings?.failures.longest(kind) ?? 0) / SECOND);
  }
  // A standby counts none, so that a sum over all replicas and shards counts each object once.
  registry.collect(OBJECTS.conditions, () =>
    countConditions(controller.resource, loop.mode ? objects() : []).map(({ objects: count, ...labels }): Sample => [
      { ...own, ...labels },
      count,
    ]),
  );
}
