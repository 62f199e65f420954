import { findLosses, listComparisons } from '../briefing/losses.js';
import type { Judgement } from '../briefing/losses-wording.js';
import { readOverviews } from '../briefing/overview.js';
import { displayable } from '../core/frame.js';
import type { StateRecord } from '../core/records.js';
import { labelOf } from '../core/state.js';
import { iso } from '../core/time.js';
import { resolveHome } from '../hosts/host.js';
import { HOSTS, requireHost } from '../hosts/index.js';
import type { Break } from '../merge/breaks.js';
import { statesOf, type NumberedState } from '../store/history.js';
import { positionIn } from '../store/positions.js';
import { recordById } from '../store/records.js';
import type { Store } from '../store/store.js';
import { clonesOf, threadsIn, type Thread } from '../store/threads.js';
import { countUnembedded } from '../store/vectors.js';
import type { Context } from './context.js';
import { embedInBackground, modelStatus } from './embed.js';
import { discoverAll, sync } from './import/sync.js';
import { callerThread, handleOf, requireThread, threadInfos } from './naming.js';
import { selectorFor } from './resolve.js';
import { stagedFiles } from './staged.js';
import type { BreakInfo, Status, StatusOptions } from './types.js';

export interface ThreadBreak extends Break {
  repairedBy: Thread | undefined;
}

export async function status(context: Context, options: StatusOptions): Promise<Status> {
  // Loaded here, since the hook needs this file's breaks and none of that.
  const { describeSetupFaults } = await import('./setup/faults.js');
  sync(context, { all: options.all, threads: [options.thread] });
  embedInBackground(context);
  const { store } = context;
  const threads =
    options.thread === undefined ? threadsToCheck(context, options.all) : [requireThread(store, options.thread)];
  return {
    threads: threadInfos(store, threads).map((info, at) =>
      Object.assign(
        info,
        info.states > 0 ? judgeThread(context, threads[at] as Thread) : { breaks: [], compared: [], uncompared: [] },
      ),
    ),
    work: readOverviews(store, threads.slice(0, 1))[0] ?? null,
    search: { model: modelStatus(context), pending: countUnembedded(store) },
    setup: describeSetupFaults(context),
    ...(threads.length === 0 && { searched: listSearched(context) }),
  };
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

function judgeThread(context: Context, thread: Thread): Judgement {
  const states = ownStates(context.store, thread);
  const comparisons = listComparisons(context.store, thread, states);
  return {
    breaks: breakInfos(context, thread, states),
    compared: comparisons.filter(({ reason }) => !reason).map(({ placed }) => labelOf(placed)),
    uncompared: comparisons.flatMap(({ placed, reason }) => (reason ? { state: labelOf(placed), reason } : [])),
  };
}

function listSearched(context: Context): NonNullable<Status['searched']> {
  const transcripts = discoverAll(context);
  return HOSTS.map((host) => ({
    host: host.name,
    folder: resolveHome(host, context),
    transcripts: transcripts.filter((each) => each.host === host.name).length,
  }));
}

/** An unused clone whose file was deleted repairs nothing. */
function isOnDisk(context: Context, { host, id }: Thread): boolean {
  if (stagedFiles(context, { host, id }).length > 0) return true;
  return discoverAll(context).some((transcript) => transcript.host === host && transcript.id === id);
}

function resumeOf(context: Context, { host, id, cwd }: Thread): string {
  return requireHost(host).clones.resume({ id, cwd: cwd ?? context.cwd }, context.cwd, context.env);
}

function threadsToCheck(context: Context, all: boolean | undefined): Thread[] {
  const caller = callerThread(context);
  const threads = threadsIn(context.store, all ? undefined : context.workspace).filter(
    (each) => each.parent === null && each.key !== caller?.key,
  );
  return [...(caller ? [caller] : []), ...threads.sort((a, b) => a.unused - b.unused)];
}
