/** Decides whether one command repeats another. Checks are compared more loosely, in settle.ts. */
import path from 'node:path';
import type { CommandRecord } from '../core/records.js';
import { wasCutShort } from '../filters/checks/outcomes.js';
import { selectVariables } from '../filters/checks/scope.js';
import { parseSteps, type Step } from '../filters/command-line.js';

/** A command, prepared for comparing with others. */
export interface ParsedCommand {
  record: CommandRecord;
  steps: Step[];
}

/** A cache, since a thread repeats a few command lines. */
const parsed = new Map<string, Step[]>();
const MAX_PARSED = 1000;

export function toParsedCommand(record: CommandRecord): ParsedCommand {
  if (parsed.size >= MAX_PARSED) parsed.clear();
  const steps = parsed.get(record.command) ?? parseSteps(record.command);
  parsed.set(record.command, steps);
  return { record, steps };
}

/** Whether `later` ran every step of `earlier`, in the same folder and with the same variables. */
export function repeats(later: ParsedCommand, earlier: ParsedCommand): boolean {
  const { running, exitCode, command } = later.record;
  // A run that timed out, was killed or never started says nothing about one that ended otherwise.
  if (running || (wasCutShort(later.record) && exitCode !== earlier.record.exitCode)) return false;
  // After a failure, the steps past the first may not have run.
  const sameSteps = later.steps.length === earlier.steps.length;
  const reached = exitCode === 0 || sameSteps ? later.steps : later.steps.slice(0, 1);
  const ran = command === earlier.record.command ? later.steps : reached.filter((step) => !step.optional);
  const wasRun = (step: Step): boolean =>
    ran.some((other) => isSameStep(other, step) && isSameFolder(findFolder(later, other), findFolder(earlier, step)));
  return earlier.steps.length > 0 && earlier.steps.every(wasRun);
}

function isSameStep(a: Step, b: Step): boolean {
  const spell = ({ words, variables }: Step): string => [...selectVariables(variables), ...words].join('\0');
  return spell(a) === spell(b);
}

function findFolder({ record }: ParsedCommand, { folders }: Step): string | undefined {
  const known = record.cwd && !folders.some((folder) => /[~$]/.test(folder));
  return known ? path.posix.resolve('/', record.cwd ?? '', ...folders) : undefined;
}

function isSameFolder(a: string | undefined, b: string | undefined): boolean {
  return a === undefined || b === undefined || a === b;
}
