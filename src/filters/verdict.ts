import type { CommandRecord, Verdict } from '../core/records.js';
import { answersByStatus, hidesStatus, isFileRead, isOwnAnswer, stepsOf } from './command-line.js';
import { showsTrouble } from './excerpt.js';

/** How lines begin in which test runners, compilers and linters give up. */
const FAILURE_LINE = lineStarts(
  '\\s{0,12}--- FAIL: |FAIL(?:$|[\\t ]+\\S)|FAILED[ (]|not ok \\d|panic: |Traceback \\(most recent call last\\):',
  'test result: FAILED|npm (?:ERR!|error) |\\s?ERR_PNPM_|make(?:\\[\\d+\\])?: \\*\\*\\* |Exception in thread ',
  '[=\\s]{0,80}(?:Tests?:? {1,9})?(?:\\d+ \\w+, ){0,3}[1-9]\\d* (?:failed|failing|errors?)\\b|(?:#|ℹ) fail [1-9]',
  '\\[(?:INFO|ERROR)\\] BUILD FAILURE|BUILD FAILED|Found [1-9]\\d* errors?\\b|✖ \\d+ problems? \\([1-9]|CONFLICT \\(',
  '(?:\\S{1,200}(?::| -) )?(?:fatal )?(?:error|fatal)(?:\\[\\w+\\]| TS\\d+)?: |\\S{1,200}\\.go:\\d+:\\d+: |\\w{0,40}Error(?: \\[\\w+\\])?: ',
);
const FAILED_TESTS = lineStarts(
  '--- FAIL: |test result: FAILED|(?:#|ℹ) fail [1-9]|[=\\s]{0,80}(?:Tests?:? {1,9})?[1-9]\\d* (?:failed|failing)\\b',
);
const SUCCESS_LINE = lineStarts(
  '[=\\s]{0,80}(?:Tests?:? {1,9})?[1-9]\\d* (?:passed|passing)\\b|ok[\\t ]+\\S|OK\\b|PASS\\b|test result: ok|(?:#|ℹ) fail 0',
  '(?:\\[INFO\\] )?BUILD SUCCESS|Success: no issues|All checks passed|Found 0 errors|\\s{0,8}Finished ',
);
const QUOTING = /^(?:gh|cat|tail|head|grep|rg|git (?:status|diff|log|show|grep|blame))\b/;

/**
 * The exit code decides, with two exceptions. A search that found nothing has answered, not failed. And where a pipe
 * or a later step hid the code, or none was recorded, the output decides, and may leave the verdict unknown.
 */
export function verdictOf(record: CommandRecord, output: string): Verdict {
  const { command, exitCode } = record;
  if (record.failed) return 'failed';
  if (exitCode !== null && exitCode !== 0 && !(exitCode === 1 && answersByStatus(command))) return 'failed';
  // A script can swallow its tests' status, so their totals count under any exit 0.
  if (exitCode === 0 && !hidesStatus(command) && !FAILED_TESTS.test(output)) return 'passed';
  if (quotesOthers(command)) return exitCode === null ? 'unknown' : 'passed';
  if (FAILURE_LINE.test(output)) return 'failed';
  if (record.running) return 'unknown';
  const quiet = exitCode === 0 && !/>\s*[^&\s]/.test(command) && !showsTrouble(output);
  return quiet || SUCCESS_LINE.test(output) ? 'passed' : 'unknown';
}

/** Its output is the content of something else, so a failure in it is not the command's own. */
function quotesOthers(command: string): boolean {
  if (stepsOf(command).length === 0) return false;
  return (
    isFileRead(command) ||
    isOwnAnswer(command) ||
    stepsOf(command).every(({ words }) => QUOTING.test(words.slice(0, 2).join(' ')))
  );
}

function lineStarts(...patterns: string[]): RegExp {
  return new RegExp(`^(?:${patterns.join('|')})`, 'm');
}
