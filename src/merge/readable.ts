import type { PlacedState } from '../core/records.js';
import { parseSummary, type Item } from '../states/summary.js';
import { statementsOf, type Statements } from './claims.js';
import { summaryOf } from './wording.js';

/** A text or merged state, parsed. */
export interface Readable {
  placed: PlacedState;
  items: Item[];
  statements: Statements;
}

export function readablesOf(states: PlacedState[]): Readable[] {
  return states
    .filter(({ state }) => state.kind === 'text' || state.kind === 'merged')
    .map((placed) => {
      const items = parseSummary(summaryOf(placed.state));
      return { placed, items, statements: statementsOf(items) };
    });
}

/**
 * Where the memory that ends before `end` starts: at the last full summary, since a partial one only adds to it.
 * An opaque state after it was made from it, so it knows no more of the past than that summary did.
 */
export function memoryStart(readables: Readable[], end = readables.length): number {
  let start = end - 1;
  while (start > 0 && readables[start]?.placed.state.covers !== 'all') start--;
  return Math.max(0, start);
}
