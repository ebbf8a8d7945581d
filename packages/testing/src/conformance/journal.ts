import { EventEmitter, once } from 'node:events';
import { SECOND } from '@telltale/core';

/** Something that happened in a run, under a name that another run of the story gives it too. */
export interface Step {
  /** `write` and `effect` are the provider's, `change` is the story's. */
  readonly type: 'write' | 'effect' | 'change';
  /** What was done and for which time, as in `patch.pods.2`. Names of objects may differ between runs. */
  readonly point: string;
  readonly description: string;
}

/** What happened in one run, in order. */
export class Journal {
  readonly steps: Step[] = [];
  readonly history: string[] = [];
  private readonly began = performance.now();
  private readonly counts = new Map<string, number>();
  private readonly news = new EventEmitter().setMaxListeners(0);

  get writes(): Step[] {
    return this.steps.filter(({ type }) => type === 'write');
  }

  /** The point that the next such step will be. */
  nextPoint(what: string): string {
    return `${what.replace(/[^\w-]+/g, '.')}.${(this.counts.get(what) ?? 0) + 1}`;
  }

  record(type: Step['type'], what: string, description: string): Step {
    const step = { type, point: this.nextPoint(what), description };
    this.counts.set(what, (this.counts.get(what) ?? 0) + 1);
    this.steps.push(step);
    this.note(`${type === 'change' ? 'story' : 'provider'}: ${description}`);
    this.news.emit('step');
    return step;
  }

  note(line: string): void {
    this.history.push(`${((performance.now() - this.began) / SECOND).toFixed(2)}s ${line}`);
  }

  /** Resolves at the next step, or after `limit` milliseconds. */
  async nextStep(limit: number): Promise<void> {
    await once(this.news, 'step', { signal: AbortSignal.timeout(limit) }).catch(() => undefined);
  }
}
