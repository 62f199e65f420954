import { displayable } from '../core/frame.js';
import { oneLine } from '../core/tokens.js';
import { checkSteps } from '../evidence/failures.js';
import { isCommand, isNote, type Turn } from './turns.js';

const MAX_CHECKS = 3;
const COMMAND_BYTES = 140;

/** How the turn's last checks ended. One that ran before the turn's last edit says nothing of where the turn ended. */
export function listChecks({ steps }: Turn): string[] {
  const endings = new Map<string, string>();
  for (const step of steps.toReversed()) {
    if (isNote(step, 'edit') || endings.size === MAX_CHECKS) break;
    if (!isCommand(step) || !(step.passed || step.failed)) continue;
    const check = checkSteps(step.record.command);
    if (check && !endings.has(check)) endings.set(check, step.passed ? 'passed' : 'failed');
  }
  return [...endings].reverse().map(([check, ending]) => `\`${oneLine(displayable(check), COMMAND_BYTES)}\` ${ending}`);
}
