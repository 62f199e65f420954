import { displayable } from '../core/frame.js';
import type { CommandRecord } from '../core/records.js';
import { oneLine } from '../core/tokens.js';
import { checkSteps } from '../evidence/failures.js';
import { judgeChecks } from '../filters/checks/outcomes.js';
import { joinSteps } from '../filters/checks/steps.js';
import type { Positioned } from '../store/history.js';
import { isCommand, isNote, type Turn } from './turns.js';

const MAX_CHECKS = 3;
const COMMAND_BYTES = 140;

/** How the turn's last checks ended. One that ran before the turn's last edit says nothing of where the turn ended. */
export function listChecks({ steps, readOutput }: Turn): string[] {
  const endings = new Map<string, string>();
  for (const step of steps.toReversed()) {
    if (isNote(step, 'edit') || endings.size === MAX_CHECKS) break;
    if (!isCommand(step)) continue;
    for (const [check, ending] of readEndings(step, readOutput).reverse())
      if (!endings.has(check) && endings.size < MAX_CHECKS) endings.set(check, ending);
  }
  return [...endings].reverse().map(([check, ending]) => `\`${oneLine(displayable(check), COMMAND_BYTES)}\` ${ending}`);
}

/** Unless the whole command passed, each check has its own ending: another step may have failed, or kept it from running. */
function readEndings(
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
