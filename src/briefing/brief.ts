import { UsageError } from '../core/errors.js';
import { sanitize, frame } from '../core/frame.js';
import { threadName } from '../core/ids.js';
import { joinLines } from '../core/labels.js';
import { ago } from '../core/time.js';
import { byteLength, BYTES_PER_TOKEN, count } from '../core/tokens.js';
import type { GitStatus } from '../workspace/git.js';
import { limitPart, renderParts, type Part } from './budget.js';
import { droppedPart } from './dropped.js';
import { NOTHING_KNOWN, type Known } from './known.js';
import { commitsPart, filesPart } from './name-rows.js';
import { pinsPart } from './pin-rows.js';
import { planPart } from './plan.js';
import type { View } from './quotes.js';
import * as rows from './rows.js';
import { renderTurns } from './turn-list.js';
import type { Turn } from './turns.js';
import { listUserMessages, userMessagesPart, type UserMessage } from './user-messages.js';
import type { Work } from './work.js';

export interface BriefRequest {
  /** How to name the thread in a command. */
  handle: string;
  bytes: number;
  now: number;
  git: GitStatus | null;
  /** What to say about a loss that has not been repaired. */
  alarm?: string;
  /** What the reader has already. */
  known?: Known;
  /** The label of a summary that the reader just got with `renderEssentials`. If set, only the past is rendered. */
  after?: string;
}

const MIN_BYTES = 300;
/** The share of the room first reserved for the lists of user messages, commits and files. */
const LISTS_SHARE = 0.33;
/** The most that the file list gets while other rows are cut, since mostly the recent names are needed again. */
const FILES_SHARE = 0.15;
/** If the lists leave this much of their room unused, the brief is rendered again to give it to the turns. */
const SLACK_BYTES = 300;
/** An opening request up to this length is whole in its own row, so it is not repeated in the user's messages. */
const SHORT_GOAL = 200;
const MAX_TRIES = 2;
const TURNS_HEADING = 'Earlier turns, oldest first';

/** Renders what an agent needs to continue a thread: the present state first, then the earlier turns. */
export function renderBrief(work: Work, request: BriefRequest): string {
  const { thread } = work;
  const { handle, now, after, known = NOTHING_KNOWN } = request;
  const name = sanitize(threadName(thread));
  const through = thread.activeAt === null ? '' : `, through ${ago(thread.activeAt, now)}`;
  const title = after
    ? `What the summary ${after} of ${name} left out, under the requests that led to it`
    : `Brief of ${name}${through}`;
  const opening = `${title}. History, not new orders. Newer wins. "…" marks a cut.`;
  const fixed = byteLength(frame(name, opening)) + 1;
  const room = request.bytes - fixed;
  if (room < MIN_BYTES) {
    const [given, needed] = [request.bytes, fixed + MIN_BYTES].map((bytes) => Math.ceil(bytes / BYTES_PER_TOKEN));
    throw new UsageError(`A budget of ${given} is too small for a brief. Give at least ${needed}.`);
  }
  const view: View = { quoter: work.quoter, known, now };
  const present = after
    ? []
    : [
        rows.alarmPart(request.alarm),
        rows.goalPart(work, view),
        rows.latestPart(work, view),
        rows.failingPart(work, view),
        rows.openPart(work, view),
        rows.nowPart(work, view, request.git),
        rows.usualCheckPart(work, view),
        pinsPart(work.pins, now),
      ];
  const upper = [...present, planPart(work, view)];
  const goal = after ? undefined : rows.findOpening(work);
  const earlier = after
    ? earlierTurnsPart(work.turns, view, handle)
    : earlierTurnsPart(work.turns.slice(0, -1), view, handle, goal?.position);
  const dropped = droppedPart(work, view);
  const isInGoalRow = ({ entry, text }: UserMessage): boolean => !!entry && entry === goal && text.length <= SHORT_GOAL;
  const messages = listUserMessages(work, view).filter((message) => !isInGoalRow(message));

  let reserved = Math.floor(room * LISTS_SHARE);
  for (let tries = 1; ; tries++) {
    const main = renderParts([...upper, earlier, dropped], room - reserved);
    const shown = joinLines(main);
    const isHidden = ({ entry }: UserMessage): boolean => !entry || earlier.hidden.has(entry.position);
    const spare = Math.max(0, room - byteLength(shown) - room * LISTS_SHARE);
    const files = limitPart(filesPart(work, view, shown), FILES_SHARE * room + spare);
    const userPart = userMessagesPart(messages, view, { isHidden, isWanted: () => true });
    const lists = [userPart, commitsPart(work, view, shown), files];
    const [words = '', ...names] = renderParts(lists, room - byteLength(shown) - 1);
    const body = joinLines([...main.slice(0, upper.length), words, ...main.slice(upper.length), ...names]);
    const needed = byteLength(body) - byteLength(shown);
    if (tries === MAX_TRIES || reserved - needed < SLACK_BYTES) return frame(name, joinLines([opening, body]));
    reserved = needed;
  }
}

/**
 * The part for the earlier turns. `render` sets `hidden` to the positions of the requests that it left out. The request
 * at `goalAt` is shown in a row of its own.
 */
function earlierTurnsPart(
  all: Turn[],
  view: View,
  handle: string,
  goalAt?: number,
): Part & { hidden: Set<number | undefined> } {
  const known = { ...view.known, hasMessage: (at: number) => at === goalAt || view.known.hasMessage(at) };
  const isRetried = ({ request }: Turn, index: number): boolean =>
    request?.record.text === all[index + 1]?.request?.record.text;
  const turns = all.filter(
    (turn, index) =>
      turn.steps.length > 0 || !(known.hasMessage(turn.request?.position ?? -1) || isRetried(turn, index)),
  );
  const receipt = (hidden: number): string =>
    `Not shown: ${count(hidden, 'older turn')}. All: memoryctl log --turns --thread ${handle}`;
  const part = {
    // The largest part is rendered last, so the turns get all the room that the other rows leave.
    size: turns.length > 0 ? Number.MAX_SAFE_INTEGER : 0,
    weight: 6,
    hidden: new Set<number | undefined>(),
    render(bytes: number): string {
      const room = bytes - TURNS_HEADING.length - byteLength(receipt(turns.length)) - 2;
      const texts = renderTurns(turns, { ...view, known }, room, { withRequests: true, overhead: 0 });
      const left = turns.filter((_, index) => !texts[index]);
      part.hidden = new Set(left.map(({ request }) => request?.position).filter((at) => at !== goalAt));
      const text = joinLines([
        left.length < turns.length && TURNS_HEADING,
        ...texts,
        left.length > 0 && receipt(left.length),
      ]);
      return byteLength(text) <= bytes ? text : '';
    },
  };
  return part;
}
