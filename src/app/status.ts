import { displayable } from '../core/frame.js';
import type { StateRecord } from '../core/records.js';
import { labelOf } from '../core/state.js';
import { iso } from '../core/time.js';
import { requireHost } from '../hosts/index.js';
import { findBreaks, type Break } from '../merge/breaks.js';
import { statesOf, type NumberedState } from '../store/history.js';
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

export function status(context: Context, options: StatusOptions): Status {
  sync(context, { all: options.all, threads: [options.thread] });
  embedInBackground(context);
  const { store } = context;
  const threads =
    options.thread === undefined ? threadsToCheck(context, options.all) : [requireThread(store, options.thread)];
  return {
    threads: threadInfos(store, threads).map((info, at) =>
      Object.assign(info, { breaks: info.states > 0 ? breakInfos(context, threads[at] as Thread) : [] }),
    ),
    search: { model: modelStatus(context), pending: countUnembedded(store) },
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
  const breaks = findBreaks(states);
  const clones =
    breaks.length > 0 ? clonesOf(store, thread).filter((clone) => !clone.unused || isOnDisk(context, clone)) : [];
  const stateOf = (id: string): StateRecord | undefined => recordById(store, id)?.record as StateRecord | undefined;
  const given = clones.map((clone) =>
    (stateOf(clone.cloneOf ?? '')?.merge?.sources ?? []).flatMap((id) => [id, ...(stateOf(id)?.made?.sources ?? [])]),
  );
  return breaks.map((each) => {
    const needed = each.from.state.merge?.sources.at(-1) ?? each.from.state.id;
    return { ...each, repairedBy: clones.find((_, index) => given[index]?.includes(needed)) };
  });
}

export function breakInfos(context: Context, thread: Thread, states = ownStates(context.store, thread)): BreakInfo[] {
  const breaks = breaksOf(context, thread, states);
  const handle = breaks.length > 0 ? handleOf(context.store, thread) : '';
  const newest = states.at(-1) as NumberedState;
  return breaks.map(({ kind, lastGood, firstBad, dropped, repairedBy }) => ({
    kind,
    lastGood: labelOf(lastGood),
    firstBad: labelOf(firstBad),
    at: iso(firstBad.state.at),
    dropped: dropped.map((item) => displayable(item.text)),
    repair: `memoryctl merge ${selectorFor(handle, repairStart(states, breaks))} ${selectorFor(handle, newest)}`,
    repairedBy: repairedBy?.id ?? null,
    resume: repairedBy ? resumeOf(context, repairedBy) : null,
  }));
}

/** A clone replaces the whole thread, so a repair starts early enough to mend all its breaks at once. */
export function repairStart(states: NumberedState[], breaks: Break[]): NumberedState {
  return states.find((placed) => breaks.some(({ from }) => from.state.id === placed.state.id)) as NumberedState;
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
