import { displayable } from '../core/frame.js';
import { refOf } from '../core/ids.js';
import type { MessageRecord, NoteRecord } from '../core/records.js';
import { labelOf } from '../core/state.js';
import { age, ago } from '../core/time.js';
import { count, oneLine } from '../core/tokens.js';
import { failingChecks, usualCheck } from '../evidence/failures.js';
import { judge, type TreeFor } from '../evidence/judge.js';
import { outputOf, statusOf } from '../evidence/outcome.js';
import { headlineOf } from '../filters/excerpt.js';
import { parseSummary } from '../states/summary.js';
import { historyOf, type NumberedState } from '../store/history.js';
import type { Store } from '../store/store.js';
import type { GitStatus } from '../workspace/git.js';

/** One line of a brief below the user's words. */
export interface Row {
  label: string;
  text: string;
}

const FAILURES_SHOWN = 4;

export function gitRows(git: GitStatus | null): Row[] {
  if (!git) return [];
  const { branch, commit, uncommitted } = git;
  const files = `${uncommitted.slice(0, 5).join(', ')}${uncommitted.length > 5 ? ', …' : ''}`;
  const tree =
    uncommitted.length > 0 ? `${count(uncommitted.length, 'uncommitted file')}: ${files}` : 'nothing uncommitted';
  return [
    {
      label: 'Now',
      text: short(`${branch ? `branch ${branch}` : 'detached'}${commit ? ` at ${commit}` : ''}, ${tree}`, 300),
    },
  ];
}

/** The open steps of the last plan, or the pending work of the newest summary if that came later. */
export function openRows(store: Store, thread: number, newest: NumberedState | undefined, now: number): Row[] {
  const plans = historyOf<NoteRecord>(store, thread, { tags: ['plan'], limit: 5, last: true });
  const plan = plans.findLast((each) => each.record.steps);
  const pending =
    newest?.state.kind === 'text' && newest.position > (plan?.position ?? -1)
      ? parseSummary(newest.state.text).filter(
          (item) => item.kind === 'todo' && /pending|to.?do|next|remain|open/i.test(item.section),
        )
      : [];
  const summarised = pending.filter((item) => !/optional|^\W*(?:none|no )/i.test(`${item.text}\n${item.section}`));
  const steps =
    summarised.length > 0 ? summarised : (plan?.record.steps ?? []).filter((step) => step.status !== 'completed');
  if (steps.length === 0) return [];
  const origin =
    summarised.length > 0 && newest
      ? `${labelOf(newest)}, ${age(newest.state.at, now)}`
      : `plan, ${age(plan?.record.at ?? null, now)}`;
  const listed = steps.slice(0, 6).map((step) => `[ ] ${short(step.text.replace(/^\s*[-*] (?:\[ \] )?/, ''), 140)}`);
  return [
    {
      label: 'Open',
      text: `${listed.join('   ')}${steps.length > 6 ? `   and ${steps.length - 6} more` : ''}   (${origin})`,
    },
  ];
}

/** The failures that nothing has put right, the usual check, and how many failures there was no room for. */
export function commandRows(
  store: Store,
  thread: number,
  treeFor: TreeFor,
  now: number,
): { rows: Row[]; hidden: number } {
  const failures = failingChecks(store, thread).map(({ run }) => run);
  const shown = failures.toReversed().slice(0, FAILURES_SHOWN);
  const rows = shown.map((failure): Row => {
    const { record } = failure;
    const output = outputOf(store, failure);
    const { freshness } = judge(
      store,
      failure,
      { thread: failure.thread, position: failure.position, live: 1 },
      output,
      treeFor,
    );
    const verdict = freshness.verdict === 'unknown' ? 'not run again' : `${freshness.verdict}: ${freshness.reason}`;
    const what = [statusOf(failure), short(headlineOf(output), 160)].filter(Boolean).join(': ');
    return {
      label: 'Failing',
      text: `${refOf(record)}  ${age(record.at, now)}  ${short(record.command, 120)}   ${what}; ${verdict}`,
    };
  });
  const check = usualCheck(store, thread);
  if (check)
    rows.push({
      label: 'Checks',
      text: `${short(check.command, 160)}   (last passed ${ago(check.passed.record.at, now)}, ${refOf(check.passed.record)})`,
    });
  return { rows, hidden: failures.length - shown.length };
}

export function lastReplyRows(store: Store, thread: number, now: number): Row[] {
  const [last] = historyOf<MessageRecord>(store, thread, { tags: ['assistant'], limit: 1, last: true });
  return last
    ? [
        {
          label: 'Agent',
          text: `${refOf(last.record)}  ${age(last.record.at, now)}  "${short(last.record.text, 300)}"`,
        },
      ]
    : [];
}

export function short(text: string, bytes: number): string {
  return oneLine(displayable(text), bytes);
}
