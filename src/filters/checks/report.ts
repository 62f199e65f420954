import type { Problem } from '../../core/checks.js';
import { FAILED, FORMATS, NO_TESTS, NOT_STARTED, PASSED, SANDBOXED, type Format } from './formats.js';

/** The results of checks, as read from an output. */
export interface Report {
  /** The output without what task runners put before each line. */
  text: string;
  failed: Format[];
  passed: Format[];
  /** It shows a failure, or a pass, in any form. */
  showsFailure: boolean;
  showsPass: boolean;
  notStarted: boolean;
  sandboxed: boolean;
  noTests: boolean;
}

/** The task name that mise, turbo, pnpm and Compose put before each line. Log levels in brackets do not match. */
const TASK_PREFIX =
  /^(?:\[[a-z][\w:.-]*\](?<!\[warn\]) |[@\w/.-]+(?::| )(?:test|lint|build|typecheck|check)[\w:-]*: |[\w-]+-\d+ +\| )/gm;
/** Lines are cut to 600 characters: no report format needs more, and patterns are slow on long lines. */
const LONG_LINE = /^(.{600}).+/gm;

export function readReport(output: string): Report {
  const text = output.replace(LONG_LINE, '$1').replace(TASK_PREFIX, '');
  const failed = FORMATS.filter((format) => format.failed.test(text));
  const passed = FORMATS.filter((format) => !failed.includes(format) && format.passed?.test(text));
  const sandboxed = SANDBOXED.test(text);
  const notStarted = sandboxed || NOT_STARTED.test(text);
  const testsPassed = passed.some(({ kind }) => kind === 'test') && !onlySkipped(text);
  return {
    text,
    failed,
    passed,
    showsFailure: failed.length > 0 || FAILED.test(text),
    showsPass: !notStarted && (passed.length > 0 || PASSED.test(text)),
    notStarted,
    sandboxed,
    noTests: !testsPassed && NO_TESTS.test(text),
  };
}

export function showsFailedTests(output: string): boolean {
  return /fail|not ok/i.test(output) && readReport(output).failed.some(({ kind }) => kind === 'test');
}

export function listProblems({ text }: Report, formats: Format[]): Problem[] {
  const problems = formats.flatMap((format): Problem[] => {
    if (format.tool === 'go test') return listGoProblems(text);
    if (format.tool === 'jest') return listJestProblems(text);
    const found = findNames(text, format.problems);
    return format.kind === 'build' ? found.map((each) => ({ ...each, compile: true })) : found;
  });
  const distinct = [...new Map(problems.map((each) => [`${each.unit} ${each.test}`, each])).values()];
  const compiles = !formats.some(({ kind }) => kind === 'build') || distinct.some((each) => each.compile);
  return compiles ? distinct : [...distinct, { compile: true }];
}

export function listPasses({ text, failed, passed }: Report): Problem[] {
  const formats = failed.length + passed.length > 0 ? [...failed, ...passed] : FORMATS;
  return onlySkipped(text) ? [] : formats.flatMap((format) => findNames(text, format.passes));
}

/** The command lines that npm, yarn, bun, mise, task, just or make printed before running them. */
export function listEchoes({ text }: Report): string[] {
  const echoes = text.match(/^(?:[>$] |task: \[\S+\] )?[\w./][\w./=-]*(?: [^\n…]*)?$/gm) ?? [];
  // make and just echo commands without a prefix, so only the first line of the output can be taken for one.
  return echoes.flatMap((echo, index) => {
    const command = echo.replace(/^(?:[>$] |task: \[\S+\] )/, '');
    return command !== echo || (index === 0 && text.startsWith(echo)) ? command : [];
  });
}

function findNames(text: string, patterns: RegExp[] = []): Problem[] {
  return patterns.flatMap((pattern) =>
    Array.from(text.matchAll(pattern), ({ groups }) => ({
      unit: groups?.unit?.replace(/^\.\//, ''),
      test: groups?.test,
    })),
  );
}

/** Go prints `ok` for a package whose tests were all skipped. */
function onlySkipped(text: string): boolean {
  return /^--- SKIP: /m.test(text) && /^=== RUN /.test(text) && !/^ *--- PASS: /m.test(text);
}

/** Go prints a package's FAIL line after those of its tests. */
function listGoProblems(text: string): Problem[] {
  const problems: Problem[] = [];
  let tests: string[] = [];
  for (const [, test, unit, broken] of text.matchAll(/^(?: {0,16}--- FAIL: ([^\s/]+)|FAIL\t(\S+)( \[)?)/gm)) {
    if (test) tests.push(test);
    else if (!broken) {
      if (tests.length === 0) problems.push({ unit });
      for (const each of tests) problems.push({ unit, test: each });
      tests = [];
    }
  }
  return [...problems, ...tests.map((test) => ({ test }))];
}

/** Jest prints a file's FAIL line before those of its tests. */
function listJestProblems(text: string): Problem[] {
  const problems: Problem[] = [];
  let unit: string | undefined;
  for (const [, file, test] of text.matchAll(/^(?: ?FAIL (\S+)| {2}● (?!Console$|Test suite failed)(.+))/gm)) {
    unit = file ?? unit;
    problems.push({ unit, test });
  }
  const withTests = new Set(problems.flatMap((each) => (each.test ? each.unit : [])));
  return problems.filter((each) => each.test ?? !withTests.has(each.unit));
}
