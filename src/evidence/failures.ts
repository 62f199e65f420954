import type { CommandRecord } from '../core/records.js';
import { isFileRead, isOwnAnswer, stepsOf } from '../filters/command-line.js';
import type { Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { isCheck, isCheckStep, repeats, retries, runOf, type Run } from './reruns.js';
import { commandsFor, type ThreadCommand } from './thread-commands.js';

export interface FailingCheck {
  run: ThreadCommand;
  /** The tests that still fail, if the output names them. */
  tests: string[];
}

/**
 * The thread's failed builds, tests, lints and type checks that nothing has settled, oldest first, one for each
 * distinct problem. With `before`, as they stood before that position.
 */
export function failingChecks(store: Store, thread: number, before = Infinity): FailingCheck[] {
  const commands = commandsFor(store, thread).filter((each) => each.thread !== thread || each.position < before);
  return unresolvedFailures(commands)
    .filter((run) => isCheck(runOf(run.record)))
    .map((run) => ({ run, tests: [] }));
}

/** The check that the thread ran most, and its last pass. `command` holds only checking steps. */
export function usualCheck(store: Store, thread: number): { command: string; passed: ThreadCommand } | undefined {
  const passed = lastUsualPass(commandsFor(store, thread));
  const command = passed && checkSteps(passed.record.command);
  return passed && command ? { command, passed } : undefined;
}

/** The build, test, lint or type check in a command line, without `cd`, pipes and other steps. */
export function checkSteps(command: string): string | undefined {
  const checks = stepsOf(command).filter(isCheckStep);
  return checks.map((step) => step.words.join(' ')).join(' && ') || undefined;
}

/** The failed commands of a stretch of history that no later command ran again, oldest first. */
export function unresolvedFailures<C extends Stored<CommandRecord>>(commands: C[]): C[] {
  const unresolved: C[] = [];
  const later = new Map<string, { run: Run; passed: boolean }>();
  for (const stored of commands.toReversed()) {
    const { command, cwd } = stored.record;
    const key = `${cwd}\0${command}`;
    // A run with no verdict settles nothing.
    if (!(stored.failed || stored.passed) || later.has(key) || isFileRead(command) || isOwnAnswer(command)) continue;
    const run = runOf(stored.record);
    const settles = (other: { run: Run; passed: boolean }): boolean =>
      repeats(other.run, run) || (other.passed && retries(other.run, run));
    if (stored.failed && ![...later.values()].some(settles)) unresolved.push(stored);
    later.set(key, { run, passed: stored.passed });
  }
  return unresolved.reverse();
}

/** The last passing run of the check that the thread ran most, counting a run of several steps for more. */
function lastUsualPass<C extends Stored<CommandRecord>>(commands: C[]): C | undefined {
  const checks = new Map<string, { weight: number; passed?: C }>();
  for (const stored of commands) {
    const run = runOf(stored.record);
    if (!isCheck(run)) continue;
    const key = JSON.stringify(run.steps.map((step) => step.words));
    const { weight = 0, passed } = checks.get(key) ?? {};
    checks.set(key, {
      weight: weight + run.steps.length,
      passed: stored.passed ? stored : passed,
    });
  }
  const passing = [...checks.values()].filter((each) => each.passed).reverse();
  return passing.sort((a, b) => b.weight - a.weight)[0]?.passed;
}
