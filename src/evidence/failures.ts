import type { CommandRecord } from '../core/records.js';
import { isFileRead, isOwnAnswer } from '../filters/command-line.js';
import type { Stored } from '../store/records.js';
import { isCheck, repeats, retries, runOf, type Run } from './reruns.js';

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
export function usualCheck<C extends Stored<CommandRecord>>(commands: C[]): C | undefined {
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
