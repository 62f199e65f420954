import type { CommandRecord } from '../core/records.js';
import { answersByStatus, isFileRead, isOwnOutput, stepsOf } from './command-line.js';

/** The verdict lines of test runners and compilers. */
const VERDICTS =
  /^(?:--- FAIL: |FAIL[\t ]+\S|FAILED[ (]|not ok \d|panic: |Traceback \(most recent call last\):|error(?:\[E\d+\]): |test result: FAILED|npm (?:ERR!|error) |make(?:\[\d+\])?: \*\*\* |[=\s]{0,80}(?:Tests?:? {1,9})?[1-9]\d* (?:failed|failing)\b|(?:#|ℹ) fail [1-9]|\[(?:INFO|ERROR)\] BUILD FAILURE|BUILD FAILED|\S{1,200}: error TS\d+)/m;

/**
 * Whether a command failed. The exit code decides, with two exceptions: a search that found nothing is an answer, and
 * a status that a pipe hid, or that was not recorded, does not outweigh a failure in the output.
 */
export function hasFailed(record: CommandRecord, output: string): boolean {
  const { command, exitCode } = record;
  if (record.failed) return true;
  if (exitCode !== null && exitCode !== 0 && !(exitCode === 1 && answersByStatus(command))) return true;
  const statusHidden = exitCode !== 0 || /[|;\n]/.test(command);
  return (
    statusHidden && VERDICTS.test(output) && !isFileRead(command) && !isOwnOutput(command) && !quotesOthers(command)
  );
}

function quotesOthers(command: string): boolean {
  return stepsOf(command).every(({ words: [program = ''] }) =>
    ['git', 'gh', 'cat', 'tail', 'head', 'grep', 'rg'].includes(program),
  );
}
