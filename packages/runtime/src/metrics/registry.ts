// The only module that knows prom-client, whose successor needs a newer Node than we support.
import { Counter, Gauge, Histogram, Registry } from 'prom-client';

export type Labels = Readonly<Record<string, string>>;
export type Sample = readonly [labels: Labels, value: number];

export interface MetricDeclaration {
  readonly name: string;
  readonly help: string;
  readonly labels: readonly string[];
  /** Upper bounds, for a histogram. */
  readonly buckets?: readonly number[];
}

/** One series of a counter. Raising it is an addition and no more: it is read at a scrape. */
export interface Tally {
  count: number;
}

/** A histogram's code is cold each time that a pass reaches it, so observations are handed to it in batches. */
const OBSERVATIONS_IN_A_BATCH = 128;

/** Metrics in Prometheus's text format. A series exists, at zero, from the moment that it is asked for. */
export class MetricRegistry {
  private readonly registry = new Registry();
  private readonly sources = new Map<MetricDeclaration, (() => Iterable<Sample>)[]>();
  private readonly tallies = new Map<string, Tally>();
  private readonly histograms = new Map<MetricDeclaration, Histogram>();
  private readonly flushes: (() => void)[] = [];

  scrape(): Promise<string> {
    for (const flush of this.flushes) flush();
    return this.registry.metrics();
  }

  /** `samples` is called at each scrape. A name that ends in `_total` is a counter, and any other a gauge. */
  collect(metric: MetricDeclaration, samples: () => Iterable<Sample>): void {
    (this.sources.get(metric) ?? this.register(metric)).push(samples);
  }

  /** The same labels, in the same order, give the same tally. */
  tally(metric: MetricDeclaration, labels: Labels): Tally {
    const identity = [metric.name, ...Object.values(labels)].join('\n');
    const known = this.tallies.get(identity);
    if (known) return known;
    const tally = { count: 0 };
    this.tallies.set(identity, tally);
    this.collect(metric, () => [[labels, tally.count]]);
    return tally;
  }

  /** Returns the function that takes an observation. */
  histogram(metric: MetricDeclaration, labels: Labels): (value: number) => void {
    const { name, help, labels: labelNames, buckets = [] } = metric;
    const histogram =
      this.histograms.get(metric) ??
      new Histogram({ name, help, labelNames, buckets: [...buckets], registers: [this.registry] });
    this.histograms.set(metric, histogram);
    histogram.zero(labels);
    const waiting: number[] = [];
    const flush = (): void => {
      for (const value of waiting.splice(0)) histogram.observe(labels, value);
    };
    this.flushes.push(flush);
    return (value: number): void => {
      if (waiting.push(value) === OBSERVATIONS_IN_A_BATCH) flush();
    };
  }

  private register(metric: MetricDeclaration): (() => Iterable<Sample>)[] {
    const { name, help, labels: labelNames } = metric;
    const sources: (() => Iterable<Sample>)[] = [];
    this.sources.set(metric, sources);
    const collect = (): void => {
      family.reset();
      for (const source of sources) for (const [labels, value] of source()) family.inc(labels, value);
    };
    const options = { name, help, labelNames, collect, registers: [this.registry] };
    const family = name.endsWith('_total') ? new Counter(options) : new Gauge(options);
    return sources;
  }
}
