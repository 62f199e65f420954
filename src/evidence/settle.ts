/** Decides whether a later check fixes or repeats a problem of an earlier one. */
import path from 'node:path';
import type { Check, Problem, Scope } from '../core/checks.js';
import { splitWords } from '../filters/checks/programs.js';

/** The problem is `fixed`, appears `again`, or the later check covered it and failed `otherwise`. */
export type Effect = 'fixed' | 'again' | 'otherwise';

/** A scope with the folder that its paths start from. */
type ScopeInFolder = Scope & { folder: string };

const COMPILERS = new Map([
  ['.go', 'go'],
  ['.rs', 'cargo'],
  ['.cs', 'dotnet'],
]);
const COMPILES = /^(?:go|cargo|dotnet|swift|mvn|gradle|sbt|mix|zig|bazel)(?= |langci)/;
const LATER_PHASE = /^(mvn|gradle) (?:test|check|build|package|verify|install)$/;
const EARLIER_PHASE = /[ :](?:test|compile\w*)$/;
const TEST_FILE = /_test\.\w+$|(?:^|\/)tests?\/|Tests?\.\w+$/;
const NESTED_WORKTREE = /\/\.?worktrees\/[^/]+/g;

/** A failure's problems. If its output names none, it has one anonymous problem. */
export function listOpenProblems(failure: Check): Problem[] {
  return failure.problems.length > 0 ? failure.problems : [{}];
}

export function findEffect(problem: Problem, failure: Check, later: Check): Effect | undefined {
  if (!isComparable(failure, later)) return undefined;
  const compiles = problem.compile === true || failure.kind === 'build';
  const fits = (wide: Scope, narrow: Scope): boolean =>
    isSameTool(wide, narrow) || (compiles && compilesToo(later, wide, narrow, problem));
  const pairs = pairScopes(later, failure, fits);
  if (pairs.length === 0) return undefined;
  if (showsAgain(later, problem)) return 'again';
  if (pairs.some(([wide, narrow]) => reportsPassed(later, wide, narrow, problem))) return 'fixed';
  if (later.outcome === 'unknown' || !pairs.some(([wide, narrow]) => reaches(wide, narrow, problem))) return undefined;
  if (later.outcome !== 'failed') return 'fixed';
  const broken = later.problems.some((each) => each.compile);
  // Tests that did not compile did not run.
  if (broken) return compiles ? 'otherwise' : undefined;
  return compiles && later.problems.length > 0 ? 'fixed' : 'otherwise';
}

/** Whether `later` checked all that `earlier` did, however either ended. */
export function coversCheck(later: Check, earlier: Check): boolean {
  // A task is covered by the same task, not by just one of the tools that it ran.
  const own = { ...earlier, scopes: earlier.scopes.slice(0, earlier.scopes.length === 2 ? 2 : 1) };
  if (!isComparable(earlier, later)) return false;
  return pairScopes(later, own, isSameTool).some(([wide, narrow]) => reaches(wide, narrow, {}));
}

/** In the same checkout, and with the same variables. */
function isComparable(a: Check, b: Check): boolean {
  if (a.variables.join('\0') !== b.variables.join('\0')) return false;
  if (a.folder === b.folder) return true;
  const worktree = ({ folder }: Check): string | undefined => folder.match(NESTED_WORKTREE)?.join();
  return (isWithin(a.folder, b.folder) || isWithin(b.folder, a.folder)) && worktree(a) === worktree(b);
}

function pairScopes(
  later: Check,
  earlier: Check,
  fits: (wide: Scope, narrow: Scope) => boolean,
): [ScopeInFolder, ScopeInFolder][] {
  const pairs: [ScopeInFolder, ScopeInFolder][] = [];
  for (const wide of later.scopes)
    for (const narrow of earlier.scopes)
      if (fits(wide, narrow))
        pairs.push([
          { ...wide, folder: later.folder },
          { ...narrow, folder: earlier.folder },
        ]);
  return pairs;
}

/** A key that two tools share if one of them may run the other. */
export function nameFamily(tool: string): string {
  return `tool ${/^(?:mvn|gradle)|^[^:]*/.exec(tool)?.[0]}`;
}

function isSameTool({ tool: wide }: Scope, { tool: narrow }: Scope): boolean {
  if (wide === narrow) return true;
  // `lint` runs `lint:go`, but `test` need not run `test:e2e`.
  if (wide.endsWith(' lint') && narrow.startsWith(`${wide}:`)) return true;
  // Maven and Gradle run a task in every module, and their later phases run the earlier ones.
  const builder = LATER_PHASE.exec(wide)?.[1];
  return builder !== undefined && narrow.startsWith(builder) && EARLIER_PHASE.test(narrow);
}

