import { SECOND } from '@telltale/core';
import { PROCESS } from './catalogue.js';
import type { MetricRegistry, Tally } from './registry.js';

const MICROSECONDS = 1e6;

/** prom-client's own set samples the event loop a hundred times a second, which an idle process should not pay for. */
export function collectProcessMetrics(registry: MetricRegistry): void {
  registry.collect(PROCESS.cpu, () => {
    const { user, system } = process.cpuUsage();
    return [[{}, (user + system) / MICROSECONDS]];
  });
  registry.collect(PROCESS.memory, () => [[{}, process.memoryUsage.rss()]]);
  registry.collect(PROCESS.heap, () => [[{}, process.memoryUsage().heapUsed]]);
  registry.collect(PROCESS.started, () => [[{}, Math.round(performance.timeOrigin / SECOND)]]);
}

/** Returns the function that counts a request. One without a code got no answer. */
export function requestCounter(registry: MetricRegistry, host: string): (method: string, code?: number) => void {
  registry.tally(PROCESS.requests, { code: '200', method: 'GET', host });
  const byMethod: Record<string, Record<number, Tally>> = {};
  return (method: string, code = 0): void => {
    const byCode = (byMethod[method] ??= {});
    (byCode[code] ??= registry.tally(PROCESS.requests, { code: String(code || '<error>'), method, host })).count++;
  };
}
