// Carries out the one disturbance of a run.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Journal, Step } from './journal.js';
import type { DisturbanceType } from './report.js';

export interface Disturbance {
  readonly type: DisturbanceType;
  /** A step's point, or for a stale cache the plural of the kind that lags. */
  readonly point?: string;
}

export interface Victim {
  crash(): void;
  wakeAll(): void;
  expireWatches(): void;
}

/** Milliseconds. Each outlasts the first retry of the default back-off. */
const WATCH_LAG = 400;
const OUTAGE = 500;

export class Saboteur {
  /** Where the disturbance struck; undefined while it has not. */
  struckAt: string | undefined;
  private isOver = false;
  private holdsWatchesUntil = 0;
  /** The story's change since which events are being lost. */
  private losesEventsSince: string | undefined;
  /** Resolves when the watches are in order again. */
  private outage: Promise<void> | undefined;

  constructor(
    private readonly disturbance: Disturbance,
    private readonly journal: Journal,
    private readonly victim: Victim,
  ) {}

  /** The watch must not tell what the lost reply would have, or the retry has nothing to get wrong. */
  beforeWrite(point: string): void {
    if (this.is('lost-reply', point)) this.holdsWatchesUntil = performance.now() + OUTAGE;
  }

  /** A write or effect has happened. Returns whether the provider gets to hear so. */
  after({ point, description }: Step): boolean {
    if (!this.is('crash', point) && !this.is('lost-reply', point)) return true;
    this.strike(description);
    if (this.disturbance.type === 'crash') this.victim.crash();
    return false;
  }

  async during<T>({ point, description }: Step, change: () => Promise<T>): Promise<T> {
    if (!this.is('missed-events', point)) return change();
    this.losesEventsSince = `the story's ${description}`;
    try {
      return await change();
    } finally {
      this.outage = sleep(OUTAGE).then(() => {
        this.losesEventsSince = undefined;
        this.victim.expireWatches();
      });
    }
  }

  /** For how many milliseconds a watch event about one of the run's objects is held back, or that it is lost. */
  fateOfEvent(resource: string): number | 'lost' {
    if (this.losesEventsSince !== undefined) {
      this.strike(this.losesEventsSince);
      return 'lost';
    }
    if (!this.is('stale-cache', resource)) return this.holdsWatchesUntil - performance.now();
    this.strike(`the watch of ${resource}`);
    // A stale cache does harm only if a pass looks at it.
    setTimeout(() => {
      if (!this.isOver) this.victim.wakeAll();
    }, WATCH_LAG / 2);
    this.outage = sleep(WATCH_LAG);
    return WATCH_LAG;
  }

  /** Resolves when the disturbance is over, and no other can begin. */
  async end(): Promise<void> {
    this.isOver = true;
    await Promise.all([this.outage, sleep(Math.max(0, this.holdsWatchesUntil - performance.now()))]);
  }

  private is(type: DisturbanceType, point: string): boolean {
    return !this.isOver && this.disturbance.type === type && this.disturbance.point === point;
  }

  private strike(at: string): void {
    if (this.struckAt !== undefined) return;
    this.struckAt = at;
    this.journal.note(`*** ${this.disturbance.type}`);
  }
}
