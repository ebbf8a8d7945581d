import { refusalReasons } from '../refusal.js';
import type { RemediationPass, RemediationServices } from './declarations.js';
import type { NodeObject } from './node.js';
import { isConfirmed, reportsOf, type Verdict } from './verdict.js';

export function report(pass: RemediationPass, verdict: Verdict, confirmed: boolean = isConfirmed(pass.object)): void {
  const { Processing, FenceAgentActionSucceeded, Succeeded } = reportsOf(verdict, { confirmed });
  pass.conditions.Processing.set(Processing);
  pass.conditions.FenceAgentActionSucceeded.set(FenceAgentActionSucceeded);
  pass.conditions.Succeeded.set(Succeeded);
}

export function reportProgress(pass: RemediationPass, message: string, confirmed?: boolean): void {
  report(pass, { reason: 'RemediationStarted', message }, confirmed);
}

/** Ends any run, stores the verdict, and announces it once it is stored. */
export async function conclude(
  pass: RemediationPass,
  { settings }: RemediationServices,
  verdict: Verdict,
  node: NodeObject | undefined,
): Promise<void> {
  const { reason, message } = verdict;
  const { events } = pass;
  await pass.tasks.fencing.cancel();
  if (reason in refusalReasons) pass.poll(settings.recheckInterval);
  report(pass, verdict);
  await pass.commit();
  switch (reason) {
    case 'RemediationFinishedSuccessfully':
    case 'NodeRecovered':
      events.normal('RemediationFinished', message);
      events.normal('NodeRemediationCompleted', message, { about: node });
      break;
    case 'RemediationInterruptedByNHC':
      events.normal('RemediationStopped', message);
      break;
    case 'RemediationFinishedNodeNotFound':
      events.warning('NodeNotFound', message, { once: true });
      break;
    default:
      events.warning(reason, message, { once: true });
  }
}
