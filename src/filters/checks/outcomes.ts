/** Decides how each check in a command line ended: by the exit code if that reflects the check, else by the output. */
import type { CheckOutcome } from '../../core/checks.js';
import type { CommandRecord } from '../../core/records.js';
import { answersByStatus, type Pipeline } from '../command-line.js';
import { mentionsError } from '../excerpt.js';
import type { Format } from './formats.js';
import { assumeTests } from './programs.js';
import { listEchoes, listProblems, readReport, type Report } from './report.js';
import { findCheckSteps, parseScript, type CheckStep } from './steps.js';

export interface JudgedStep extends CheckStep {
  outcome: CheckOutcome;
  /** The report formats in which the output shows its failure. */
  failures: Format[];
  /** The checks in the command lines that a task runner echoed. */
  inner: CheckStep[];
}

export interface CheckResults {
  pipelines: Pipeline[];
  steps: JudgedStep[];
  report: Report;
}

/** These print nothing when they pass. */
const SILENT =
  /^(?:go (?:build|vet|test -c)|golangci-lint run|staticcheck|tsc|tsgo|vue-tsc|eslint|stylelint|flake8|shellcheck|actionlint|javac|cargo fmt)$/;
/** What a task runner or a host prints around a task. */
const BANNER = /^(?:\s*$|[>$] |npm (?:warn|notice) |yarn run |Done in |Finished in |Shell cwd was reset )/;
/** Steps that do not fail. */
const HARMLESS = /^(?:echo|printf|export|set|source|\.|sleep|true|pwd|unset|mkdir|\})$/;

/** Undefined for a command that checks nothing. */
export function judgeChecks(record: CommandRecord, output: string): CheckResults | undefined {
  const pipelines = parseScript(record.command);
  const named = findCheckSteps(pipelines);
  const assumed = pipelines.flatMap((pipeline) => {
    const invocation = named.length === 0 && assumeTests(pipeline.words);
    return invocation ? { ...invocation, pipeline } : [];
  });
  if (named.length === 0 && assumed.length !== 1) return undefined;
  const report = readReport(output);
  if (named.length === 0 && ![...report.failed, ...report.passed].some(({ kind }) => kind === 'test')) return undefined;

  const found = [...named, ...assumed];
  const tasks = found.filter((step) => step.task !== undefined);
  const echoed = tasks.length > 0 ? listEchoes(report).flatMap((echo) => findCheckSteps(parseScript(echo))) : [];
  const steps = found.map((step): JudgedStep => {
    const inner = step.task === undefined ? [] : echoed.filter((each) => tasks.length === 1 || each.kind === step.kind);
    const outcome = readStatus(record, pipelines, pipelines.indexOf(step.pipeline), report);
    return { ...step, outcome, failures: [], inner };
  });
  const results = { pipelines, steps, report };
  attributeFailures(record, results);
  for (const step of steps) if (step.outcome === 'unknown') step.outcome = readOutput(record, step, results);
  passEarlierSteps(results);
  for (const step of steps) if (step.outcome !== 'failed' && ranNoTests(step, report)) step.outcome = 'unknown';
  return results;
}

/** Whether the exit code of the whole command line can only be 0 if that of this pipeline's first program is. */
export function reachesExitCode(pipelines: Pipeline[], index: number): boolean {
  const stopsOnError = isOptionOn(pipelines, index, / ([-+])\w*e/g);
  const stopsAfterFailure = ({ operator }: Pipeline): boolean =>
    operator === '&&' || (operator === ';' && stopsOnError);
  return (
    hasOwnStatus(pipelines, index) &&
    pipelines[index]?.operator !== '||' &&
    pipelines.slice(index + 1).every(stopsAfterFailure)
  );
}

function hasOwnStatus(pipelines: Pipeline[], index: number): boolean {
  return pipelines[index]?.stages.length === 0 || isOptionOn(pipelines, index, / ([-+])\w*o pipefail/g);
}

/** Whether the last `set` of a shell option before this pipeline turned it on. The pattern captures the sign. */
function isOptionOn(pipelines: Pipeline[], index: number, option: RegExp): boolean {
  const settings = pipelines.slice(0, index).flatMap(({ words }) => (words[0] === 'set' ? words : []));
  return [...settings.join(' ').matchAll(option)].at(-1)?.[1] === '-';
}

