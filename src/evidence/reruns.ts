/** Decides whether one command repeats another. Checks are compared more loosely, in settle.ts. */
import path from 'node:path';
import type { CommandRecord } from '../core/records.js';
import { wasCutShort } from '../filters/checks/outcomes.js';
import { selectVariables } from '../filters/checks/scope.js';
import { parseSteps, type Step } from '../filters/command-line.js';

/** A cache, since a thread repeats a few command lines. */
const parsed = new Map<string, Step[]>();
const MAX_PARSED = 1000;

export function listSteps(command: string): Step[] {
  if (parsed.size >= MAX_PARSED) parsed.clear();
  const steps = parsed.get(command) ?? parseSteps(command);
  parsed.set(command, steps);
  return steps;
}

/** Whether `later` ran every step of `earlier`, in the same folder and with the same variables. */
export function repeats(later: CommandRecord, earlier: CommandRecord): boolean {
  const { running, exitCode, command } = later;
  // A run that timed out, was killed or never started says nothing about one that ended otherwise.
  if (running || (wasCutShort(later) && exitCode !== earlier.exitCode)) return false;
  const [laterSteps, earlierSteps] = [listSteps(command), listSteps(earlier.command)];
  // After a failure, the steps past the first may not have run.
  const sameSteps = laterSteps.length === earlierSteps.length;
  const reached = exitCode === 0 || sameSteps ? laterSteps : laterSteps.slice(0, 1);
  const ran = command === earlier.command ? laterSteps : reached.filter((step) => !step.optional);
  const wasRun = (step: Step): boolean =>
    ran.some((other) => isSameStep(other, step) && isSameFolder(findFolder(later, other), findFolder(earlier, step)));
  return earlierSteps.length > 0 && earlierSteps.every(wasRun);
}

function isSameStep(a: Step, b: Step): boolean {
  const spell = ({ words, variables }: Step): string => [...selectVariables(variables), ...words].join('\0');
  return spell(a) === spell(b);
}

function findFolder({ cwd }: CommandRecord, { folders }: Step): string | undefined {
  return cwd && !folders.some((folder) => /[~$]/.test(folder)) ? path.posix.resolve('/', cwd, ...folders) : undefined;
}

function isSameFolder(a: string | undefined, b: string | undefined): boolean {
  return a === undefined || b === undefined || a === b;
}
