import { compareText } from '@telltale/core';

const MOST_NAMES = 10;

/** A sorted list that stays short however large the pool is. */
export function listOf(names: readonly string[]): string {
  const shown = names.toSorted(compareText).slice(0, MOST_NAMES).join(', ');
  return names.length > MOST_NAMES ? `${shown} and ${names.length - MOST_NAMES} more` : shown;
}

/** Azure's names compare without regard to case. */
export function sameName(left: string | undefined, right: string | undefined): boolean {
  return left?.toLowerCase() === right?.toLowerCase();
}

/** Undefined if it is no JSON, for a schema to refuse. */
export function parseJson(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? '');
  } catch {
    return undefined;
  }
}
