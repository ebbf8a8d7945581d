// Writes an App's status as kapp-controller would, and deploys nothing.
import type { JsonObject, ObjectRef, StageCluster } from '@telltale/core';

const STEPS = ['fetch', 'template', 'deploy'] as const;
const SEE_DETAILS = 'Error (see .status.usefulErrorMessage for details)';

export class KappStandIn {
  constructor(
    private readonly cluster: Pick<StageCluster, 'get' | 'patchStatus'>,
    private readonly app: ObjectRef,
  ) {}

  succeed(): Promise<void> {
    const passed = Object.fromEntries(STEPS.map((step) => [step, { exitCode: 0, error: null }]));
    return this.report('ReconcileSucceeded', { ...passed, usefulErrorMessage: null });
  }

  fail(step: (typeof STEPS)[number], usefulErrorMessage: string): Promise<void> {
    return this.report('ReconcileFailed', { [step]: { exitCode: 1, error: SEE_DETAILS }, usefulErrorMessage });
  }

  private async report(type: string, status: JsonObject): Promise<void> {
    const observedGeneration = (await this.cluster.get(this.app))?.metadata.generation;
    await this.cluster.patchStatus(this.app, { ...status, observedGeneration, conditions: [{ type, status: 'True' }] });
  }
}
