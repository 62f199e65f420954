import { findLosses } from '../briefing/losses.js';
import type { BreakInfo } from '../briefing/losses-wording.js';
import type { Context } from '../context/context.js';
import { sanitize } from '../core/frame.js';
import type { StateRecord } from '../core/records.js';
import { formatStateLabel } from '../core/state.js';
import { iso } from '../core/time.js';
import { requireHost } from '../hosts/index.js';
import type { Break } from '../merge/breaks.js';
import { readNumberedStates, type NumberedState } from '../store/history.js';
import { findPosition } from '../store/positions.js';
import { recordById } from '../store/records.js';
import type { Store } from '../store/store.js';
import { listClones, type Thread } from '../store/threads.js';
import { discoverAll } from './discover.js';
import { findResumeFolder } from './folder.js';
import { formatThreadHandle } from './names.js';
import { formatSelector } from './selectors.js';
import { stagedFiles } from './staged-files.js';

export interface ThreadBreak extends Break {
  repairedBy: Thread | undefined;
}

/** The states that make up a thread's memory. A clone's starts over at the merge that it was given. */
export function listMemoryStates(store: Store, thread: Thread): NumberedState[] {
  const states = readNumberedStates(store, thread.key);
  const start = states.findLastIndex(({ state }) => state.kind === 'merged');
  return states.slice(Math.max(0, start));
}

/** The compactions at which a thread lost memory, each with the clone that repairs it, if there is one. */
export function listBreaks(
  context: Context,
  thread: Thread,
  states = listMemoryStates(context.store, thread),
): ThreadBreak[] {
  const { store } = context;
  const breaks = findLosses(store, thread, states);
  const clones =
    breaks.length > 0 ? listClones(store, thread).filter((clone) => !clone.unused || isOnDisk(context, clone)) : [];
  const readState = (id: string): StateRecord | undefined => recordById(store, id)?.record as StateRecord | undefined;
  const withFoldSources = (id: string): string[] => [id, ...(readState(id)?.made?.sources ?? [])];
  const cloneSources = clones.map(({ cloneOf }) => readState(cloneOf ?? '')?.merge?.sources.flatMap(withFoldSources));
  return breaks.map((each) => {
    const needed = each.from && (each.from.state.merge?.sources.at(-1) ?? each.from.state.id);
    const repairs = (clone: Thread, index: number): boolean =>
      (needed === undefined || cloneSources[index]?.includes(needed) === true) &&
      (each.kind !== 'emptied' || findPosition(store, clone, each.firstBad.state.id) >= 0);
    return { ...each, repairedBy: clones.find(repairs) };
  });
}

export function breakInfos(
  context: Context,
  thread: Thread,
  states = listMemoryStates(context.store, thread),
): BreakInfo[] {
  const breaks = listBreaks(context, thread, states);
  if (breaks.length === 0) return [];
  const handle = formatThreadHandle(context.store, thread);
  const selectors = selectRepair(states, breaks).map((placed) => formatSelector(handle, placed));
  return breaks.map(({ kind, lastGood, firstBad, dropped, repairedBy }) => ({
    kind,
    lastGood: lastGood ? formatStateLabel(lastGood) : null,
    firstBad: formatStateLabel(firstBad),
    at: iso(firstBad.state.at),
    dropped: dropped.map((text) => sanitize(text)),
    thread: handle,
    repair: selectors.length > 0 ? `memoryctl merge ${selectors.join(' ')}` : `memoryctl repair --thread ${handle}`,
    repairedBy: repairedBy?.id ?? null,
    resume: repairedBy ? formatResumeCommand(context, repairedBy) : null,
  }));
}

/** The first and last state of the one merge that repairs all of a thread's breaks. Empty if no state is readable. */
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

function formatResumeCommand(context: Context, clone: Thread): string {
  const cwd = findResumeFolder(context, clone);
  return requireHost(clone.host).clones.resume({ id: clone.id, cwd }, context.cwd, context.env);
}