/** `go test` compiles what `go build` does, but `go build` compiles no tests. */
function compilesToo({ kind }: Check, wide: Scope, narrow: Scope, { unit = '' }: Problem): boolean {
  const compiler = COMPILERS.get(path.posix.extname(unit)) ?? COMPILES.exec(narrow.tool)?.[0];
  const inTests = unit ? TEST_FILE.test(unit) : narrow.tool.endsWith('test');
  return compiler !== undefined && compiler === COMPILES.exec(wide.tool)?.[0] && !(kind === 'build' && inTests);
}

function showsAgain(later: Check, { test, unit }: Problem): boolean {
  const same = indexNames(later).failed.get(test ?? unit ?? '') ?? [];
  return same.some((each) => each.unit === unit || each.unit === undefined || unit === undefined);
}

function reportsPassed(later: Check, wide: ScopeInFolder, narrow: ScopeInFolder, problem: Problem): boolean {
  const { test, unit } = problem;
  const { tests, units } = indexNames(later);
  // A task may set modes that its command line does not show. The suite is ignored, since the output names the test.
  if (!wide.opaque && !isSubset(narrow.modes.filter(isOption), wide.modes)) return false;
  const inUnit = unit === undefined || units.size === 0 || units.has(unit) || later.outcome === 'failed';
  if (test !== undefined && tests.has(test) && inUnit) return true;
  if (unit === undefined || !isSubset(wide.limits.filter(isOption), narrow.limits)) return false;
  if (!problem.compile) return units.has(unit) && hasNames(wide, narrow, problem);
  return later.passedUnits.some((passed) => passed.endsWith(`/${path.posix.dirname(unit)}`));
}

/** Whether running the scope `wide` would reveal a problem that was found in the scope `narrow`. */
function reaches(wide: ScopeInFolder, narrow: ScopeInFolder, problem: Problem): boolean {
  const { unit, compile } = problem;
  if (wide.listed && unit !== undefined) return false;
  if ((wide.opaque || narrow.opaque) && wide.folder !== narrow.folder && wide.targets.length === 0) return false;
  const targeted =
    unit !== undefined &&
    wide.targets.some((target) => endsAlike(locate(wide, target), unit) || endsAlike(unit, target));
  const modes = targeted || compile ? narrow.modes.filter(isOption) : narrow.modes;
  if (!isSubset(modes, wide.modes) || !isSubset(wide.limits, narrow.limits)) return false;
  if (!compile && !hasNames(wide, narrow, problem)) return false;
  const roots = listRoots(wide);
  const holds = (place: string): boolean => roots.some((root) => contains(root, place));
  const byName = problem.test !== undefined && unit === undefined && wide.names.length > 0;
  return targeted || byName || (unit !== undefined && holds(locate(narrow, unit))) || listRoots(narrow).every(holds);
}

function hasNames(wide: Scope, narrow: Scope, { test, unit }: Problem): boolean {
  if (wide.names.length === 0 || (narrow.names.length > 0 && isSubset(narrow.names, wide.names))) return true;
  const name = ` ${splitWords(`${test ?? ''} ${/\.[cm]?[jt]sx?$/.test(unit ?? '') ? unit : ''}`).join(' ')} `;
  // An anchored pattern names a whole test.
  return wide.names.some((each) => {
    const part = ` ${splitWords(each).join(' ')} `;
    return part.trim() !== '' && (/\$\)?$/.test(each) ? name.endsWith(part) : name.includes(part));
  });
}

function listRoots(scope: ScopeInFolder): string[] {
  return scope.targets.length > 0 ? scope.targets.map((target) => locate(scope, target)) : [scope.folder];
}

/** Keeps the `/.` that marks a Go package without its subfolders. */
function locate({ folder, tool }: ScopeInFolder, target: string): string {
  const place = path.posix.resolve('/', folder, target);
  return target.endsWith('/.') && tool.startsWith('go') ? `${place}/.` : place;
}

function contains(root: string, place: string): boolean {
  if (!root.endsWith('/.')) return isWithin(place, root);
  return place === root || (place.endsWith('.go') && `${path.posix.dirname(place)}/.` === root);
}

export function isWithin(place: string, folder: string): boolean {
  return `${place}/`.startsWith(folder === '/' ? folder : `${folder}/`);
}

/** Runners name a file from the root of its package, which need not be the folder of the command. */
function endsAlike(place: string, unit: string): boolean {
  return place.endsWith(`/${unit}`);
}

function isOption(word: string): boolean {
  return !word.startsWith('task=');
}

function isSubset(some: string[], all: string[]): boolean {
  return some.every((each) => all.includes(each));
}

interface Names {
  failed: Map<string, Problem[]>;
  tests: Set<string>;
  units: Set<string>;
}

const namesByCheck = new WeakMap<Check, Names>();

function indexNames(check: Check): Names {
  let names = namesByCheck.get(check);
  if (names) return names;
  names = { failed: new Map(), tests: new Set(check.passedTests), units: new Set(check.passedUnits) };
  for (const problem of check.problems) {
    const name = problem.test ?? problem.unit;
    if (name !== undefined) names.failed.set(name, [...(names.failed.get(name) ?? []), problem]);
  }
  namesByCheck.set(check, names);
  return names;
}
