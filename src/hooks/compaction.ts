import { renderBrief } from '../briefing/brief.js';
import { renderEssentials, renderRulesAndNames } from '../briefing/essentials.js';
import { findKnownAfterCompaction } from '../briefing/known.js';
import { describeBreak, repairCommand, type BreakInfo } from '../briefing/losses-wording.js';
import { readWork } from '../briefing/work.js';
import type { Context } from '../context/context.js';
import type { HookCall, Notice } from '../context/hook-call.js';
import {
  claimMarkerFile,
  readMarkerFile,
  markerFilePath,
  removeMarkerFile,
  writeMarkerFile,
} from '../context/marker-files.js';
import { recordId } from '../core/ids.js';
import { int, strings } from '../core/json.js';
import { formatStateLabel } from '../core/state.js';
import { byteLength, count } from '../core/tokens.js';
import { currentTrees } from '../evidence/current-trees.js';
import { isFileError } from '../hosts/host.js';
import { findHost } from '../hosts/index.js';
import { importThread } from '../import/thread.js';
import { embedInBackground } from '../search/embedding/background.js';
import { readHistory, type NumberedState } from '../store/history.js';
import type { Thread } from '../store/threads.js';
import { breakInfos, listMemoryStates } from '../threads/breaks.js';
import { readGitStatus } from '../threads/folder.js';
import { formatThreadHandle } from '../threads/names.js';
import { findOwnCall, type Payload } from './payload.js';
import { markSearched } from './summary-watch.js';

/** How many later hooks look for a summary before giving up. */
const MAX_LOOKS = 8;
const ADVICE =
  'Your context was compacted, and memoryctl kept what came before. Before you ask the user or rerun a slow command, search it: the ctx_search tool, or `memoryctl recall "<question>"`.';

/**
 * Tells the agent what the compaction dropped. If the host has not saved its summary yet, this
 * gives only the essentials, and `afterSummary` gives the rest.
 */
export function afterCompaction(context: Context, payload: Payload, bytes: number): Notice {
  const call = findOwnCall(payload);
  const thread = call && importThread(context, call);
  if (!thread) return {};
  const states = listMemoryStates(context.store, thread);
  const newest = states.at(-1)?.state.id;
  if (!payload.hooks.savesSummaryLate) {
    const wasTold = newest && readMarkerFile(markerFilePath(context.home, 'told', thread)).resumedAt === newest;
    return wasTold ? {} : giveBrief(context, thread, states, bytes);
  }
  const work = context.store.read(() => readWork(context.store, thread, { treeFor: currentTrees(context) }));
  const agent = [renderEssentials(work, readGitStatus(context, thread), Date.now()), ADVICE].filter(Boolean).join('\n');
  updateMarker(context, 'awaited', thread, { after: newest ?? null, looks: 0, given: byteLength(agent) });
  embedInBackground(context);
  return { agent };
}

/** Gives the brief on a resume: Codex skips the hook after a compaction if it quits before the next turn. */
export function afterResume(context: Context, call: HookCall, bytes: number): Notice {
  const thread = importThread(context, call);
  const states = thread ? listMemoryStates(context.store, thread) : [];
  const newest = states.at(-1);
  if (!thread || !newest || newest.state.kind === 'merged') return {};
  const since = readHistory(context.store, thread.key, {
    after: newest.position,
    tags: ['assistant', 'command'],
    limit: 1,
  });
  if (since.length > 0) return warnOfBreaks(context, thread, states, false);
  const notice = giveBrief(context, thread, states, bytes);
  updateMarker(context, 'told', thread, { resumedAt: newest.state.id });
  return notice;
}

