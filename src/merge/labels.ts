import { stateRef, threadName } from '../core/ids.js';
import type { StateRecord, Timeline } from '../core/records.js';
import { formatStateLabel } from '../core/state.js';

export interface Source {
  state: StateRecord;
  /** `n104`, or a ref. */
  label: string;
  /** `codex 7f3a91c2`; empty for a state that is in no thread. */
  thread: string;
  /** Its text came from another agent in a bundle. */
  relayed?: boolean;
}

/** Labels the states from the timeline that has most of them, so that labels do not depend on the current thread. */
export function labelStates(states: StateRecord[], timelines: Timeline[]): Source[] {
  const wanted = new Set(states.map((state) => state.id));
  const names = new Map<string, Omit<Source, 'state'>>();
  while (wanted.size) {
    const [best] = timelines
      .map(({ thread, states: all }) => ({ thread, held: all.filter(({ state }) => wanted.has(state.id)) }))
      .sort((a, b) => b.held.length - a.held.length);
    if (!best?.held.length) break;
    for (const placed of best.held) {
      names.set(placed.state.id, { label: formatStateLabel(placed), thread: threadName(best.thread) });
      wanted.delete(placed.state.id);
    }
  }
  return states.map((state) => ({ state, ...(names.get(state.id) ?? { label: stateRef(state.id), thread: '' }) }));
}

/** `n104..n107`, or one label. */
export function labelRange(sources: readonly Source[]): string {
  const labels = sources.flatMap((source) => source.label.split('..'));
  return [...new Set([...labels.slice(0, 1), ...labels.slice(-1)])].join('..');
}
