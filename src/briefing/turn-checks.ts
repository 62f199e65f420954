import { sanitize } from '../core/frame.js';
import type { CommandRecord } from '../core/records.js';
import { oneLine } from '../core/tokens.js';
import { checkSteps } from '../evidence/failures.js';
import { judgeChecks } from '../filters/checks/outcomes.js';
import { joinSteps } from '../filters/checks/steps.js';
import type { Positioned } from '../store/history.js';
import { isCommand, isNote, type Turn } from './turns.js';

const MAX_CHECKS = 3;
const COMMAND_BYTES = 140;

/** Lists the outcomes of the turn's last checks. Those before its last edit are out of date, and are left out. */
export function listChecks({ steps, readOutput }: Turn): string[] {
  const outcomes = new Map<string, string>();
  for (const step of steps.toReversed()) {
    if (isNote(step, 'edit') || outcomes.size === MAX_CHECKS) break;
    if (!isCommand(step)) continue;
    for (const [check, outcome] of readOutcomes(step, readOutput).reverse())
      if (!outcomes.has(check) && outcomes.size < MAX_CHECKS) outcomes.set(check, outcome);
  }
  return [...outcomes].reverse().map(([check, outcome]) => `\`${oneLine(sanitize(check), COMMAND_BYTES)}\` ${outcome}`);
}

/** The outcome of each check in a command. A failed command may have failed in another step. */
function readOutcomes(
  run: Positioned<CommandRecord>,
  readOutput: Turn['readOutput'],
): [check: string, ending: string][] {
  const checks = checkSteps(run.record.command);
  if (checks === undefined) return [];
  if (run.passed) return [[checks, 'passed']];
  const steps = judgeChecks(run.record, readOutput(run))?.steps ?? [];
  return steps.flatMap((step) =>
    step.outcome === 'passed' || step.outcome === 'failed' ? [[joinSteps([step]), step.outcome]] : [],
  );
}