/** Tells the agent, once, what the summary dropped, as soon as the host has saved it. */
export function afterSummary(context: Context, payload: Payload, bytes: number): Notice {
  const call = findOwnCall(payload) ?? payload;
  const file = markerFilePath(context.home, 'awaited', call.thread);
  const awaited = readMarkerFile(file);
  if (!removeMarkerFile(file)) return {};
  const thread = importThread(context, call);
  if (!thread) return {};
  const states = listMemoryStates(context.store, thread);
  const newest = states.at(-1);
  if (!newest || newest.state.id === awaited.after) {
    const looks = (int(awaited.looks) ?? 0) + 1;
    if (looks < MAX_LOOKS) writeMarkerFile(file, { ...awaited, looks });
    return {};
  }
  const alarm = warnOfBreaks(context, thread, states, false);
  const { store } = context;
  const now = Date.now();
  const work = store.read(() => readWork(store, thread, { before: newest.position + 1 }));
  const brief = renderBrief(work, {
    handle: formatThreadHandle(store, thread),
    bytes: bytes - (int(awaited.given) ?? 0) - byteLength(alarm.agent ?? '') - 2,
    now,
    git: null,
    known: findKnownAfterCompaction(work, { given: renderRulesAndNames(work, work.states.at(-2), now) }),
    after: formatStateLabel(newest),
  });
  return { user: alarm.user, agent: [brief, alarm.agent].filter(Boolean).join('\n') };
}

/** For a host with no hook after a compaction: gives the brief once for each summary that shows up in its transcript. */
export function afterSummaryMark(context: Context, payload: Payload, bytes: number): Notice {
  markSearched(payload, context.home);
  const thread = importThread(context, payload);
  const states = thread ? listMemoryStates(context.store, thread) : [];
  const newest = states.at(-1)?.state;
  if (!thread || !newest || newest.kind === 'merged') return {};
  // The hooks of parallel tool calls run at the same time.
  const claim = markerFilePath(context.home, 'briefed', { host: thread.host, id: recordId(thread.id, newest.id) });
  return claimMarkerFile(claim) ? giveBrief(context, thread, states, bytes) : {};
}

function giveBrief(context: Context, thread: Thread, states: NumberedState[], bytes: number): Notice {
  const { store } = context;
  const alarm = warnOfBreaks(context, thread, states, true);
  const after = [ADVICE, alarm.agent].filter(Boolean).join('\n');
  const work = store.read(() => readWork(store, thread, { treeFor: currentTrees(context) }));
  const brief = renderBrief(work, {
    handle: formatThreadHandle(store, thread),
    bytes: bytes - byteLength(after) - 1,
    now: Date.now(),
    git: readGitStatus(context, thread),
    known: findKnownAfterCompaction(work, { host: findHost(thread.host) }),
  });
  embedInBackground(context);
  return { user: alarm.user, agent: `${brief}\n${after}` };
}

/** Warns of each break once. With `repeatLosses`, a lost state is reported again until it is repaired. */
function warnOfBreaks(context: Context, thread: Thread, states: NumberedState[], repeatLosses: boolean): Notice {
  // The user cannot resume a repaired subagent.
  if (thread.parent !== null) return {};
  const told = strings(readMarkerFile(markerFilePath(context.home, 'told', thread)).breaks);
  const open = breakInfos(context, thread, states).filter((each) => !each.repairedBy);
  const isLoss = (each: BreakInfo): boolean => each.kind !== 'drift';
  const news = open.filter((each) => !told.includes(each.firstBad) || (repeatLosses && isLoss(each)));
  const worst = news.find(isLoss) ?? news.at(-1);
  if (!worst) return {};
  updateMarker(context, 'told', thread, { breaks: open.map((each) => each.firstBad) });
  // This text is outside the <memory> frame, so it gives a count and quotes nothing.
  const what = isLoss(worst)
    ? `Memory was lost: compaction ${describeBreak(worst)}`
    : `Compaction ${worst.firstBad} dropped ${count(worst.dropped.length, 'rule or open failure', 'rules or open failures')}.`;
  return {
    agent: `${what} The user can repair this, in a new thread, with: ${repairCommand(worst)}`,
    user: `memoryctl: ${what} To repair it, in a new thread: ${repairCommand(worst)}`,
  };
}

/** Ignores file errors, so that the brief is given even if the store's folder is read-only. */
function updateMarker({ home }: Context, kind: 'awaited' | 'told', thread: Thread, fields: object): void {
  const file = markerFilePath(home, kind, thread);
  try {
    writeMarkerFile(file, { ...readMarkerFile(file), ...fields });
  } catch (error) {
    if (!isFileError(error)) throw error;
  }
}
