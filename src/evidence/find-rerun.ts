/** Finds the later run that supersedes a command. Checks are matched by settle.ts, other commands by reruns.ts. */
import type { Check, CheckFacts, Problem } from '../core/checks.js';
import { sanitize } from '../core/frame.js';
import type { CommandRecord, Verdict } from '../core/records.js';
import { listThreadsOnBranch } from '../store/checks.js';
import { listPlaces, type Place } from '../store/entries.js';
import { recordByKey, type Stored } from '../store/records.js';
import { listCommandsWith } from '../store/search.js';
import type { Store } from '../store/store.js';
import { CheckRuns, type CheckRun } from './check-runs.js';
import type { TreeReader } from './freshness.js';
import { listSteps, repeats } from './reruns.js';
import { coversCheck, findEffect, listOpenProblems, type Effect } from './settle.js';

export interface Rerun {
  rerun: Stored<CommandRecord>;
  /** Set if `rerun` fixed the failure, but the latest run failed in another way. */
  laterFailure?: Stored<CommandRecord>;
}

type OpenProblem = [Check, Problem];

/** Enough to find a command among thousands. */
const SEARCHED_WORDS = 12;

/** The later run in the command's workspace whose result replaces this one's. */
export function findRerun(
  store: Store,
  command: Stored<CommandRecord>,
  { thread, position }: Pick<Place, 'thread' | 'position'>,
  treeFor?: TreeReader,
): Rerun | undefined {
  const runs = openRuns(store);
  const run = { key: command.key, thread, position, at: command.record.at };
  const checks = runs.readChecks(run);
  const problems = listProblems(checks);
  if (problems.length > 0) return findSettlingRun(runs, run, problems, treeFor);
  const counts = (later: CheckRun): boolean => runs.follows(later, run) && !runs.wasUndone(later, run, treeFor);
  if (checks.length > 0 && !command.failed) {
    const isCovered = (check: Check, later: CheckRun): boolean =>
      runs
        .readChecks(later)
        .some((each) => coversCheck(each, check) && (each.outcome !== 'unknown' || !command.passed));
    const last = runs
      .listAfter(run)
      .findLast((later) => checks.every((check) => isCovered(check, later)) && counts(later));
    return last && { rerun: runs.readCommand(last) };
  }
  for (const other of listNearMatches(store, command.record, listThreadsOnBranch(store, thread))) {
    // A run with no verdict settles no failure.
    if (other.key === command.key || (command.failed && !other.failed && !other.passed)) continue;
    if (!repeats(other.record, command.record)) continue;
    const places = listPlaces(store, other.key).filter((each) => each.live);
    const place = places.find((each) => each.thread === thread) ?? places[0];
    if (place && counts({ ...place, key: other.key, at: other.record.at })) return { rerun: other };
  }
  return undefined;
}

/** The open failure in these threads that a new, unsaved command has fixed or repeated. */
export function findPreviousFailure(
  store: Store,
  record: CommandRecord,
  { verdict, facts }: { verdict: Verdict | null; facts?: CheckFacts },
  threads: number[],
): Stored<CommandRecord> | undefined {
  if (!facts?.checks.length) {
    for (const other of listNearMatches(store, record, threads)) {
      if (!repeats(record, other.record)) continue;
      if (other.failed) return other;
      if (other.passed && repeats(other.record, record)) return undefined;
    }
    return undefined;
  }
  const runs = openRuns(store);
  const isAffected = (problem: OpenProblem): boolean => {
    const effect = findFirstEffect(problem, facts.checks);
    return verdict === 'passed' ? effect === 'fixed' : effect !== undefined;
  };
  const failures = runs.listInThreads(threads, 0).filter((run) => run.failed && (run.at ?? 0) <= Date.now());
  const previous = failures.findLast((run) => listProblems(runs.readChecks(run)).every(isAffected));
  if (!previous || findSettlingRun(runs, previous, listProblems(runs.readChecks(previous)))) return undefined;
  return runs.readCommand(previous);
}

/** Cached, because the results of one search mostly need the same runs. */
function openRuns(store: Store): CheckRuns {
  return store.remember('check runs', () => new CheckRuns(store));
}

function findSettlingRun(
  runs: CheckRuns,
  run: CheckRun,
  problems: OpenProblem[],
  treeFor?: TreeReader,
): Rerun | undefined {
  const later = runs.listAfter(run);
  const listEffects = (each: CheckRun, among: OpenProblem[]): (Effect | undefined)[] => {
    const effects = among.map((problem) => findFirstEffect(problem, runs.readChecks(each)));
    return effects.some(Boolean) && !runs.wasUndone(each, run, treeFor) ? effects : [];
  };
  const untouched = new Set(problems);
  let unfixed = problems;
  let lastFailure: CheckRun | undefined;
  for (const [index, each] of later.entries()) {
    const effects = listEffects(each, unfixed);
    if (effects.length === 0) continue;
    if (effects.some((effect) => effect && effect !== 'fixed')) lastFailure = each;
    for (const [at, problem] of unfixed.entries()) if (effects[at]) untouched.delete(problem);
    unfixed = unfixed.filter((_, at) => effects[at] !== 'fixed');
    if (unfixed.length > 0) continue;

    const last = later.slice(index + 1).findLast((other) => listEffects(other, problems).length > 0) ?? each;
    const [fix, latest] = [runs.readCommand(each), runs.readCommand(last)];
    const failedOtherwise = latest.failed && fix.passed && !listEffects(last, problems).includes('again');
    return failedOtherwise ? { rerun: fix, laterFailure: latest } : { rerun: latest };
  }
  return lastFailure && untouched.size === 0 ? { rerun: runs.readCommand(lastFailure) } : undefined;
}

function listProblems(checks: Check[]): OpenProblem[] {
  const failures = checks.filter(({ outcome }) => outcome === 'failed');
  return failures.flatMap((check) => listOpenProblems(check).map((problem): OpenProblem => [check, problem]));
}

function findFirstEffect([failure, problem]: OpenProblem, later: Check[]): Effect | undefined {
  return later.map((check) => findEffect(problem, failure, check)).find(Boolean);
}

/** The commands that have the words of this one's last step, newest first. */
function* listNearMatches(store: Store, record: CommandRecord, threads: number[]): Generator<Stored<CommandRecord>> {
  const step = listSteps(sanitize(record.command)).at(-1);
  // Only ASCII words are sure to be indexed as they are written.
  const words = (step?.words.join(' ').match(/[A-Za-z\d\u0080-\uffff]+/g) ?? []).filter((word) => /^\w+$/.test(word));
  if (words.length === 0) return;
  for (const key of listCommandsWith(store, words.slice(0, SEARCHED_WORDS), threads))
    yield recordByKey(store, key) as Stored<CommandRecord>;
}
