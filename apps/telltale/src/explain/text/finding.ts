// One object, for someone woken at night: the cause first, then how it hangs together, then what happens next.
import { formatDuration, keyOf, type Action, type Deadline, type Health } from '@telltale/core';
import type { Cause, Drift } from '@telltale/core/host';
import { printable, type Look } from '../../styled-text.js';
import type { Finding } from '../report.js';
import type { Warning } from '../warnings.js';
import { clockTime, section, shortened, span, wrap, type Page } from './layout.js';
import { Tree, stateOf } from './tree.js';

export const HEALTH: Readonly<Record<Health, { mark: string; look: Look; word: string }>> = {
  Failed: { mark: '✗', look: 'red', word: 'failed' },
  InProgress: { mark: '!', look: 'yellow', word: 'in progress' },
  Terminating: { mark: '!', look: 'yellow', word: 'terminating' },
  Unknown: { mark: '?', look: 'yellow', word: 'unknown' },
  Current: { mark: '✓', look: 'green', word: 'healthy' },
};
const MOST_LISTED = 6;

export class FindingText {
  private readonly messages: string[] = [];

  constructor(
    private readonly finding: Finding,
    private readonly page: Page,
    private readonly now: number,
  ) {}

  lines(): string[] {
    const { finding, page, now } = this;
    const { causes, warnings, deadlines, drift, unchecked } = finding;
    const cause = section(page, 'Cause', [...listed(causes, this.cause), ...this.withoutCause()]);
    const tree = new Tree(finding, page, now, this.said).draw();
    const outlook = [
      ...section(page, 'Warnings', warnings.flatMap(this.warning)),
      ...section(page, 'Deadlines', listed(deadlines, this.deadline)),
      ...section(page, 'Next', this.next()),
      ...section(page, 'Drift', listed(drift, this.difference)),
      ...section(
        page,
        'Unchecked',
        unchecked.length > 0 ? [printable(unchecked.map(({ what }) => what).join(', '))] : [],
      ),
    ];
    return [...this.headline(), ...cause, '', ...tree, '', ...outlook];
  }

  private headline(): string[] {
    const { object, resource, health } = this.finding;
    const { style, width } = this.page;
    const { mark, look, word } = HEALTH[health];
    const state = health === 'Unknown' ? undefined : stateOf(resource, object);
    const title = style('bold', printable(`${object.kind} ${keyOf(object.metadata)}`));
    const verdict = style(look, state && state.toLowerCase() !== word ? `${state} (${word})` : word);
    return wrap(`${style(look, mark)} `, '  ', `${title}: ${verdict}`, width);
  }

  /** Whether a message has been printed for this object. It is about to be, if not. */
  private readonly said = (message: string): boolean => {
    const isKnown = this.messages.some((known) => known.includes(message));
    if (!isKnown) this.messages.push(message);
    return isKnown;
  };

  private readonly cause = ({ kind, name, reason, message }: Cause): string[] => {
    const text = shortened(this.finding.mask(message));
    this.said(text);
    const title = this.page.style('red', printable(reason)) + this.on(kind, name);
    return text ? [title, text] : [title];
  };

  private withoutCause(): string[] {
    const { health, causes, lacking, object } = this.finding;
    if (health === 'Unknown' && lacking.length > 0) {
      return [
        `Cannot tell without seeing ${lacking.map((kind) => `its ${kind}`).join(' and ')}. Below is the status as it was stored.`,
      ];
    }
    if (causes.length > 0 || health === 'Current') return [];
    const { finalizers = [] } = object.metadata;
    if (health !== 'Terminating' || finalizers.length === 0) return ['None is recorded.'];
    return [printable(`It goes once these finalizers have: ${finalizers.join(', ')}`)];
  }

  private readonly warning = ({ kind, name, reason, message, count, at }: Warning): string[] => {
    const { style } = this.page;
    const when = at <= this.now ? `${span(this.now - at)} ago` : clockTime(at, this.now);
    const title = `${printable(reason)}${this.on(kind, name)}${style('dim', `, ${count > 1 ? `${count} times, last ` : ''}${when}`)}`;
    const text = shortened(this.finding.mask(message));
    return text && !this.said(text) ? [title, `  ${text}`] : [title];
  };

  private readonly deadline = ({ name, at, expired, subject, timeout }: Deadline): string[] => {
    const { style } = this.page;
    const left = expired
      ? style('red', `passed ${span(this.now - at)} ago`)
      : style('yellow', `${span(at - this.now)} left`);
    const length = timeout
      ? `${formatDuration(timeout.duration)}${subject ? ` for ${subject}` : ''}, set by ${timeout.source}`
      : `stored in the ${this.finding.object.kind}`;
    return [`${printable(name)}: ${left} (${clockTime(at, this.now)})`, `  ${style('dim', printable(length))}`];
  };

  private next(): string[] {
    const { actions, forecast, lacking, health, isPartial } = this.finding;
    const { style } = this.page;
    const step = ({ verb, kind, name }: Action): string[] => [
      `  ${style('cyan', printable(`${verb} ${kind} ${name}`))}`,
    ];
    const lines = actions.length > 0 ? ['Now, Telltale would', ...listed(actions, step)] : [];
    if (forecast && (forecast.actions.length > 0 || forecast.changes.length > 0)) {
      const reports = forecast.changes.map((change) => `  ${style('cyan', printable(`report ${change}`))}`);
      lines.push(
        `In ${span(forecast.at - this.now)}, if nothing changes, Telltale would`,
        ...(forecast.actions.length > 0 ? listed(forecast.actions, step) : reports),
      );
    }
    if (lines.length > 0) return lines;
    if (lacking.length > 0 || isPartial) return ['That depends on what is unchecked.'];
    return [health === 'Current' ? 'Nothing.' : 'Nothing, until the cause is mended or passes.'];
  }

  private readonly difference = ({ path, stored, computed }: Drift): string[] => {
    const show = (value: unknown): string =>
      value === null
        ? 'absent'
        : shortened(this.finding.mask(typeof value === 'string' ? value : JSON.stringify(value)));
    return [`${printable(path)} is ${show(stored)}, and should be ${show(computed)}`];
  };

  private on(kind: string, name: string): string {
    const { object } = this.finding;
    return kind === object.kind && name === object.metadata.name ? '' : printable(` on ${kind} ${name}`);
  }
}

function listed<T>(items: readonly T[], describe: (item: T) => string[]): string[] {
  const more = items.length > MOST_LISTED ? [`and ${items.length - MOST_LISTED} more, which -o json lists`] : [];
  return [...items.slice(0, MOST_LISTED).flatMap(describe), ...more];
}
