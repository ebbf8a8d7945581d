import type { Controller, Log } from '@telltale/core';
import { driftOf, type PassResult } from '@telltale/core/host';

/** Logs what shadow mode finds about each object: once, and again only if it went away in between. */
export class ShadowReport {
  private readonly findings = new Map<string, ReadonlySet<string>>();

  constructor(
    private readonly controller: Controller,
    private readonly log: Log,
  ) {}

  note(key: string, result: PassResult): void {
    const known = this.findings.get(key);
    const found = new Set<string>();
    const report = (message: string, finding: object): void => {
      const identity = JSON.stringify(finding);
      if (!known?.has(identity) && !found.has(identity)) this.log.info(message, { object: key, ...finding });
      found.add(identity);
    };
    for (const drift of driftOf(this.controller, result)) report(`The stored ${drift.path} differs`, { drift });
    for (const action of result.actions) report(`Would ${action.verb} ${action.kind} ${action.name}`, { action });
    if (found.size > 0) this.findings.set(key, found);
    else this.findings.delete(key);
  }

  forget(key: string): void {
    this.findings.delete(key);
  }
}
