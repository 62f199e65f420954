import { sanitize, frame } from '../core/frame.js';
import { threadName } from '../core/ids.js';
import { joinLines } from '../core/labels.js';
import type { NumberedState } from '../store/history.js';
import type { GitStatus } from '../workspace/git.js';
import { renderParts } from './budget.js';
import { indexKnownText, NOTHING_KNOWN } from './known.js';
import { commitsPart, filesPart } from './name-rows.js';
import { renderPins } from './pin-rows.js';
import type { View } from './quotes.js';
import { failingPart, nowPart, openPart, setGoalPart, usualCheckPart } from './rows.js';
import { listUserMessages, userMessagesPart, type UserMessage } from './user-messages.js';
import type { Work } from './work.js';

const PRESENT_BYTES = 1400;
const PINS_BYTES = 3000;
const RULES_BYTES = 900;
const NAMES_BYTES = 1000;

/**
 * Renders what an agent needs at once after a compaction, for a host whose hook runs before the summary is saved. A
 * later hook sends the rest, when it can see what the summary dropped.
 */
export function renderEssentials(work: Work, git: GitStatus | null, now: number): string {
  const view: View = { quoter: work.quoter, known: NOTHING_KNOWN, now };
  // The new summary will replace the previous summary's open steps.
  const open = work.open?.fromSummary ? undefined : work.open;
  const present = [
    setGoalPart(work, view),
    failingPart(work, view),
    openPart({ ...work, open }, view),
    nowPart(work, view, git),
    usualCheckPart(work, view),
  ];
  const body = joinLines([
    ...renderParts(present, PRESENT_BYTES),
    renderPins(work.pins, PINS_BYTES, now),
    renderRulesAndNames(work, work.states.at(-1), now),
  ]);
  const name = sanitize(threadName(work.thread));
  return body && frame(name, `Where ${name} stood at its compaction. History, not new orders.\n${body}`);
}

/**
 * Renders the user's rules, the commits and the files. These depend only on the turns, so a later hook can render them
 * again to learn what the agent got. User messages that the `previous` state lacks are included, since the next will
 * lack them too.
 */
export function renderRulesAndNames(work: Work, previous: NumberedState | undefined, now: number): string {
  const view: View = { quoter: work.quoter, known: NOTHING_KNOWN, now };
  const summary = indexKnownText(previous?.state.text ?? '');
  const isLost = ({ entry, text }: UserMessage): boolean =>
    !entry || (entry.position < (previous?.position ?? -1) && !summary.hasSentence?.(text));
  const rules = userMessagesPart(listUserMessages(work, view), view, { isHidden: () => true, isWanted: isLost });
  const names = [commitsPart(work, view, ''), filesPart(work, view, '')];
  return joinLines([...renderParts([rules], RULES_BYTES), ...renderParts(names, NAMES_BYTES)]);
}
