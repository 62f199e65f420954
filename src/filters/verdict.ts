import type { CommandRecord, Verdict } from '../core/records.js';
import { judgeChecks, reachesExitCode, type CheckResults } from './checks/outcomes.js';
import { readReport, showsFailedTests } from './checks/report.js';
import {
  answersByStatus,
  dropHereDocuments,
  hidesStatus,
  isFileRead,
  isOwnAnswer,
  parseSteps,
} from './command-line.js';

const QUOTING = /^(?:gh|cat|tail|head|grep|rg|git (?:status|diff|log|show|grep|blame))\b/;

/**
 * Whether a command passed. The exit code decides, with three exceptions. A search that found nothing has not failed. A
 * test run with no tests has not passed. If a pipe or a later step hid the exit code, or none was recorded, the output
 * decides, and the verdict is unknown unless it shows a pass or a failure.
 */
export function decideVerdict(record: CommandRecord, output: string, results = judgeChecks(record, output)): Verdict {
  const { command, exitCode } = record;
  if (record.failed) return 'failed';
  if (exitCode !== null && exitCode !== 0 && !(exitCode === 1 && answersByStatus(command))) return 'failed';
  if (results) return combineOutcomes(record, results);
  if (printsExistingContent(command)) return exitCode === null ? 'unknown' : 'passed';
  // A script can hide its tests' exit code, so failed tests count even under exit 0.
  if (exitCode === 0 && !hidesStatus(dropHereDocuments(command))) return showsFailedTests(output) ? 'failed' : 'passed';
  const report = readReport(output);
  if (report.showsFailure) return 'failed';
  return report.showsPass && !record.running ? 'passed' : 'unknown';
}

function combineOutcomes({ exitCode }: CommandRecord, { pipelines, steps, report }: CheckResults): Verdict {
  if (steps.some(({ outcome }) => outcome === 'failed')) return 'failed';
  const first = pipelines.findIndex(({ words }) => words[0] !== 'set');
  const hidden = exitCode !== 0 || pipelines.some((_, index) => index >= first && !reachesExitCode(pipelines, index));
  const passed = steps.every(({ outcome }) => outcome === 'passed');
  if (hidden && report.showsFailure) return passed ? 'unknown' : 'failed';
  return passed ? 'passed' : 'unknown';
}

/** Whether the command prints existing content, in which case a failure in the output is not its own. */
function printsExistingContent(command: string): boolean {
  const steps = parseSteps(command);
  const quotes = steps.every(({ words }) => QUOTING.test(words.slice(0, 2).join(' ')));
  return steps.length > 0 && (quotes || isFileRead(command) || isOwnAnswer(command));
}
