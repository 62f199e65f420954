import { UsageError } from '../core/errors.js';
import { defuse, displayable, frame } from '../core/frame.js';
import { threadName } from '../core/ids.js';
import { labelOf } from '../core/state.js';
import { ago } from '../core/time.js';
import { bytesOf, BYTES_PER_TOKEN, count } from '../core/tokens.js';
import type { TreeFor } from '../evidence/judge.js';
import { lostItems } from '../merge/lost.js';
import type { NumberedState } from '../store/history.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import type { GitStatus } from '../workspace/git.js';
import { saidIn } from './brief-said.js';
import { commandRows, gitRows, lastReplyRows, openRows, short, type Row } from './brief-work.js';

export interface BriefInput {
  thread: Thread;
  /** How to name the thread in a command. */
  handle: string;
  states: NumberedState[];
  /** What to say about a loss that has not been repaired. */
  alarm?: string;
  git: GitStatus | null;
  treeFor: TreeFor;
  budget: number;
  now: number;
}

const RECEIPT_BYTES = 220;
const LEAST_BYTES = 120;
const LOST_HEADING = "Dropped by compactions (the user's later words win)";
const LOST_LABELS: Record<string, string | undefined> = { user: 'Rule', tried: 'Tried', error: 'Fixed' };

/** What an agent that has lost its memory needs first, within the budget. */
export function briefOf(
  store: Store,
  { thread, handle, states, alarm, git, treeFor, budget, now }: BriefInput,
): string {
  const name = displayable(threadName(thread));
  const opening = `Brief of ${name}${thread.activeAt === null ? '' : `, through ${ago(thread.activeAt, now)}`}. History, already handled. Later lines win.`;
  const fixed = bytesOf(frame(name, opening)) + RECEIPT_BYTES + 2 * bytesOf(handle);
  const room = budget * BYTES_PER_TOKEN - fixed;
  if (room < LEAST_BYTES) {
    throw new UsageError(
      `A budget of ${budget} is too small for a brief. Give at least ${Math.ceil((fixed + LEAST_BYTES) / BYTES_PER_TOKEN)}.`,
    );
  }
  const commands = commandRows(store, thread.key, treeFor, now);
  const allWork = [
    ...(alarm ? [{ label: 'Lost', text: alarm }] : []),
    ...gitRows(git),
    ...openRows(store, thread.key, states.at(-1), now),
    ...commands.rows,
    ...lastReplyRows(store, thread.key, now),
  ];
  const work = within(allWork, room * 0.3);
  const allLost = lostItems(states).map(({ from, item }) => ({
    order: states.findIndex(({ state }) => state.id === from.state.id),
    label: LOST_LABELS[item.kind] ?? 'Dropped',
    text: `${labelOf(from)}  ${short(item.text.replace(/^\s*[-*] /gm, ''), 320)}`,
  }));
  // The user's own words come first, but what the summaries dropped always gets some room.
  const said = saidIn(store, thread.key, room - sizeOf(work) - sizeOf(within(allLost, room * 0.2)), now);
  const saidBytes = bytesOf(said.lines.join('\n')) + 1;
  const news = allLost.filter(({ text }) => !said.shown.includes(text.replace(/^\S+ +"?|"$/g, '')));
  // Chosen by importance, but printed in time order, since later lines win.
  const lost = within(news, room - sizeOf(work) - saidBytes - LOST_HEADING.length - 1).sort(
    (a, b) => a.order - b.order,
  );

  const hidden = allWork.length - work.length + news.length - lost.length + commands.hidden;
  const omitted = [...said.omitted, ...(hidden > 0 ? [count(hidden, 'other item')] : [])];
  const merge = news.length > lost.length ? `; memoryctl merge @index:1 latest --dry-run --thread ${handle}` : '';
  const receipt = `Not shown: ${omitted.join(', ')}. All: memoryctl log --thread ${handle}${hidden > 0 ? merge : ' --role user'}`;
  const rows = [...work.map(lineOf), ...(lost.length > 0 ? [LOST_HEADING] : []), ...lost.map(lineOf)];
  return frame(name, [opening, ...said.lines, ...rows, ...(omitted.length > 0 ? [receipt] : [])].join('\n'));
}

function lineOf({ label, text }: Row): string {
  return defuse(`${label.padEnd(8)} ${text}`);
}

function sizeOf(rows: Row[]): number {
  return rows.reduce((sum, row) => sum + bytesOf(lineOf(row)) + 1, 0);
}

/** The rows that fit, earlier ones first. */
function within<R extends Row>(rows: R[], bytes: number): R[] {
  let room = bytes;
  return rows.filter((row) => sizeOf([row]) <= room && (room -= sizeOf([row])) >= 0);
}
