import { findLosses } from '../briefing/losses.js';
import type { BreakInfo } from '../briefing/losses-wording.js';
import type { Context } from '../context/context.js';
import { displayable } from '../core/frame.js';
import type { StateRecord } from '../core/records.js';
import { labelOf } from '../core/state.js';
import { iso } from '../core/time.js';
import { requireHost } from '../hosts/index.js';
import type { Break } from '../merge/breaks.js';
import { statesOf, type NumberedState } from '../store/history.js';
import { positionIn } from '../store/positions.js';
import { recordById } from '../store/records.js';
import type { Store } from '../store/store.js';
import { clonesOf, type Thread } from '../store/threads.js';
import { discoverAll } from './discover.js';
import { handleOf } from './names.js';
import { selectorFor } from './selectors.js';
import { stagedFiles } from './staged-files.js';

export interface ThreadBreak extends Break {
  repairedBy: Thread | undefined;
}

/** The states that make up a thread's memory. A clone's starts over at the merge that it was given. */
export function ownStates(store: Store, thread: Thread): NumberedState[] {
  const states = statesOf(store, thread.key);
  return states.slice(
    Math.max(
      0,
      states.findLastIndex(({ state }) => state.kind === 'merged'),
    ),
  );
}

export function breaksOf(context: Context, thread: Thread, states = ownStates(context.store, thread)): ThreadBreak[] {
  const { store } = context;
  const breaks = findLosses(store, thread, states);
  const clones =
    breaks.length > 0 ? clonesOf(store, thread).filter((clone) => !clone.unused || isOnDisk(context, clone)) : [];
  const stateOf = (id: string): StateRecord | undefined => recordById(store, id)?.record as StateRecord | undefined;
  const given = clones.map((clone) =>
    (stateOf(clone.cloneOf ?? '')?.merge?.sources ?? []).flatMap((id) => [id, ...(stateOf(id)?.made?.sources ?? [])]),
  );
  return breaks.map((each) => {
    const needed = each.from && (each.from.state.merge?.sources.at(-1) ?? each.from.state.id);
    const mends = (clone: Thread, index: number): boolean =>
      (needed === undefined || given[index]?.includes(needed) === true) &&
      (each.kind !== 'emptied' || positionIn(store, clone, each.firstBad.state.id) >= 0);
    return { ...each, repairedBy: clones.find(mends) };
  });
}

export function breakInfos(context: Context, thread: Thread, states = ownStates(context.store, thread)): BreakInfo[] {
  const breaks = breaksOf(context, thread, states);
  if (breaks.length === 0) return [];
  const handle = handleOf(context.store, thread);
  const selectors = selectRepair(states, breaks).map((placed) => selectorFor(handle, placed));
  return breaks.map(({ kind, lastGood, firstBad, dropped, repairedBy }) => ({
    kind,
    lastGood: lastGood ? labelOf(lastGood) : null,
    firstBad: labelOf(firstBad),
    at: iso(firstBad.state.at),
    dropped: dropped.map((text) => displayable(text)),
    thread: handle,
    repair: selectors.length > 0 ? `memoryctl merge ${selectors.join(' ')}` : `memoryctl repair --thread ${handle}`,
    repairedBy: repairedBy?.id ?? null,
    resume: repairedBy ? resumeOf(context, repairedBy) : null,
  }));
}

/**
 * The ends of the merge that mends all of a thread's breaks at once, since a clone replaces the whole thread. None if
 * no state is usable: the clone then has the user's messages and the work alone.
 */
export function selectRepair(states: NumberedState[], breaks: Break[]): NumberedState[] {
  const usable = states.filter(({ state }) => state.kind !== 'unreadable');
  const start = usable.find((placed) => breaks.some(({ from }) => !from || from.state.id === placed.state.id));
  return [...new Set([start ?? [], usable.slice(-1)].flat())];
}

/** An unused clone whose file was deleted repairs nothing. */
function isOnDisk(context: Context, { host, id }: Thread): boolean {
  if (stagedFiles(context, { host, id }).length > 0) return true;
  return discoverAll(context).some((transcript) => transcript.host === host && transcript.id === id);
}

function resumeOf(context: Context, { host, id, cwd }: Thread): string {
  return requireHost(host).clones.resume({ id, cwd: cwd ?? context.cwd }, context.cwd, context.env);
}
