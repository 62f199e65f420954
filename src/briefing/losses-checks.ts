import { sanitize } from '../core/frame.js';
import { oneLine } from '../core/tokens.js';
import { checkSteps, failingChecks } from '../evidence/failures.js';
import { readHistory } from '../store/history.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import { traceDrop, type Dropped, type Summary } from './losses-summaries.js';

const TESTS_NAMED = 3;
const FAILURE = /\bfail|\berror/;

/** Finds the failing checks that a later summary omits. One that ran before the last edit may be fixed. */
export function findDroppedChecks(store: Store, thread: Thread, summaries: Summary[]): Dropped[] {
  const lastEdit = readHistory(store, thread.key, { tags: ['edit'], limit: 1, last: true })[0]?.position ?? -1;
  if (!summaries.some((summary) => summary.keptFrom > lastEdit)) return [];
  return failingChecks(store, thread.key).flatMap(({ run, tests }) => {
    if (run.thread !== thread.key || run.position < lastEdit) return [];
    const command = checkSteps(run.record.command) ?? run.record.command;
    const named = tests.length > 0 ? ` (${tests.slice(0, TESTS_NAMED).join(', ')})` : '';
    const later = summaries.filter((summary) => summary.keptFrom > run.position);
    const text = `\`${oneLine(sanitize(command), 120)}\` fails${named}`;
    return traceDrop(text, later, (summary) => mentionsFailure(summary, tests)) ?? [];
  });
}

/** Whether a summary names a failing test or any open failure. Summaries seldom quote the command itself. */
function mentionsFailure(summary: Summary, tests: string[]): boolean {
  const names = tests.map((test) => test.split('::').at(-1) ?? test);
  if (names.some((name) => summary.placed.state.text.includes(name))) return true;
  return summary.statements().some(({ piece, lower }) => piece.open && FAILURE.test(lower));
}
