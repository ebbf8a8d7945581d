import { Redactor, SECOND, type ProcessEnding, type ProcessResult, type Processes } from '@telltale/core';
import { stdinOf, type AgentInput } from './parameters.js';

/** An agent and its checked input, for one node. */
export interface Plan extends AgentInput {
  readonly agent: string;
  readonly program: string;
}

export interface Outcome {
  readonly ending: ProcessEnding;
  /** How it ended and the last of its output, safe to show. */
  readonly summary: string;
}

/** Added to a task's timeout, so that the process's own comes first and its output is not lost. */
export const TIME_TO_DIE = 5 * SECOND;
const SHOWN_BYTES = 512;

export async function runAgent(
  processes: Processes,
  plan: Plan,
  { action, timeout }: { action: string; timeout: number },
  effect: AbortSignal,
): Promise<Outcome> {
  const secrets = new Redactor();
  secrets.add(...plan.secrets);
  const result = await processes.run({ program: plan.program, stdin: stdinOf(plan, action), timeout, secrets }, effect);
  const ended = `${plan.agent} ${describeEnding(result.ending)}`;
  const output = plan.verbose ? '(the output of a verbose agent is not shown)' : lastOutput(result);
  return { ending: result.ending, summary: output ? `${ended}: ${output}` : ended };
}

export function exitCodeOf(ending: ProcessEnding): number | undefined {
  return ending.kind === 'exited' ? ending.code : undefined;
}

export function describeEnding(ending: ProcessEnding): string {
  switch (ending.kind) {
    case 'exited':
      return `exited with code ${ending.code}`;
    case 'signalled':
      return `was ended by ${ending.signal}`;
    case 'timedOut':
      return 'timed out and was killed';
    case 'notStarted':
      return `could not be started (${ending.code})`;
  }
}

/** Both streams are masked already, so this cut cannot expose part of a secret. Errors come last, to survive it. */
function lastOutput({ stdout, stderr }: ProcessResult): string {
  const bytes = Buffer.from(`${stdout.trim()}\n${stderr.trim()}`.trim());
  // A cut inside a character leaves replacement characters at the start.
  return bytes
    .subarray(-SHOWN_BYTES)
    .toString()
    .replace(/^\uFFFD+/, '');
}
