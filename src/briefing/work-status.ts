import { joinLines } from '../core/labels.js';
import { formatUtc } from '../core/time.js';
import { byteLength } from '../core/tokens.js';
import { limitPart, renderParts, type Part } from './budget.js';
import { commitsPart, filesPart } from './name-rows.js';
import { describePlan, planPart } from './plan.js';
import { fixedView } from './quotes.js';
import * as rows from './rows.js';
import { listUserMessages, userMessagesPart } from './user-messages.js';
import type { Work } from './work.js';

/** These rows are kept short, since the history after them has the full text. */
const GOAL_BYTES = 700;
const LATEST_BYTES = 2400;
const RULES_BYTES = 1600;
const FILES_BYTES = 2400;

/**
 * Renders the state of the work for a clone or a handoff. `place` says whether it comes before or after their history;
 * before it, the goal, the latest turn and the rules are included.
 */
export function renderWorkStatus(work: Work, bytes: number, place: 'first' | 'last'): string {
  const view = fixedView(work);
  const rules = (): Part =>
    userMessagesPart(listUserMessages(work, view), view, { isHidden: () => false, isWanted: () => false });
  const { activeAt } = work.thread;
  const heading = `Where the work stood${activeAt === null ? '' : ` at ${formatUtc(activeAt)}. Ages count back from then`}.`;
  const parts = [
    ...(place === 'first'
      ? [limitPart(rows.goalPart(work, view), GOAL_BYTES), limitPart(rows.latestPart(work, view), LATEST_BYTES)]
      : [rows.setGoalPart(work, view)]),
    rows.failingPart(work, view),
    rows.openPart(work, view),
    rows.nowPart(work, view, null),
    rows.usualCheckPart(work, view),
    ...(place === 'first' ? [limitPart(rules(), RULES_BYTES)] : []),
    commitsPart(work, view, ''),
    // Names that the agent only mentioned are in the history already.
    limitPart(filesPart({ ...work, workingSet: { ...work.workingSet, mentioned: [] } }, view, ''), FILES_BYTES),
  ];
  const body = joinLines(renderParts(parts, bytes - heading.length - 1));
  return body && `${heading}\n${body}`;
}

/** Renders the latest plan under a line with its status, whole if it fits in `bytes`. */
export function renderPlan(work: Work, bytes: number): string {
  const view = fixedView(work);
  const plan = describePlan(work, view);
  if (!plan) return '';
  const whole = `(${plan.about})\n${view.quoter.quote(plan.text).text}`;
  return byteLength(whole) <= bytes ? whole : joinLines(renderParts([planPart(work, view)], bytes));
}
