import { joinLines } from '../core/labels.js';
import { age } from '../core/time.js';
import { byteLength, count } from '../core/tokens.js';
import type { Span } from '../store/history.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import { renderParts, type Part } from './budget.js';
import { fixedView, type View } from './quotes.js';
import { turnPart } from './turn-part.js';
import type { Turn } from './turns.js';
import { readTurns } from './work.js';

export interface TurnListStyle {
  /** False if the reader gets the user's messages separately. */
  withRequests: boolean;
  /** The extra bytes that each shown turn costs, besides its text. */
  overhead: number;
}

/** Turns are left out until each of the others gets this much room. */
const MIN_TURN_BYTES = 440;
/** This many of the latest turns are kept first, even if they changed nothing. */
const RECENT_TURNS = 3;
const INDENT = '       ';

/**
 * Renders the turns within `bytes` in all; one that is left out gives ''. Newer turns get more room. Turns that changed
 * nothing are left out first and then the oldest, so a change is never shown without a later one that undid it.
 */
export function renderTurns(turns: Turn[], view: View, bytes: number, style: TurnListStyle): string[] {
  const { withRequests: withRequest, overhead } = style;
  const indent = withRequest ? INDENT : '';
  const isKept = (turn: Turn, index: number): boolean =>
    index >= turns.length - RECENT_TURNS || turn.edited.length > 0 || turn.git.length > 0;
  const newestFirst = [...turns.entries()].reverse();
  const order = [true, false].flatMap((kept) => newestFirst.filter(([index, turn]) => isKept(turn, index) === kept));
  const choose = (isWhole: boolean): Map<number, Part> => {
    const parts = new Map<number, Part>();
    let room = bytes;
    for (const [index, turn] of order) {
      const weight = 1 + 2 / (turns.length - index) + Math.min(1, turn.git.length / 5);
      const at = (turn.request ?? turn.steps[0])?.record.at ?? null;
      const lead = withRequest ? `${(at === null ? '' : age(at, view.now)).padStart(5)}  ` : '';
      const part = turnPart(turn, view, {
        lead,
        indent,
        weight,
        withRequest,
        isWhole,
        isShort: withRequest && !isWhole,
      });
      room -= Math.min(part.size, MIN_TURN_BYTES) + (part.size > 0 ? overhead + 1 : 0);
      if (room < 0 && parts.size > 0) break;
      parts.set(index, part);
    }
    return parts;
  };
  const sumOverhead = (parts: Part[]): number => parts.filter((part) => part.size > 0).length * overhead;
  const sumSizes = (parts: Part[]): number => parts.reduce((sum, part) => sum + part.size + 1, sumOverhead(parts));
  // A cheap test of whether all turns may fit whole. Making paths relative shortens the answers a little.
  const mayFit = turns.reduce((sum, { answer }) => sum + (answer?.record.text.length ?? 0), 0) <= 1.25 * bytes;
  const whole = mayFit ? choose(true) : undefined;
  const chosen = whole?.size === turns.length && sumSizes([...whole.values()]) <= bytes ? whole : choose(false);
  const parts = [...chosen.values()];
  const texts = turns.map(() => '');
  const rendered = renderParts(parts, bytes - sumOverhead(parts));
  for (const [at, index] of [...chosen.keys()].entries()) texts[index] = rendered[at] ?? '';
  return texts;
}

/** Renders a span of a thread as one text, for a reader who has nothing else of it. */
export function describeSpan(store: Store, thread: Thread, span: Span, bytes: number): string {
  const turns = readTurns(store, thread, span);
  const view = fixedView({ thread });
  const receipt = (hidden: number): string => `(${count(hidden, 'turn')} not shown; see memoryctl log --turns)`;
  const room = bytes - byteLength(receipt(turns.length)) - 1;
  const texts = renderTurns(turns, view, room, { withRequests: true, overhead: 0 });
  const hidden = texts.filter((text) => !text).length;
  const text = joinLines([hidden > 0 ? receipt(hidden) : '', ...texts]);
  return byteLength(text) <= bytes ? text : '';
}
