import type { PlacedState } from '../core/records.js';
import type { DiffItem } from './diff.js';
import { findDrift } from './drift.js';
import { holdsOpaque } from './lineage.js';

/** A place where a thread lost memory. */
export interface Break {
  kind: 'opaque-dropped' | 'drift';
  lastGood: PlacedState;
  firstBad: PlacedState;
  /** Where a merge up to the newest state must start to bring the loss back. */
  from: PlacedState;
  /** Empty when what was lost cannot be read. */
  dropped: DiffItem[];
}

/** The breaks among the states of one thread, in order. */
export function findBreaks(states: PlacedState[]): Break[] {
  const usable = states.filter(({ state }) => state.kind !== 'unreadable');
  const drift = findDrift(usable);
  return usable.flatMap((firstBad, at): Break[] => {
    const lastGood = usable[at - 1];
    if (!lastGood || firstBad.state.kind !== 'text' || firstBad.state.covers === 'tail') return [];
    if (holdsOpaque(lastGood.state))
      return [{ kind: 'opaque-dropped', lastGood, firstBad, from: lastGood, dropped: [] }];
    const loss = drift.get(firstBad);
    return loss ? [{ kind: 'drift', lastGood, firstBad, ...loss }] : [];
  });
}
