import type { CommandRecord, Verdict } from '../core/records.js';
import { judgeChecks, reachesExitCode, type Ending } from './checks/outcomes.js';
import { readReport, showsFailedTests } from './checks/report.js';
import { answersByStatus, dropHereDocuments, hidesStatus, isFileRead, isOwnAnswer, stepsOf } from './command-line.js';

const QUOTING = /^(?:gh|cat|tail|head|grep|rg|git (?:status|diff|log|show|grep|blame))\b/;

/**
 * The exit code decides, with three exceptions. A search that found nothing has answered, not failed. A test run with
 * no tests has not passed. And where a pipe or a later step hid the code, or none was recorded, the output decides:
 * without evidence of a pass or a failure, the verdict is unknown.
 */
export function verdictOf(record: CommandRecord, output: string, ending = judgeChecks(record, output)): Verdict {
  const { command, exitCode } = record;
  if (record.failed) return 'failed';
  if (exitCode !== null && exitCode !== 0 && !(exitCode === 1 && answersByStatus(command))) return 'failed';
  if (ending) return sumUpChecks(record, ending);
  if (quotesOthers(command)) return exitCode === null ? 'unknown' : 'passed';
  // A script can swallow its tests' status, so their failures count under any exit 0.
  if (exitCode === 0 && !hidesStatus(dropHereDocuments(command))) return showsFailedTests(output) ? 'failed' : 'passed';
  const report = readReport(output);
  if (report.showsFailure) return 'failed';
  return report.showsPass && !record.running ? 'passed' : 'unknown';
}

function sumUpChecks({ exitCode }: CommandRecord, { pipelines, steps, report }: Ending): Verdict {
  if (steps.some(({ outcome }) => outcome === 'failed')) return 'failed';
  const first = pipelines.findIndex(({ words }) => words[0] !== 'set');
  const hidden = exitCode !== 0 || pipelines.some((_, index) => index >= first && !reachesExitCode(pipelines, index));
  const passed = steps.every(({ outcome }) => outcome === 'passed');
  if (hidden && report.showsFailure) return passed ? 'unknown' : 'failed';
  return passed ? 'passed' : 'unknown';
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
