import { oneLine } from '../core/tokens.js';
import { checkSteps, failingChecks, type FailingCheck } from '../evidence/failures.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import { traceDrop, type Dropped, type Summary } from './losses-summaries.js';

const TESTS_NAMED = 3;
const FAILURE = /\bfail|\berror|\bbroken\b|\bred\b/;

/** The checks that still fail, have not been run since a summary, and are not in it. */
export function findDroppedChecks(store: Store, thread: Thread, summaries: Summary[]): Dropped[] {
  return failingChecks(store, thread.key).flatMap((check) => {
    if (check.run.thread !== thread.key) return [];
    const command = checkSteps(check.run.record.command) ?? check.run.record.command;
    const tests = check.tests.length > 0 ? ` (${check.tests.slice(0, TESTS_NAMED).join(', ')})` : '';
    const later = summaries.filter((summary) => summary.keptFrom > check.run.position);
    const text = `\`${oneLine(command, 120)}\` fails${tests}`;
    return traceDrop(text, later, (summary) => tellsOf(summary, check, command)) ?? [];
  });
}

/** A summary tells of a failure if it names one of the tests, or says of the command that it failed. */
function tellsOf(summary: Summary, { tests }: FailingCheck, command: string): boolean {
  const names = tests.map((test) => test.split('::').at(-1) ?? test);
  if (names.some((name) => summary.placed.state.text.includes(name))) return true;
  const program = command.toLowerCase().split(' ')[0] ?? '';
  return summary.statements().some(({ lower }) => FAILURE.test(lower) && lower.includes(program));
}
