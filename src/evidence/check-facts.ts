/** What a command's checks were and how they ended, derived once when it is stored. */
import path from 'node:path';
import type { Check, CheckFacts, Scope } from '../core/checks.js';
import { sanitize } from '../core/frame.js';
import type { CommandRecord, Verdict } from '../core/records.js';
import { judgeChecks, type JudgedStep, type CheckResults } from '../filters/checks/outcomes.js';
import { splitWords } from '../filters/checks/programs.js';
import { listPasses, listProblems } from '../filters/checks/report.js';
import { readScope, selectVariables } from '../filters/checks/scope.js';
import { parseScript } from '../filters/checks/steps.js';
import { isOwnOutput, type Pipeline } from '../filters/command-line.js';
import { decideVerdict } from '../filters/verdict.js';

/** The words in the names of tasks that run a project's ordinary tests. */
const ORDINARY_TASK = /^(?:run|tests?|specs?|checks?|unit|all|ci|verify|cov|coverage|race|once|sh)$/;
/** Ways to name the folder that a command is already in. */
const SAME_FOLDER = /^\$(?:PWD|CLAUDE_PROJECT_DIR|\(pwd\)|\(git rev-parse --show-toplevel\))/;

/** `output` must be masked already. */
export function judgeCommand(record: CommandRecord, output: string): { verdict: Verdict; facts?: CheckFacts } {
  const { command } = record;
  const ending = judgeChecks(record, output);
  const verdict = decideVerdict(record, output, ending);
  const stashes = command.includes('stash') ? countStashes(parseScript(command)) : 0;
  if (record.expiredAt !== undefined || (!ending && stashes === 0)) return { verdict };
  // The facts include parts of the command line, so they are derived from its masked form.
  const masked = ending ? sanitize(command) : command;
  const kept = masked === command ? ending : judgeChecks({ ...record, command: masked }, output);
  return {
    verdict,
    facts: { checks: kept ? describeChecks(record, kept) : [], stashes, wrapped: isOwnOutput(command) },
  };
}

function describeChecks({ cwd }: CommandRecord, ending: CheckResults): Check[] {
  const { pipelines, report } = ending;
  const steps = ending.steps.filter(({ pipeline }) => {
    const at = pipelines.indexOf(pipeline);
    return countStashes(pipelines.slice(0, at)) <= 0 || countStashes(pipelines.slice(at)) >= 0;
  });
  const checks = steps.map((step): Check => ({
    kind: step.kind,
    outcome: step.outcome,
    folder: resolveFolder(cwd, step.pipeline.folders),
    variables: selectVariables(step.pipeline.variables),
    scopes: listScopes(step, ending),
    problems: listProblems(report, step.failures),
    passedUnits: [],
    passedTests: [],
  }));
  // The output does not say which of several test runs a pass belongs to, so it is credited to the narrowest.
  const tests = checks.filter(({ kind }) => kind === 'test' || kind === 'mixed');
  const narrowest = tests.find(({ scopes }) => scopes.some(({ names }) => names.length > 0)) ?? tests[0];
  if (narrowest && steps.length === ending.steps.length) {
    const passes = listPasses(report);
    const failed = new Set(checks.flatMap(({ problems }) => problems.flatMap(({ unit, test }) => [unit, test])));
    const select = (names: (string | undefined)[]): string[] =>
      [...new Set(names)].flatMap((name) => (name === undefined || failed.has(name) ? [] : name));
    narrowest.passedUnits = select(passes.map(({ unit }) => unit));
    narrowest.passedTests = select(passes.map(({ test }) => test));
  }
  return checks;
}

function listScopes(step: JudgedStep, { report }: CheckResults): Scope[] {
  const own = readScope(step);
  const failed = step.outcome === 'failed';
  const formats = failed
    ? step.failures
    : report.passed.filter(({ kind }) => step.kind === 'mixed' || kind === step.kind);
  const tools = formats.flatMap(({ tool }) => tool ?? []);
  const leaves = step.inner.filter(({ task, pipeline }) => task === undefined && pipeline.folders.length === 0);
  const echoed = (failed && leaves.length > 1 ? leaves.filter(({ tool }) => tools.includes(tool)) : leaves)
    .concat(failed ? [] : step.inner.filter(({ task }) => task !== undefined))
    .map(readScope)
    .map((scope) => ({ ...scope, limits: [...scope.limits, ...own.limits], modes: [...scope.modes, ...own.modes] }));
  const shown = step.task === undefined ? [] : tools.filter((tool) => !echoed.some((scope) => scope.tool === tool));
  // `test:e2e` runs other tests than `test` does, even with the same runner.
  const special = step.kind === 'test' && !splitWords(step.task ?? '').every((word) => ORDINARY_TASK.test(word));
  const suite = special ? [`task=${step.task}`] : [];
  const guessed = shown.map((tool): Scope => ({
    ...own,
    tool,
    limits: [...own.limits, ...suite],
    modes: [...own.modes, ...suite],
    listed: (tool === 'go test' && step.pipeline.stages.length === 0) || undefined,
  }));
  // Go's race detector matters only to a failure that it reported.
  const withoutRace = (scope: Scope): Scope => ({ ...scope, modes: scope.modes.filter((mode) => mode !== '-race') });
  const scopes = [own, ...echoed, ...guessed];
  return failed && !report.text.includes('DATA RACE') ? scopes.map(withoutRace) : scopes;
}

function countStashes(pipelines: Pipeline[]): number {
  let stashes = 0;
  for (const { words } of pipelines) {
    const [program, subcommand, action = 'push'] = words;
    if (program !== 'git' || subcommand !== 'stash') continue;
    if (/^(?:push$|save$|-)/.test(action)) stashes++;
    else if (action === 'pop' || action === 'apply') stashes--;
  }
  return stashes;
}

function resolveFolder(cwd: string | undefined, folders: string[]): string {
  const start = cwd === undefined ? '.' : toPosix(cwd);
  const home = /^\/(?:(?:Users|home)\/[^/]+|root)/.exec(start)?.[0] ?? '/~';
  const visited = [start];
  for (const folder of folders) {
    const target = toPosix(folder.replace(SAME_FOLDER, '.').replace(/^(?:~|\$HOME)(?=\/|$)/, home));
    if (target === '-') visited.push(visited.at(-2) ?? start);
    else visited.push(path.posix.join(target.startsWith('/') ? '/' : (visited.at(-1) ?? start), target));
  }
  return (visited.at(-1) ?? start).replace(/(?<=.)\/$/, '');
}

/** `C:\dev` becomes `/c/dev`, as Git Bash writes it. */
export function toPosix(folder: string): string {
  return folder.replaceAll('\\', '/').replace(/^([A-Za-z]):/, (_, drive: string) => `/${drive.toLowerCase()}`);
}
