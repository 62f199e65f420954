import { stamp } from '../core/time.js';
import { bytesOf } from '../core/tokens.js';
import { joinLines, limitPart, renderParts } from './budget.js';
import { commitsPart, filesPart } from './names.js';
import { describePlan, planPart } from './plan.js';
import { fixedView } from './quotes.js';
import * as rows from './rows.js';
import { listSaid, saidPart } from './said.js';
import type { Work } from './work.js';

/** These rows repeat what the history after them has whole, so a little of each is enough. */
const GOAL_BYTES = 700;
const LATEST_BYTES = 2400;
const RULES_BYTES = 1600;
const FILES_BYTES = 2400;

/**
 * Where the work stands, for a clone or a handoff, which carry the history too. A reader who gets it before that history
 * also needs the goal, the latest turn and the rules.
 */
export function renderStanding(work: Work, bytes: number, place: 'first' | 'last'): string {
  const view = fixedView(work);
  const rules = (): ReturnType<typeof saidPart> =>
    saidPart(listSaid(work, view), view, { isHidden: () => false, isWanted: () => false });
  const { activeAt } = work.thread;
  const heading = `Where the work stood${activeAt === null ? '' : ` at ${stamp(activeAt)}. Ages count back from then`}.`;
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
    // What the agent only wrote about stands in the history itself.
    limitPart(filesPart({ ...work, workingSet: { ...work.workingSet, mentioned: [] } }, view, ''), FILES_BYTES),
  ];
  const body = joinLines(renderParts(parts, bytes - heading.length - 1));
  return body && `${heading}\n${body}`;
}

/** The latest plan under a line on what became of it, whole if `bytes` can hold it. */
export function renderPlan(work: Work, bytes: number): string {
  const view = fixedView(work);
  const plan = describePlan(work, view);
  if (!plan) return '';
  const whole = `(${plan.about})\n${view.quoter.quote(plan.text).text}`;
  return bytesOf(whole) <= bytes ? whole : joinLines(renderParts([planPart(work, view)], bytes));
}
