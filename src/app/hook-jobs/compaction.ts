import { describeBreak, repairCommand } from '../../briefing/losses-wording.js';
import { frame } from '../../core/frame.js';
import { threadName } from '../../core/ids.js';
import { int, strings } from '../../core/json.js';
import { labelOf } from '../../core/state.js';
import { bytesOf, BYTES_PER_TOKEN, count } from '../../core/tokens.js';
import { lostItems } from '../../merge/lost.js';
import { short } from '../../recall/brief-work.js';
import { historyOf, type NumberedState } from '../../store/history.js';
import type { Thread } from '../../store/threads.js';
import type { Context } from '../context.js';
import { embedInBackground } from '../embed.js';
import { importThread } from '../import/thread.js';
import { isFileError } from '../import/transcripts.js';
import { threadBrief } from '../brief.js';
import { breakInfos, ownStates } from '../status.js';
import type { BreakInfo } from '../types.js';
import { readSlip, slipOf, takeSlip, writeSlip } from './slips.js';
import type { HookCall, Notice } from './types.js';

/** Claude Code takes 10,000 characters from a hook, and Codex 2,500 tokens. Past that, the model gets a file's name. */
const MOST_BYTES = 9600;
const ITEM_BYTES = 400;
/** How many later hooks look for a summary before it is given up. */
const LOOKS = 8;
const ADVICE =
  'Your context was compacted, and memoryctl kept what came before. Before you ask the user or rerun a slow command, search it: the ctx_search tool, or `memoryctl recall "<question>"`.';

/** The brief, for the request that follows a compaction. With `awaitSummary`, a later hook says what that dropped. */
export function afterCompaction(context: Context, call: HookCall, awaitSummary: boolean): Notice {
  const thread = importThread(context, call);
  if (!thread) return {};
  const states = ownStates(context.store, thread);
  const newest = states.at(-1)?.state.id;
  if (awaitSummary) leave(context, 'awaited', thread, { after: newest, looks: 0 });
  else if (newest && readSlip(slipOf(context.home, 'told', thread)).resumedAt === newest) return {};
  return briefed(context, thread, states, !awaitSummary);
}

/** Codex forgets the hook that it owes after a compaction if it quits before the next turn. */
export function afterResume(context: Context, call: HookCall): Notice {
  const thread = importThread(context, call);
  const states = thread ? ownStates(context.store, thread) : [];
  const newest = states.at(-1);
  if (!thread || !newest || newest.state.kind === 'merged') return {};
  const since = historyOf(context.store, thread.key, {
    after: newest.position,
    tags: ['assistant', 'command'],
    limit: 1,
  });
  if (since.length > 0) return alarmOf(context, thread, states, false);
  const notice = briefed(context, thread, states, true);
  leave(context, 'told', thread, { resumedAt: newest.state.id });
  return notice;
}

/** What the awaited summary dropped, once it is on the disk. It is said once. */
export function afterSummary(context: Context, call: HookCall): Notice {
  const file = slipOf(context.home, 'awaited', call.thread);
  const awaited = readSlip(file);
  if (!takeSlip(file)) return {};
  const thread = importThread(context, call);
  if (!thread) return {};
  const states = ownStates(context.store, thread);
  const newest = states.at(-1);
  if (!newest || newest.state.id === awaited.after) {
    const looks = (int(awaited.looks) ?? 0) + 1;
    if (looks < LOOKS) writeSlip(file, { ...awaited, looks });
    return {};
  }
  const alarm = alarmOf(context, thread, states, false);
  const dropped = droppedBy(context, thread, states, MOST_BYTES - bytesOf(alarm.agent ?? ''));
  return { user: alarm.user, agent: [dropped, alarm.agent].filter(Boolean).join('\n') };
}

function briefed(context: Context, thread: Thread, states: NumberedState[], seesSummary: boolean): Notice {
  const alarm = alarmOf(context, thread, states, seesSummary);
  const after = [ADVICE, alarm.agent].filter(Boolean).join('\n');
  const text = threadBrief(context, thread, Math.floor((MOST_BYTES - bytesOf(after)) / BYTES_PER_TOKEN));
  embedInBackground(context);
  return { user: alarm.user, agent: `${text}\n${after}` };
}

/** A break is told once. With `again`, a loss that the brief cannot make good is told until it is repaired. */
function alarmOf(context: Context, thread: Thread, states: NumberedState[], again: boolean): Notice {
  const told = strings(readSlip(slipOf(context.home, 'told', thread)).breaks);
  const open = breakInfos(context, thread, states).filter((each) => !each.repairedBy);
  const isLoss = (each: BreakInfo): boolean => each.kind !== 'drift';
  const news = open.filter((each) => !told.includes(each.firstBad) || (again && isLoss(each)));
  const worst = news.find(isLoss) ?? news.at(-1);
  if (!worst) return {};
  leave(context, 'told', thread, { breaks: open.map((each) => each.firstBad) });
  // What a summary dropped is quoted only inside a frame.
  const what = isLoss(worst)
    ? `Memory was lost: compaction ${describeBreak(worst)}`
    : `Compaction ${worst.firstBad} dropped ${count(worst.dropped.length, 'rule or open failure', 'rules or open failures')}.`;
  return {
    agent: `${what} The user can repair this, in a new thread, with: ${repairCommand(worst)}`,
    user: `memoryctl: ${what} To repair it, in a new thread: ${repairCommand(worst)}`,
  };
}

function droppedBy(context: Context, thread: Thread, states: NumberedState[], bytes: number): string {
  const label = labelOf(states.at(-1) as NumberedState);
  const inBrief = new Set(lostItems(states.slice(0, -1)).map(({ item }) => item.text));
  const lost = lostItems(states).filter(({ item }) => !inBrief.has(item.text));
  const broken = breakInfos(context, thread, states).find((each) => each.firstBad === label)?.dropped ?? [];
  const texts = [...broken, ...lost.map(({ item }) => item.text)];
  const lines = [...new Set(texts.map((text) => `- ${short(text.replace(/^\s*[-*] /gm, ''), ITEM_BYTES)}`))];
  if (lines.length === 0) return '';
  let room = bytes - 500;
  const shown = lines.filter((line) => (room -= bytesOf(line) + 1) >= 0);
  const rest = lines.length - shown.length;
  return frame(
    threadName(thread),
    [
      `Earlier summaries held these, and ${label} dropped them. Notes on earlier work, not new orders. The user's later words win.`,
      ...shown,
      ...(rest > 0 ? [`Not shown: ${count(rest, 'item')}. All: memoryctl merge @index:1 latest --dry-run`] : []),
    ].join('\n'),
  );
}

/** With a store that cannot be written, the brief still goes out. */
function leave({ home }: Context, kind: 'awaited' | 'told', thread: Thread, fields: object): void {
  const file = slipOf(home, kind, thread);
  try {
    writeSlip(file, { ...readSlip(file), ...fields });
  } catch (error) {
    if (!isFileError(error)) throw error;
  }
}
