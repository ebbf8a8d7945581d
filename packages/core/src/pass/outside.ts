// `pass.query`, `pass.effect` and `pass.tasks`: all that reaches beyond the cluster passes the gate here.
import type { Action, Outside } from '../contract/ports.js';
import { grantEffect } from '../support/effect-signals.js';
import type { TaskPool } from '../tasks/task-pool.js';
import type { TaskHandle, TaskRequest, TaskState } from '../tasks/task.js';
import type { PassRecord } from './record.js';

type Call<T> = (signal: AbortSignal) => Promise<T>;

function gateOf(outside: Outside, action: Action): () => void {
  return (): void => {
    outside.allowEffect(action);
  };
}

export class PassOutside {
  readonly tasks: Record<string, TaskHandle<unknown>> = {};
  private readonly asked = new Set<TaskPool>();

  constructor(
    private readonly record: PassRecord,
    private readonly pools: ReadonlyMap<string, TaskPool>,
  ) {
    for (const [name, pool] of pools) this.tasks[name] = this.handleOf(pool);
  }

  readonly query = async <T>(what: string, run: Call<T>): Promise<T> => {
    this.record.assertRunning();
    this.record.ports.outside.allowQuery(what);
    return run(this.record.signal);
  };

  readonly effect = async <T>(action: Action, run: Call<T>): Promise<T> => {
    this.record.assertRunning();
    this.record.actions.push(action);
    const gate = gateOf(this.record.ports.outside, action);
    gate();
    // A signal of its own, because queries get the pass's.
    return run(grantEffect(AbortSignal.any([this.record.signal]), gate));
  };

  /** An object keeps its place in line only by asking, or a slot would be held for one that never takes it. */
  leaveOtherLines(): void {
    for (const pool of this.pools.values()) if (!this.asked.has(pool)) pool.leaveLine(this.record.raw.metadata.uid);
  }

  private handleOf(pool: TaskPool): TaskHandle<unknown> {
    const { uid } = this.record.raw.metadata;
    return {
      state: (): TaskState<unknown> => pool.stateOf(uid),
      start: (request: TaskRequest<unknown>): Promise<TaskState<unknown>> => this.start(pool, request),
      acknowledge: (): void => {
        pool.acknowledge(uid);
      },
      cancel: (): Promise<void> => pool.cancel(uid),
    };
  }

  private async start(pool: TaskPool, request: TaskRequest<unknown>): Promise<TaskState<unknown>> {
    const { record } = this;
    const { action } = request;
    const state = pool.stateOf(record.raw.metadata.uid);
    if ('action' in state) return state;
    const isEffect = pool.declaration.access === 'effect';
    const mayAct = (): void => {
      record.assertRunning();
      if (isEffect) record.ports.outside.allowEffect(action);
      else record.ports.outside.allowQuery(`${action.kind} ${action.name}`);
    };
    if (isEffect) record.actions.push(action);
    mayAct();
    this.asked.add(pool);
    return pool.start(record.raw.metadata, request, mayAct, gateOf(record.ports.outside, action));
  }
}
