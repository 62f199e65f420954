/** The labelled rows that say where the work stands. */
import { takeFitting } from '../core/fit.js';
import { sanitize } from '../core/frame.js';
import { formatRef } from '../core/ids.js';
import { age, ago } from '../core/time.js';
import { byteLength, count, oneLine } from '../core/tokens.js';
import { findHeadline } from '../filters/excerpt.js';
import type { GitStatus } from '../workspace/git.js';
import { joinParts, joinWithin, textPart, type Part } from './budget.js';
import { findLastBranch } from './git-events.js';
import { quotePart, userQuotePart, type QuoteStyle, type View } from './quotes.js';
import { turnPart } from './turn-part.js';
import { isNote, userRequest } from './turns.js';
import type { Work } from './work.js';

export const ROW_INDENT = ' '.repeat(9);
export const NO_PART: Part = textPart('', 1);
/** The weight of short, important rows, which are the last to be cut. */
const URGENT = 6;

export function label(name: string): string {
  return name.padEnd(ROW_INDENT.length);
}

/** The goal that was set for the thread, by the user or by a handoff. */
export function setGoalPart({ goal, received }: Work, view: View): Part {
  const style = (about: string): QuoteStyle => ({
    lead: `${label('Goal')}(${about}) `,
    indent: ROW_INDENT,
    weight: 3,
  });
  if (goal) return quotePart(goal.record, view, style(`set by the user, ${goal.record.status ?? 'active'}`));
  return received?.purpose
    ? quotePart(received.purpose, view, style(`purpose of the handoff from ${received.from}`))
    : NO_PART;
}

/** The goal that was set, else the first request. That is labelled "Began", since the work may have moved on. */
export function goalPart(work: Work, view: View): Part {
  const set = setGoalPart(work, view);
  const opening = findOpening(work);
  if (set !== NO_PART || !opening || view.known.hasMessage(opening.position)) return set;
  const lead = `${label('Began')}(${ago(opening.record.at, view.now)}) `;
  return userQuotePart(opening, view, { lead, indent: ROW_INDENT, weight: 0.7 });
}

/** The user's first message, unless a goal was set or that message is also the latest request. */
export function findOpening({ turns, goal, received }: Work): ReturnType<typeof userRequest> {
  const first = turns.find(({ request }) => request && !isNote(request, 'notice'));
  return goal || received?.purpose || !first || first === turns.at(-1) ? undefined : userRequest(first);
}

export function latestPart({ turns }: Work, view: View): Part {
  const turn = turns.at(-1);
  if (!turn) return NO_PART;
  const style = { lead: label('Latest'), indent: ROW_INDENT, weight: 5, withRequest: true, isLatest: true };
  const unfinished = turn.answer
    ? []
    : [textPart(`${ROW_INDENT}(no closing answer yet; a command that was still running is not listed)`, 1)];
  return joinParts([turnPart(turn, view, style), ...unfinished], 4.5);
}

export function failingPart(work: Work, view: View): Part {
  const rows = work.failing.toReversed().map((check) => {
    const { run, tests } = check;
    const { record } = run;
    const what = tests.length > 0 ? joinWithin(tests.map(sanitize), ', ', 200) : findHeadline(work.readOutput(run));
    const { verdict, reason } = check.freshness();
    const facts = [oneLine(view.quoter.quote(record.command).text, 160), oneLine(view.quoter.relative(what), 200)];
    const since = `(not run again${verdict === 'unknown' ? '' : `; ${reason}`})`;
    return `${label('Failing')}${formatRef(record)}  ${age(record.at, view.now)}  ${[...facts, since].filter(Boolean).join('   ')}`;
  });
  return textPart(rows.join('\n'), URGENT / 2, (bytes) => {
    const more = (hidden: number): string =>
      `${label('Failing')}${count(hidden, 'check')} not shown: memoryctl recall --json`;
    const shown = takeFitting(rows, bytes - more(rows.length).length, (row) => byteLength(row) + 1);
    const text = [...shown, more(rows.length - shown.length)].join('\n');
    return byteLength(text) <= bytes ? text : '';
  });
}

export function openPart({ open }: Work, view: View): Part {
  if (!open) return NO_PART;
  const lead = `${label('Open')}(${open.source}, ${ago(open.at, view.now)})`;
  const separator = `\n${ROW_INDENT}`;
  const list = (stepBytes: number): string[] =>
    open.steps.map((step) => `[ ] ${oneLine(view.quoter.quote(step).text, stepBytes)}`);
  return textPart([lead, ...list(Infinity)].join(separator), URGENT / 2, (bytes) => {
    const text = joinWithin(list(160), separator, bytes - byteLength(lead + separator));
    return text && lead + separator + text;
  });
}

/** `git` is the working tree as it is now, which may have moved on from the thread's branch. */
export function nowPart({ thread, turns }: Work, view: View, git: GitStatus | null): Part {
  const events = turns.flatMap((turn) => turn.git);
  const request = events.findLast((event) => event.kind === 'pull-request');
  const worked = findLastBranch(events);
  const recorded = thread.branch === 'HEAD' || (worked && worked === git?.branch) ? null : thread.branch;
  const line = (files: string): string => {
    const facts = [
      git && `${git.branch ? `branch ${git.branch}` : 'detached'}${git.commit ? ` at ${git.commit}` : ''}, ${files}`,
      worked && worked !== git?.branch && `the thread last committed or branched on ${worked}`,
      recorded && recorded !== git?.branch && recorded !== worked && `its host recorded the branch ${recorded}`,
      request && `its latest pull request is ${request.url}`,
    ].filter(Boolean);
    return facts.length > 0 ? label('Now') + oneLine(view.quoter.quote(facts.join('; ')).text, Infinity) : '';
  };
  const changed = git?.uncommitted ?? [];
  const tally = changed.length > 0 ? count(changed.length, 'uncommitted file') : 'nothing uncommitted';
  const named = changed.length > 0 ? `${tally}: ${joinWithin(changed, ', ', 300)}` : tally;
  return textPart(line(named), URGENT / 2, (bytes) => textPart(line(tally), 1).render(bytes));
}

export function usualCheckPart({ usualCheck }: Work, view: View): Part {
  if (!usualCheck) return NO_PART;
  const { record } = usualCheck.passed;
  const command = oneLine(view.quoter.quote(usualCheck.command).text, 240);
  const passed = `(last passed ${ago(record.at, view.now)}, ${formatRef(record)})`;
  return textPart(`${label('Checks')}${command}   ${passed}`, URGENT / 3);
}

export function alarmPart(alarm: string | undefined): Part {
  return alarm ? textPart(label('Lost') + alarm, URGENT) : NO_PART;
}
