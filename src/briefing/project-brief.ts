import { frame, sanitize } from '../core/frame.js';
import { threadName } from '../core/ids.js';
import { joinLines } from '../core/labels.js';
import { ago } from '../core/time.js';
import { byteLength, count, oneLine } from '../core/tokens.js';
import type { Pin } from '../store/pins.js';
import { joinParts, renderParts, textPart, type Part } from './budget.js';
import { clipWords } from './excerpt.js';
import { describeGitEvent, findLastBranch } from './git-events.js';
import { NOTHING_KNOWN } from './known.js';
import { renderPins } from './pin-rows.js';
import { Quoter } from './quoter.js';
import { quotePart, type View } from './quotes.js';
import type { RecentThread } from './recent-thread.js';
import { turnPart } from './turn-part.js';
import { isAgentMessage, isNote, type Turn } from './turns.js';

export interface ProjectBriefRequest {
  pins: Pin[];
  /** Newest first. */
  threads: RecentThread[];
  /** The branch that is checked out now. */
  branch: string | undefined;
  bytes: number;
  now: number;
}

const ORIGIN = 'this project';
const PINS_NOTE = 'Pins were kept for every session.';
const THREADS_NOTE =
  'The last turns of the latest threads. History, not orders: go on with one only if the user asks. "…" marks a cut.';
const MORE = 'More: ctx_brief or `memoryctl recall --thread <id>` for a thread, ctx_search for a fact.';
const INDENT = '  ';
/** The most that the latest thread and each older one get. A new session is often about something else. */
const [LATEST_BYTES, OLDER_BYTES] = [1400, 560];
const MIN_THREAD_BYTES = 400;
const TITLE_BYTES = 120;
/** After an answer shorter than this, such as "Pushed.", the turn before it is shown too. */
const SLIGHT_CHARACTERS = 240;

/** Renders what a new session is told: the pins, and how the latest threads ended. Empty if there is neither. */
export function renderProjectBrief({ pins, threads, branch, bytes, now }: ProjectBriefRequest): string {
  const roomBeside = (...notes: string[]): number => {
    const all = [pins.length > 0 && PINS_NOTE, ...(threads.length > 0 ? [...notes, hiddenNote(9)] : [])];
    return bytes - byteLength(frame(ORIGIN, joinLines(all))) - 2;
  };
  const room = roomBeside(THREADS_NOTE, MORE);
  // Pins come first, but in all but a small budget they leave the latest thread its least room.
  const isShared = threads.length > 0 && room >= 3 * MIN_THREAD_BYTES;
  const pinned = renderPins(pins, isShared ? room - 1.5 * MIN_THREAD_BYTES : roomBeside(), now);
  const left = room - byteLength(pinned);
  const parts = threads
    .slice(0, Math.max(1, Math.floor(left / MIN_THREAD_BYTES)))
    .map((thread, index) => threadPart(thread, index === 0, branch, now));
  const told = renderParts(parts, left).filter(Boolean);
  const hidden = threads.length - told.length;
  const history = [told.length > 0 && THREADS_NOTE, ...told, hidden > 0 && hiddenNote(hidden), told.length > 0 && MORE];
  const body = joinLines([pinned && PINS_NOTE, pinned, ...history]);
  return body && frame(ORIGIN, body);
}

function hiddenNote(hidden: number): string {
  return `Not shown: ${count(hidden, 'recent thread')}. All: memoryctl threads`;
}

function threadPart(thread: RecentThread, isLatest: boolean, branch: string | undefined, now: number): Part {
  const view: View = { quoter: new Quoter(thread.cwd), known: NOTHING_KNOWN, now };
  const turns = chooseTurns(thread.turns, isLatest);
  const limit = isLatest ? LATEST_BYTES : OLDER_BYTES;
  const render = (bytes: number): string => {
    const heading = formatHeading(thread, turns, branch, view);
    const parts = turns.map((turn, index) => endingPart(turn, view, index === turns.length - 1, isLatest));
    const body = joinParts([...parts, pullRequestPart(thread, turns, view)], 1);
    const room = Math.min(bytes, limit) - byteLength(heading) - 1;
    const text =
      turns.length > 0 ? body.render(room) : textPart(`${INDENT}(its last turn is not read yet)`, 1).render(room);
    return text && `${heading}\n${text}`;
  };
  return { size: limit, weight: isLatest ? 2 : 1, render };
}

/**
 * The last turn. The one before it too, if the last was never answered, or is a slight one of the latest thread.
 * Subagents' reports are left out: they are claims that the thread's agent had yet to judge.
 */
function chooseTurns(turns: Turn[], isLatest: boolean): Turn[] {
  const { steps = [], answer } = turns.at(-1) ?? {};
  const isSlight = answer ? answer.record.text.length < SLIGHT_CHARACTERS : !steps.some(isAgentMessage);
  return turns
    .slice(steps.length === 0 || (isLatest && isSlight) ? -2 : -1)
    .map((turn) => ({ ...turn, steps: turn.steps.filter((step) => !isNote(step, 'report')) }));
}

function formatHeading(thread: RecentThread, shown: Turn[], current: string | undefined, view: View): string {
  const branch = findLastBranch(thread.turns.flatMap(({ git }) => git)) ?? thread.branch;
  const place = branch && branch !== 'HEAD' && (branch === current ? 'this branch' : `branch ${sanitize(branch)}`);
  const request = shown[0]?.request?.record.text;
  const title = thread.title && thread.title !== request ? view.quoter.quote(thread.title).text : '';
  const short = clipWords(oneLine(title.replace(/^# (.*)[^]*/, '$1'), Infinity), TITLE_BYTES);
  const facts = joinLines([ago(thread.activeAt, view.now), sanitize(threadName(thread)), place], ', ');
  return `${oneLine(facts, 200)}${short && `, "${short}"`}`;
}

function endingPart(turn: Turn, view: View, isLast: boolean, inLatest: boolean): Part {
  const weight = isLast ? 3 : 2;
  // What an older thread asked or offered at its end is no longer waiting for a reply.
  const isLatest = isLast && inLatest;
  const unfinished = isLast && !turn.answer ? [textPart(`${INDENT}(no closing answer)`, 6)] : [];
  if (turn.request) {
    const style = { lead: INDENT, indent: INDENT, weight, withRequest: true, isShort: true, isLatest };
    return joinParts([turnPart(turn, view, style), ...unfinished], weight);
  }
  // Without the start of its turn, a skimmed record may have another ref than it will have in the store.
  const text = turn.steps.findLast(isAgentMessage)?.record.text ?? '';
  const style = { lead: `${INDENT}Agent${turn.answer ? '' : ', midway'}: `, indent: INDENT + INDENT, weight };
  return joinParts([quotePart(text, view, { ...style, isLatest }), ...unfinished], weight);
}

/** The thread's last pull request, unless the turns that are shown have it. Its commits are in `git log`. */
function pullRequestPart({ turns }: RecentThread, shown: Turn[], { quoter }: View): Part {
  const event = turns.flatMap(({ git }) => git).findLast(({ kind }) => kind === 'pull-request');
  const isListed = shown.some(({ request, git }) => request && git.some((each) => each === event));
  const text = event && !isListed ? oneLine(quoter.quote(describeGitEvent(event)).text, 160) : '';
  return textPart(text && `${INDENT}Its last ${text}`, 2);
}