/** Reads the outcome from the exit code, or from an echo of it, as in `&& echo OK` and `; echo "exit $?"`. */
function readStatus({ exitCode }: CommandRecord, pipelines: Pipeline[], index: number, report: Report): CheckOutcome {
  if (exitCode === 0 && reachesExitCode(pipelines, index)) return 'passed';
  const next = pipelines[index + 1];
  if (next?.words[0] !== 'echo' || !hasOwnStatus(pipelines, index)) return 'unknown';
  const [prefix = '', after] = next.words.slice(1).join(' ').split('$?');
  const lines = report.text.split('\n');
  if (after === undefined) return next.operator === '&&' && prefix && lines.includes(prefix) ? 'passed' : 'unknown';
  const codes = lines.flatMap(
    (line) => (line.startsWith(prefix) && /^\d+$/.exec(line.slice(prefix.length))?.[0]) || [],
  );
  if (codes.length !== 1) return 'unknown';
  return codes[0] === '0' ? 'passed' : 'failed';
}

/** Attributes each failure in the output to the step that most likely printed it. */
function attributeFailures(record: CommandRecord, { pipelines, steps, report }: CheckResults): void {
  for (const format of report.failed) {
    // A script can hide its tests' exit code, so failed tests count even under exit 0.
    const suspects = steps.filter(
      (step) => step.outcome !== 'passed' || (format.kind === 'test' && step.kind !== 'build'),
    );
    const step = pickLikelyStep(suspects, format, report);
    if (!step || (report.notStarted && !namesCode(report, format))) continue;
    step.failures.push(format);
    step.outcome = 'failed';
  }
  if (steps.some((step) => step.outcome === 'failed') || report.notStarted || wasCutShort(record)) return;
  const { exitCode, failed, command } = record;
  const exitedBadly = failed === true || (Boolean(exitCode) && !(exitCode === 1 && answersByStatus(command)));
  // If the command line has steps that are not checks, a failure in an unknown format may come from one of them.
  const others = pipelines.filter(
    (each) => !HARMLESS.test(each.words[0] ?? '') && !steps.some((step) => step.pipeline === each),
  );
  const suspects = steps.filter(
    (step) => step.outcome === 'unknown' && (steps.length === 1 || !hasPassLine(step, report)),
  );
  const errorLines = report.text.split('\n').filter((line) => mentionsError(line));
  const named = suspects.findLast(({ task }) => task && errorLines.some((line) => line.includes(task)));
  const step = named ?? (others.length === 0 ? suspects[0] : undefined);
  if (step && (exitedBadly || report.showsFailure) && !ranNoTests(step, report)) step.outcome = 'failed';
}

/** Whether the failure names a test or a source file, which shows that the code is at fault. */
function namesCode(report: Report, format: Format): boolean {
  if (report.sandboxed && format.kind === 'test') return false;
  return listProblems(report, [format]).some(({ test, unit = '' }) => test !== undefined || /\.\w+$/.test(unit));
}

function pickLikelyStep(steps: JudgedStep[], format: Format, report: Report): JudgedStep | undefined {
  const isTool = (step: JudgedStep): boolean => [step, ...step.inner].some(({ tool }) => tool === format.tool);
  const fitting = [
    steps.filter(isTool),
    steps.filter((step) => step.kind === format.kind),
    // Any check can fail to compile, and a task can run anything.
    steps.filter((step) => format.kind === 'build' || (step.task !== undefined && !hasPassLine(step, report))),
    steps.filter((step) => step.task !== undefined),
  ].find((each) => each.length > 0);
  if (format.kind !== 'test') return fitting?.[0];
  // Prefers the last test run, but one that follows `&&` may not have started, so a FAIL line must name it.
  return (
    fitting?.findLast((step) => step.pipeline.operator !== '&&' || step.args.some((word) => mentions(report, word))) ??
    fitting?.[0]
  );
}

function mentions({ text }: Report, word: string): boolean {
  const name = word.replace(/^\.\/|\/\.\.\.$/g, '');
  return /^\w/.test(name) && text.split('\n').some((line) => line.includes('FAIL') && line.includes(name));
}

