/** In the order in which they are served. */
export const PRIORITIES = ['deadline', 'change', 'background'] as const;
export type Priority = (typeof PRIORITIES)[number];

export interface Work {
  key: string;
  priority: Priority;
  /** What queued it, for the debug log only. */
  trigger: string;
  /** On the monotonic clock. */
  queuedAt: number;
}

/** The lowest class gets at least one slot in this many. */
const FAIR_SHARE = 10;

class Line {
  readonly waiting = new Map<string, Work>();
  // One iterator for good: a new one would step over every entry that was ever taken from the front.
  private readonly cursor = this.waiting.values();

  take(): Work | undefined {
    if (this.waiting.size === 0) return undefined;
    const work = this.cursor.next().value as Work;
    this.waiting.delete(work.key);
    return work;
  }
}

/** The objects that wait for a pass. Each has one place in line at most, and its passes never overlap. */
export class WorkQueue {
  private readonly lines: Readonly<Record<Priority, Line>> = {
    deadline: new Line(),
    change: new Line(),
    background: new Line(),
  };
  /** Running keys, with the one more run that each is owed. */
  private readonly running = new Map<string, Work | undefined>();
  private takenSinceBackground = 0;

  get active(): number {
    return this.running.size;
  }

  get isEmpty(): boolean {
    const { deadline, change, background } = this.lines;
    return deadline.waiting.size + change.waiting.size + background.waiting.size === 0;
  }

  depth(priority: Priority): number {
    return this.lines[priority].waiting.size;
  }

  /** Says whether the key was new to the queue. */
  add(work: Work): boolean {
    const { key } = work;
    const { deadline, change, background } = this.lines;
    const queued =
      this.running.get(key) ?? deadline.waiting.get(key) ?? change.waiting.get(key) ?? background.waiting.get(key);
    if (queued && PRIORITIES.indexOf(queued.priority) <= PRIORITIES.indexOf(work.priority)) return false;
    const raised = queued ? { ...work, queuedAt: queued.queuedAt } : work;
    if (queued) this.lines[queued.priority].waiting.delete(key);
    if (this.running.has(key)) this.running.set(key, raised);
    else this.lines[work.priority].waiting.set(key, raised);
    return !queued;
  }

  take(): Work | undefined {
    const { deadline, change, background } = this.lines;
    const overdue = this.takenSinceBackground >= FAIR_SHARE - 1 ? background.take() : undefined;
    const work = overdue ?? deadline.take() ?? change.take() ?? background.take();
    if (!work) return undefined;
    const starving = work.priority !== 'background' && background.waiting.size > 0;
    this.takenSinceBackground = starving ? this.takenSinceBackground + 1 : 0;
    this.running.set(work.key, undefined);
    return work;
  }

  done(key: string): void {
    const owed = this.running.get(key);
    this.running.delete(key);
    if (owed) this.add(owed);
  }

  /** Drops all that is queued. Running keys stay running. */
  clear(): void {
    for (const line of Object.values(this.lines)) line.waiting.clear();
    for (const key of this.running.keys()) this.running.set(key, undefined);
  }
}
