import path from 'node:path';
import type { CommandRecord } from '../core/records.js';
import { selectVariables } from '../filters/checks/scope.js';
import { isFileRead, isOwnAnswer, stepsOf, type Step } from '../filters/command-line.js';
import type { Stored } from '../store/records.js';

/** A command, prepared for comparing with others. */
export interface Run {
  record: CommandRecord;
  steps: Step[];
}

const CHECKERS =
  /(?:^|[\s/])(?:pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|tox|tsc|eslint|mypy|pyright|ruff|golangci-lint|--test|(?:go|cargo|dotnet|swift|mix|mvnw?|gradlew?|make|just|task|mise|npm|pnpm|yarn|bun|deno)(?: run)? (?:tests?|lint|check|vet|clippy|verify|typecheck|ci))(?:[\s:]|$)/;
const BUILDERS = /\b(?:build|compile|make|cmake|install)\b/;
/** Flags that take no value: those that leave a result as it is, and some that do not. */
const PLAIN_FLAGS = new Set(['--', '-x', '-s', '-count=1']);
const SWITCHES = new Set(['--test', '--run', '-race', '--strict']);
const SELECTING_FLAGS = new Set(['-k', '-t', '-run', '--grep', '--filter', '--testNamePattern', '--test-name-pattern']);

/** The same few command lines come again and again. */
const parsed = new Map<string, Step[]>();
const MOST_PARSED = 1000;

export function runOf(record: CommandRecord): Run {
  if (parsed.size >= MOST_PARSED) parsed.clear();
  const steps = parsed.get(record.command) ?? stepsOf(record.command);
  parsed.set(record.command, steps);
  return { record, steps };
}

/** Whether the command runs a project's tests, linter or type checker. */
export function isCheck({ steps }: Run): boolean {
  return steps.some(isCheckStep);
}

/** Whether `later` did all that `earlier` did: the same steps, or wider runs of them. */
export function repeats(later: Run, earlier: Run): boolean {
  if (wasCutShort(later.record, earlier.record) || earlier.steps.length === 0) return false;
  // After a failure, the steps past the first may not have run.
  const sameSteps = later.steps.length === earlier.steps.length;
  const reached = later.record.exitCode === 0 || sameSteps ? later.steps : later.steps.slice(0, 1);
  const ran = later.record.command === earlier.record.command ? later.steps : reached.filter((step) => !step.optional);
  // Beside a check, only a build is likely to be what failed; `git stash` before it need not come again.
  const isWork = (step: Step): boolean => isCheckStep(step) || BUILDERS.test(step.words.slice(0, 3).join(' '));
  const checks = isCheck(earlier) ? earlier.steps.filter(isWork) : [];
  return (checks.length > 0 ? checks : earlier.steps).every((step) =>
    ran.some((other) => sameFolder(folderOf(later, other), folderOf(earlier, step)) && covers(other, step)),
  );
}

/** Whether `later` is `earlier` again with options added, which is how a refused command is usually put right. */
export function retries(later: Run, earlier: Run): boolean {
  const extend = (step: Step, index: number): boolean => {
    const words = later.steps[index]?.words ?? [];
    return step.words.every((word, at) => words[at] === word) && (words[step.words.length]?.startsWith('-') ?? false);
  };
  return !isCheck(earlier) && earlier.steps.length > 0 && earlier.steps.every(extend);
}

export function isCheckStep(step: Step): boolean {
  return CHECKERS.test(step.words.slice(0, 5).join(' '));
}

/** A run that timed out, was killed or never started says nothing about one that ended otherwise. */
function wasCutShort({ running, exitCode }: CommandRecord, earlier: CommandRecord): boolean {
  const aborted = exitCode !== null && exitCode >= 124 && exitCode <= 143 && exitCode !== 128;
  return running === true || (aborted && exitCode !== earlier.exitCode);
}

function covers(wide: Step, narrow: Step): boolean {
  if (selectVariables(wide.variables).join() !== selectVariables(narrow.variables).join()) return false;
  if (wide.words.join('\0') === narrow.words.join('\0')) return true;
  if (!isCheckStep(wide) || !isCheckStep(narrow)) return false;
  const [outer, inner] = [selectionOf(wide), selectionOf(narrow)];
  const within = (target: string): boolean =>
    outer.targets.some((root) => {
      // Go takes a folder's subfolders only when told to.
      const folder = wide.words[0] === 'go' ? /^(.*?)\/?\.\.\.$/.exec(root)?.[1] : root;
      if (folder === undefined) return root === target;
      return folder === '' || folder === '.'
        ? !/^(?:\.\.(?:\/|$)|\/)/.test(target)
        : `${target}/`.replace('::', '/').startsWith(`${folder}/`);
    });
  return outer.rest === inner.rest && outer.names === '' && inner.targets.every(within);
}

/** Splits a check into the paths it is limited to, the test names it is limited to, and all else. */
function selectionOf({ words: [program = '', ...words] }: Step): { targets: string[]; names: string; rest: string } {
  const [targets, names, rest]: [string[], string[], string[]] = [[], [], [program]];
  words.forEach((word, index) => {
    const before = words[index - 1] ?? '';
    const isValue = /^-[^=]+$|^<$/.test(before) && !PLAIN_FLAGS.has(before) && !SWITCHES.has(before);
    if (SELECTING_FLAGS.has(word.split('=')[0] ?? '') || SELECTING_FLAGS.has(before)) names.push(word);
    else if (!isValue && !word.startsWith('-') && /[/.]|^tests$/.test(word))
      targets.push(path.posix.normalize(word).replace(/\/$/, ''));
    else if (!PLAIN_FLAGS.has(word)) rest.push(word);
  });
  return { targets: targets.length > 0 ? targets : ['.'], names: names.join(' '), rest: rest.join(' ') };
}

function folderOf({ record }: Run, { folders }: Step): string | undefined {
  const known = record.cwd && !folders.some((folder) => /[~$]/.test(folder));
  return known ? path.posix.resolve('/', record.cwd ?? '', ...folders) : undefined;
}

function sameFolder(a: string | undefined, b: string | undefined): boolean {
  return a === undefined || b === undefined || a === b;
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
