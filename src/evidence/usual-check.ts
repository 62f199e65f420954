import path from 'node:path';
import type { Check, CheckKind } from '../core/checks.js';
import { changesFiles, findCheckSteps, joinSteps, parseScript, quoteWord } from '../filters/checks/steps.js';
import type { Store } from '../store/store.js';
import { threadByKey } from '../store/threads.js';
import { toPosix } from './check-facts.js';
import { CheckRuns, type CheckRun } from './check-runs.js';
import { isWithin } from './settle.js';
import type { ThreadCommand } from './thread-commands.js';

/** Tests weigh most. A run of some folders weighs less, and a run of named tests almost nothing. */
const KIND_WEIGHTS: Record<CheckKind, number> = { test: 1, mixed: 1, lint: 0.4, types: 0.4, build: 0.2 };
const [PARTIAL_WEIGHT, NAMED_WEIGHT] = [0.3, 0.01];

/** The check that the thread ran most, and its last pass. `command` holds only checking steps, and changes nothing. */
export function usualCheck(store: Store, thread: number): { command: string; passed: ThreadCommand } | undefined {
  const runs = new CheckRuns(store);
  const project = toPosix(threadByKey(store, thread).cwd ?? '');
  const groups = new Map<string, { weight: number; passed?: CheckRun }>();
  for (const run of runs.listOwn(thread)) {
    const checks = runs.readChecks(run);
    if (checks.length === 0 || checks.some(({ folder }) => folder !== checks[0]?.folder)) continue;
    const key = JSON.stringify(checks.map(({ folder, variables, scopes }) => [folder, variables, scopes[0]]));
    const { weight = 0, passed } = groups.get(key) ?? {};
    // Deleting first keeps the map in order of the latest run.
    groups.delete(key);
    const allPassed = checks.every(({ outcome }) => outcome === 'passed');
    groups.set(key, { weight: weight + weigh(checks), passed: allPassed ? run : passed });
  }
  for (const { passed } of [...groups.values()].reverse().sort((a, b) => b.weight - a.weight)) {
    if (!passed) continue;
    const stored = runs.readCommand(passed);
    const steps = findCheckSteps(parseScript(stored.record.command)).filter((step) => !changesFiles(step));
    const folder = runs.readChecks(passed)[0]?.folder ?? project;
    if (steps.length === 0 || folder.includes('$')) continue;
    const place = isWithin(folder, project) ? path.posix.relative(project, folder) : folder;
    const command = `${project && place ? `cd ${quoteWord(place)} && ` : ''}${joinSteps(steps)}`;
    return { command, passed: { ...stored, thread: passed.thread, position: passed.position } };
  }
  return undefined;
}

function weigh(checks: Check[]): number {
  if (checks.some(({ scopes }) => scopes[0]?.names.length)) return NAMED_WEIGHT;
  const isPartial = ({ scopes }: Check): boolean =>
    (scopes[0]?.targets ?? []).some((target) => !/^(?:\.|tests?|src)\/?$/.test(target));
  return checks.reduce((sum, check) => sum + KIND_WEIGHTS[check.kind] * (isPartial(check) ? PARTIAL_WEIGHT : 1), 0);
}