/** The outcome of a step whose status is hidden and to which no failure belongs. */
function readOutput(record: CommandRecord, step: JudgedStep, results: CheckResults): CheckOutcome {
  const { steps, report } = results;
  const { stages } = step.pipeline;
  const failed = steps.filter((each) => each.outcome === 'failed');
  const unexplained = (report.showsFailure || report.notStarted) && failed.length === 0;
  if (record.running || wasCutShort(record) || unexplained || failed.some(({ kind }) => kind === step.kind))
    return 'unknown';
  const tools = step.task === undefined ? [step] : step.inner.filter((each) => each.task === undefined);
  const silent = tools.length > 0 && tools.every(({ tool }) => SILENT.test(tool));
  if (!silent && mayLackEnd(step, report)) return 'unknown';
  if (hasPassLine(step, report) && (showsEnd(stages) || searchesForFailures(step))) return 'passed';
  if (!wasSilent(record, step, results)) return 'unknown';
  if (silent && showsEnd(stages)) return 'passed';
  return searchesForFailures(step) ? 'quiet' : 'unknown';
}

/** Whether the step ran and printed no failure, with its output not redirected. */
function wasSilent(
  { exitCode }: CommandRecord,
  { pipeline }: JudgedStep,
  { pipelines, report }: CheckResults,
): boolean {
  const { stages, redirected, operator } = pipeline;
  const ran = exitCode === 0 ? operator !== '||' : exitCode !== null && operator === ';' && stages.length > 0;
  if (!ran || redirected || report.showsFailure || mentionsError(report.text)) return false;
  // Other steps, and a search, may have printed anything.
  return pipelines.length > 1 || !showsEnd(stages) || report.text.split('\n').every((line) => BANNER.test(line));
}

/** Marks a step as passed if a later step that is joined to it by `&&` ran. */
function passEarlierSteps({ pipelines, steps }: CheckResults): void {
  for (const [at, step] of [...steps.entries()].reverse()) {
    const next = steps[at + 1];
    if (step.outcome !== 'unknown' || !next || (next.outcome !== 'passed' && next.failures.length === 0)) continue;
    const [from, to] = [pipelines.indexOf(step.pipeline), pipelines.indexOf(next.pipeline)];
    if (from < to && reachesExitCode(pipelines.slice(0, to + 1), from)) step.outcome = 'passed';
  }
}

function hasPassLine(step: JudgedStep, report: Report): boolean {
  const tools = [step, ...step.inner].map(({ tool }) => tool);
  const isOwn = ({ kind, tool }: Format): boolean =>
    tools.includes(tool ?? '') ||
    (kind === step.kind && (step.task !== undefined || tool === undefined || kind === 'test')) ||
    step.kind === 'mixed' ||
    (kind === 'build' && step.kind !== 'test' && step.tool.startsWith('cargo'));
  return (
    report.passed.some(isOwn) ||
    (report.passed.length === 0 && report.showsPass && step.kind !== 'lint' && step.kind !== 'types')
  );
}

/** Whether these pipe stages can pass on the last lines, where failures are summed up. */
function showsEnd(stages: string[][]): boolean {
  return stages.every(([program = '']) => /^(?:tail|head|tee|cat|cut|tr|Select-Object|Out-String)$/.test(program));
}

/** Whether `head` may have cut off a failure: the output has as many lines as `head` allows, and no totals. */
function mayLackEnd({ pipeline }: JudgedStep, { text, passed }: Report): boolean {
  const head = pipeline.stages.find(([program]) => program === 'head');
  const hasTotals = passed.some(({ tool }) => tool !== 'go test' && tool !== 'cargo test' && tool !== undefined);
  if (!head || hasTotals) return false;
  return text.trimEnd().split('\n').length >= Number(/\d+/.exec(head.join(' '))?.[0] ?? 10);
}

function searchesForFailures({ kind, pipeline }: JudgedStep): boolean {
  const failure = kind === 'test' ? /fail/i : /fail|error/i;
  const filters = pipeline.stages.filter((stage) => !showsEnd([stage]));
  const letsFailuresThrough = ([program = '', ...args]: string[]): boolean =>
    /^(?:e?grep|rg|Select-String)$/.test(program) &&
    !args.some((word) => /^-\w*[cq]/.test(word)) &&
    args.some((word) => /^-\w*v/.test(word)) !== failure.test(args.join(' '));
  return filters.length > 0 && filters.every(letsFailuresThrough);
}

function ranNoTests({ kind, outcome }: JudgedStep, report: Report): boolean {
  // A search for failures hides the packages that do have tests.
  return kind === 'test' && report.noTests && !(outcome === 'quiet' && report.text.includes('[no test files]'));
}

/** Whether the command timed out, was killed or never started. 128 (git), 134 and 139 (crashes) are failures. */
export function wasCutShort({ exitCode }: CommandRecord): boolean {
  return exitCode !== null && exitCode >= 124 && exitCode <= 143 && ![128, 134, 139].includes(exitCode);
}
