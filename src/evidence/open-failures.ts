import path from 'node:path';
import type { Check, Problem } from '../core/checks.js';
import { splitWords } from '../filters/checks/programs.js';
import type { CheckRun } from './check-runs.js';
import { listOpenProblems } from './settle.js';

/** A failed check, and those of its problems that nothing has settled. */
export interface OpenFailure {
  run: CheckRun;
  check: Check;
  problems: Problem[];
}

/** Stands among the words of a failure to compile, which a run of any test may settle. */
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

  /** All that `later` can have an effect on, and perhaps more. */
  findCandidates(later: Check): OpenFailure[] {
    // Splitting a run's names costs more than a few comparisons.
    if (this.all.size < 10) return [...this.all];
    const selections = later.scopes.flatMap(({ targets, names, limits }) =>
      (targets.length > 0 ? targets : ['']).flatMap((target) => {
        const place = [...splitName(target), ...splitWords(limits.join(' '))];
        return names.length > 0 ? [[...place, COMPILE], ...names.map(splitWords), names.flatMap(splitWords)] : [place];
      }),
    );
    const failed = later.problems.map(({ test, unit }) => test ?? unit ?? '');
    const named = [...later.passedUnits, ...later.passedTests, ...failed].map(splitName);
    const found = [...selections, ...named].map((words) => this.#findRarest([...words, ...later.variables]));
    return [...new Set([...new Set(found)].flatMap((each) => [...each]))];
  }

  #findRarest(words: string[]): Set<OpenFailure> {
    let rarest = this.all;
    for (const word of words) {
      const holders = this.#byWord.get(word) ?? new Set();
      if (holders.size < rarest.size) rarest = holders;
    }
    return rarest;
  }
}

function listWords({ kind, folder, variables, scopes, problems }: Check): Set<string> {
  const texts = [
    folder,
    ...scopes.flatMap(({ targets, names, limits }) => [...targets, ...names, ...limits]),
    ...problems.map(({ unit = '', test = '' }) => `${unit} ${test}`),
  ];
  const compile = kind === 'build' || problems.some((each) => each.compile) ? [COMPILE] : [];
  return new Set([...splitWords(texts.join(' ')), ...variables, ...compile]);
}

/** The words of a path's last part, which is the same from any folder. */
function splitName(name: string): string[] {
  return splitWords(path.posix.basename(path.posix.normalize(name)));
}
