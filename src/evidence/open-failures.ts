import path from 'node:path';
import type { Check, Problem } from '../core/checks.js';
import { splitWords } from '../filters/checks/programs.js';
import type { CheckRun } from './check-runs.js';
import { listOpenProblems, nameFamily } from './settle.js';

/** A failed check, and those of its problems that nothing has settled. */
export interface OpenFailure {
  run: CheckRun;
  check: Check;
  problems: Problem[];
}

/** An extra index word for compile failures, which a run of any test may settle. */
const COMPILE = ' compile';

/**
 * The open failures, found by the words in their paths and names. A narrow check is then compared only with those
 * that it can settle, and the time for a thread does not grow with the square of its failures.
 */
export class OpenFailures {
  readonly all = new Set<OpenFailure>();
  readonly #byWord = new Map<string, Set<OpenFailure>>();

  add(run: CheckRun, check: Check): void {
    const failure = { run, check, problems: listOpenProblems(check) };
    this.all.add(failure);
    for (const word of listWords(check)) this.#byWord.set(word, (this.#byWord.get(word) ?? new Set()).add(failure));
  }

  remove(failure: OpenFailure): void {
    this.all.delete(failure);
    for (const word of listWords(failure.check)) this.#byWord.get(word)?.delete(failure);
  }

  /** A superset of the failures that `later` can affect. */
  findCandidates(later: Check): OpenFailure[] {
    // Splitting a run's names costs more than a few comparisons.
    if (this.all.size < 10) return [...this.all];
    const found = listQueries(later).map((words) => this.#findRarest([...words, ...later.variables]));
    return [...new Set([...new Set(found)].flatMap((each) => [...each]))];
  }

  #findRarest(words: string[]): Set<OpenFailure> {
    let rarest = this.all;
    for (const word of words) {
      const failures = this.#byWord.get(word) ?? new Set();
      if (failures.size < rarest.size) rarest = failures;
    }
    return rarest;
  }
}

/** Lists of words. Any failure that `later` affects has all the words of at least one list. */
function listQueries({ scopes, problems, passedUnits, passedTests }: Check): string[][] {
  const failed = problems.map(({ test, unit }) => splitName(test ?? unit ?? ''));
  const units = passedUnits.map(splitName);
  const queries = [...failed, ...units].map((words) => [...words, COMPILE]);
  for (const { tool, targets, names, limits } of scopes) {
    const limitWords = splitWords(limits.join(' '));
    const places = (targets.length > 0 ? targets : ['']).map((target) => [...splitName(target), ...limitWords]);
    const selected = names.length > 0 ? names.map(splitWords) : [...places, ...units];
    for (const words of places) queries.push([...words, COMPILE]);
    for (const words of [...selected, ...failed, ...passedTests.map(splitName)])
      queries.push([...words, nameFamily(tool)]);
  }
  return queries;
}

function listWords({ kind, folder, variables, scopes, problems }: Check): Set<string> {
  const texts = [
    folder,
    ...scopes.flatMap(({ targets, names, limits }) => [...targets, ...names, ...limits]),
    ...problems.map(({ unit = '', test = '' }) => `${unit} ${test}`),
  ];
  const compile = kind === 'build' || problems.some((each) => each.compile) ? [COMPILE] : [];
  const families = scopes.map(({ tool }) => nameFamily(tool));
  return new Set([...splitWords(texts.join(' ')), ...families, ...variables, ...compile]);
}

/** The words of a path's last part, which is the same from any folder. */
function splitName(name: string): string[] {
  return splitWords(path.posix.basename(path.posix.normalize(name)));
}
