import type { PlacedState } from '../core/records.js';
import { containsOpaque } from './lineage.js';

/** A place where a thread lost memory. */
export interface Break {
  kind: 'opaque-dropped' | 'emptied' | 'drift';
  /** The last usable state before it. The first compaction has none. */
  lastGood: PlacedState | undefined;
  firstBad: PlacedState;
  /** Where a merge up to the newest state must start to bring the loss back, if any state can. */
  from: PlacedState | undefined;
  /** Empty when what was lost cannot be listed. */
  dropped: string[];
}

/** Finds the breaks that follow from the kinds of the states alone. Drift needs the transcript: see `findLosses`. */
export function findBreaks(states: PlacedState[]): Break[] {
  const breaks: Break[] = [];
  let lastGood: PlacedState | undefined;
  let isEmptied = false;
  for (const placed of states) {
    const { kind, covers, emptied } = placed.state;
    const found = { lastGood, firstBad: placed, from: lastGood, dropped: [] };
    if (emptied) {
      breaks.push({ kind: 'emptied', ...found });
      isEmptied = true;
    }
    if (kind === 'unreadable') continue;
    const followsOpaque = lastGood && !isEmptied && containsOpaque(lastGood.state);
    if (followsOpaque && kind === 'text' && covers !== 'tail') breaks.push({ kind: 'opaque-dropped', ...found });
    lastGood = placed;
    isEmptied = false;
  }
  return breaks;
}
