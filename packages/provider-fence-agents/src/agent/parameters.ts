// From a spec and its Secrets to the lines that an agent reads. Whatever an agent could misread is refused.
import { Refusal } from '../refusal.js';
import type { Parameter } from './metadata.js';
import { entriesOf, invalid, type Entry, type ParameterFacts } from './sources.js';

export type FencingAction = 'reboot' | 'off';

export interface AgentInput {
  readonly action: FencingAction;
  /** `name=value`, for all but the action. */
  readonly lines: readonly string[];
  /** What must be masked in the agent's output. */
  readonly secrets: readonly string[];
  /** Verbose agents print encoded credentials, which no mask would catch. */
  readonly verbose: boolean;
}

const ACTION = /^action$/;
const WITHOUT_ACTING = /^(help|version)$/;
const COMMAND = /^(?!api_path$)(.*_script|.*_path|exec|ssh_options|runonfail|runonwarn)$/;
const SENSITIVE = /pass|secret|token|key|kg|community/i;
const VERBOSE = /^verbose(_level)?$/;

const FLAG_ON = new Set(['', '1', 'yes', 'on', 'true']);
const FLAG_OFF = new Set(['0', 'no', 'off', 'false']);
/** Agents are Python, whose `strip` also takes these for white space. */
const PYTHON_SPACE = new Set(['\x1c', '\x1d', '\x1e', '\x1f', '\x85']);

/** Throws a `Refusal`. */
export function agentInputOf(facts: ParameterFacts, { allowCommands }: { allowCommands: boolean }): AgentInput {
  const entries = entriesOf(facts);
  const merged = merge(entries);
  const action = actionOf(merged.find(({ parameter }) => isNamed(parameter, ACTION)));
  for (const { parameter, title } of merged) {
    if (isNamed(parameter, WITHOUT_ACTING)) throw invalid(`${title} would make the agent succeed without fencing`);
    if (!allowCommands && isNamed(parameter, COMMAND)) {
      throw invalid(`${title} names a program to run, which needs the setting allowCommandParameters`);
    }
  }
  const sent = merged.filter((entry) => !isNamed(entry.parameter, ACTION) && !isFlagOff(entry));
  const lines = sent.map(lineOf);
  if (!merged.some(({ singlesOut }) => singlesOut)) {
    throw invalid(
      'Nothing singles out the node: give it an entry in nodeparameters or a Secret in nodeSecretNames, or use {{.NodeName}}',
    );
  }
  const hidden = entries.filter(({ parameter, fromSecret }) => fromSecret || isNamed(parameter, SENSITIVE));
  return {
    action,
    lines,
    // A program that the agent calls may trim a value before it prints it.
    secrets: hidden.flatMap(({ value }) => [value, value.trim()]),
    verbose: sent.some(({ parameter }) => isNamed(parameter, VERBOSE)),
  };
}

export function stdinOf({ lines }: Pick<AgentInput, 'lines'>, action: string): string {
  return [...lines, `action=${action}`, ''].join('\n');
}

function merge(entries: readonly Entry[]): Entry[] {
  const merged = new Map<Parameter, Entry>();
  for (const entry of entries) {
    const earlier = merged.get(entry.parameter);
    if (earlier && earlier.fromSecret !== entry.fromSecret) {
      throw invalid(`${earlier.title} and ${entry.title} are the same parameter: give it in the spec or in a Secret`);
    }
    merged.set(entry.parameter, entry);
  }
  return [...merged.values()];
}

function actionOf(entry: Entry | undefined): FencingAction {
  if (!entry || entry.value === '' || entry.value === 'reboot') return 'reboot';
  if (entry.value === 'off') return 'off';
  throw new Refusal('UnsupportedAction', `${entry.title} must be reboot or off`);
}

/** Such a flag is left out, since many agents only ask whether it is present. */
function isFlagOff({ parameter, value }: Entry): boolean {
  return parameter.isFlag && FLAG_OFF.has(value);
}

function lineOf({ parameter: { name, isFlag }, value, title }: Entry): string {
  if (isFlag) {
    if (FLAG_ON.has(value)) return `${name}=1`;
    throw invalid(`${title} is a flag: leave it empty, or give 1, yes, on, true, 0, no, off or false`);
  }
  // Of two lines with one name the last wins, so a line break could replace any parameter.
  if (/[\r\n\0]/.test(value)) throw invalid(`${title} holds a line break or NUL, perhaps at its end`);
  // The agent trims the line, then drops one pair of outer quotes.
  const ends = [value.at(0) ?? '', value.at(-1) ?? ''];
  const needsQuotes = ends.some((end) => /\s/.test(end) || PYTHON_SPACE.has(end)) || ends.every((end) => end === '"');
  return needsQuotes ? `${name}="${value}"` : `${name}=${value}`;
}

function isNamed({ names }: Parameter, pattern: RegExp): boolean {
  return names.some((name) => pattern.test(name));
}
