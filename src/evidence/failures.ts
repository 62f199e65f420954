import type { Check, Problem } from '../core/checks.js';
import { findCheckSteps, joinSteps, parseScript } from '../filters/checks/steps.js';
import type { Store } from '../store/store.js';
import { threadByKey } from '../store/threads.js';
import { toPosix } from './check-facts.js';
import { CheckRuns, type CheckRun } from './check-runs.js';
import type { TreeReader } from './freshness.js';
import { OpenFailures, type OpenFailure } from './open-failures.js';
import { findEffect, isWithin } from './settle.js';
import type { ThreadCommand } from './thread-commands.js';

export interface FailingCheck {
  run: ThreadCommand;
  /** The tests that still fail, if the output names them. */
  tests: string[];
}

const TEMPORARY = /^(?:\/private)?\/(?:tmp|var\/folders)\//;

/**
 * The thread's failed builds, tests, lints and type checks that nothing has settled, oldest first, one for each
 * distinct problem. With `treeFor`, a pass does not count if the files have since gone back to those that failed.
 */
export function failingChecks(store: Store, thread: number, treeFor?: TreeReader): FailingCheck[] {
  return store.read(() => {
    const runs = new CheckRuns(store);
    const project = toPosix(threadByKey(store, thread).cwd ?? '/');
    const open = new OpenFailures();
    const settle = (run: CheckRun, check: Check, isOwn: boolean): void => {
      for (const failure of open.findCandidates(check)) {
        if (failure.run !== run && !runs.follows(run, failure.run)) continue;
        const left = failure.problems.filter((problem) => staysOpen(problem, failure.check, check, isOwn));
        if (left.length === failure.problems.length || runs.wasUndone(run, failure.run, treeFor)) continue;
        failure.problems = left;
        if (left.length === 0) open.remove(failure);
      }
    };
    for (const run of runs.listOwn(thread)) {
      for (const check of runs.readChecks(run)) {
        settle(run, check, true);
        if (check.outcome === 'failed' && !isExperiment(check, project)) open.add(run, check);
      }
    }
    const since = [...open.all].reduce((earliest, { run }) => Math.min(earliest, run.at ?? Infinity), Infinity);
    for (const run of since < Infinity ? runs.listOthers(thread, since) : []) {
      if (open.all.size === 0) break;
      for (const check of runs.readChecks(run)) settle(run, check, false);
    }
    return groupByRun(runs, [...open.all]);
  });
}

/** The build, test, lint or type check in a command line, without `cd`, pipes and other steps. */
export function checkSteps(command: string): string | undefined {
  return joinSteps(findCheckSteps(parseScript(command))) || undefined;
}

/** A problem that the same thread shows again moves to the newer run. If another thread shows it, it stays open. */
function staysOpen(problem: Problem, failure: Check, later: Check, isOwn: boolean): boolean {
  const effect = findEffect(problem, failure, later);
  if (isOwn || effect === 'fixed') return effect === undefined;
  // Without names, the other failure may be the same one.
  return effect !== 'otherwise' || later.problems.length === 0 || failure.problems.length === 0;
}

/** Whether a check ran in a temporary folder outside the project, or depends on an unknown shell variable. */
function isExperiment({ folder, variables, scopes }: Check, project: string): boolean {
  const targets = scopes[0]?.targets ?? [];
  const places = [folder, ...targets.filter((target) => target.startsWith('/'))];
  const isScratch = (place: string): boolean =>
    TEMPORARY.test(`${place}/`) && !isWithin(place, project) && !isWithin(project, place);
  return (
    [folder, ...variables, ...targets].some((word) => word.includes('$') && !word.includes('$(')) ||
    places.some(isScratch)
  );
}

function groupByRun(runs: CheckRuns, failures: OpenFailure[]): FailingCheck[] {
  const rows = new Map<number, FailingCheck>();
  for (const { run, problems } of failures) {
    const { thread, position } = run;
    const row = rows.get(run.key) ?? { run: { ...runs.readCommand(run), thread, position }, tests: [] };
    row.tests = [...new Set([...row.tests, ...problems.flatMap(({ test }) => test ?? [])])];
    rows.set(run.key, row);
  }
  return [...rows.values()];
}
