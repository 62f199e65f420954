/** How test runners, linters and compilers report. Every pattern is tried at the start of each line. */
import type { CheckKind } from '../../core/checks.js';

export interface Format {
  /** The tool, as `recogniseChecks` names it. Absent for a form that several share. */
  tool?: string;
  kind: CheckKind;
  failed: RegExp;
  passed?: RegExp;
  /** Patterns that capture what failed, in the groups `test` and `unit`. */
  problems?: RegExp[];
  /** Patterns that capture what passed, in the same groups. */
  passes?: RegExp[];
}

const line = (...patterns: RegExp[]): RegExp =>
  new RegExp(`^(?:${patterns.map((each) => each.source).join('|')})`, 'm');
const all = (...patterns: RegExp[]): RegExp[] => patterns.map((each) => new RegExp(`^(?:${each.source})`, 'gm'));

export const FORMATS: Format[] = [
  {
    tool: 'go test',
    kind: 'test',
    failed: line(
      / {0,16}--- FAIL: /,
      /FAIL$/,
      /FAIL\t/,
      /panic: test timed out/,
      /DONE \d+ tests, .*(?:failure|error)/,
    ),
    passed: line(/ok[ \t]+\S+[ \t]+(?:\(cached\)|[\d.]+s)(?!.*no tests to run)/, /--- PASS: /, /DONE [1-9]\d* tests/),
    passes: all(/ok[ \t]+(?<unit>\S+)[ \t]+(?:\(cached\)|[\d.]+s)(?!.*no tests to run)/, /--- PASS: (?<test>[^\s/]+) /),
  },
  {
    tool: 'pytest',
    kind: 'test',
    failed: line(
      /(?:FAILED|ERROR) \S+\.py\b/,
      /=* ?(?:\d+ \w+, ){0,5}[1-9]\d* (?:failed|errors?)(?:, \d+ \w+)*(?: in \d.*| =+)$/,
      /[1-9]\d* failed(?:, \d+ \w+)*$/,
    ),
    passed: line(/=* ?[1-9]\d* passed(?:, \d+ \w+)*(?: in \d.*| =+)?$/),
    problems: all(
      /(?:FAILED|ERROR) (?<unit>\S+?\.py)(?:::(?<test>[\w:]+))?/,
      /(?<unit>\S+?\.py)::(?<test>[\w:]+)\S* (?:FAILED|ERROR)/,
    ),
    passes: all(/\S+?\.py::(?<test>[\w:]+) PASSED/, /(?<unit>\S+\.py) \.+ +\[ *\d+%\]$(?!\n[.FEsx]+ )/),
  },
  {
    tool: 'unittest',
    kind: 'test',
    failed: line(/FAILED \((?:failures|errors)=/),
    passed: line(/Ran [1-9]\d* tests? in .*\n+OK\b/),
    problems: all(/(?:FAIL|ERROR): (?<test>\w+) \(/),
    passes: all(/(?<test>test\w+) \(\S+\) \.\.\. ok$/),
  },
  {
    tool: 'jest',
    kind: 'test',
    failed: line(/Test(?:s| Suites): +[1-9]\d* failed/, / ?FAIL \S+\.[cm]?[jt]sx?\b/),
    passed: line(/Tests: +(?:\d+ \w+, ){0,3}[1-9]\d* passed, \d+ total/),
    passes: all(/ ?PASS +(?<unit>\S+\.[cm]?[jt]sx?)\b/),
  },
  {
    tool: 'vitest',
    kind: 'test',
    failed: line(/ *(?:Test Files|Tests) {2,}[1-9]\d* failed/, / +Errors {2}[1-9]\d* error/, / FAIL {2}\S/),
    passed: line(/ *Tests {2,}[1-9]\d* passed/),
    problems: all(/ ?FAIL {2}(?:\|\S+\| +)?(?<unit>\S+\.[cm]?[jt]sx?)(?: > (?<test>.+))?/),
    passes: all(/ ?✓ (?:\|\S+\| +)?(?<unit>\S+\.[cm]?[jt]sx?) +\(\d+ tests?\)/),
  },
  {
    tool: 'mocha',
    kind: 'test',
    failed: line(/ *[1-9]\d* failing$/),
    passed: line(/ *[1-9]\d* passing\b/),
    problems: all(/ {2}\d+\) .+\n(?: {7,}.+\n){0,5}? {7,}(?<test>\S.*):$/),
  },
  {
    tool: 'node --test',
    kind: 'test',
    failed: line(/(?:#|ℹ) (?:fail|cancelled) [1-9]/, /not ok \d/),
    passed: line(/(?:#|ℹ) pass +[1-9]/),
    problems: all(/ *not ok \d+ - (?<test>.+)/, / *✖ (?<test>.+) \([\d.]+ms\)$/),
  },
  {
    tool: 'bun test',
    kind: 'test',
    failed: line(/ *[1-9]\d* fail$/, /\(fail\) /),
    passed: line(/ *[1-9]\d* pass$/),
    problems: all(/\(fail\) (?<test>.+?)(?: \[[\d.]+m?s\])?$/),
  },
  {
    tool: 'playwright test',
    kind: 'test',
    failed: line(/ {2}[1-9]\d* failed$/),
    passed: line(/ +[1-9]\d* passed \(\d/),
    problems: all(/ +\d+\) (?:\[.+?\] › )?(?<unit>\S+?):\d+:\d+ › (?<test>[^─\n]*[^─\s])/),
  },
  {
    tool: 'cargo test',
    kind: 'test',
    failed: line(/test result: FAILED/, /test \S+ \.\.\. FAILED/, /error: test (?:run )?failed/),
    passed: line(/test result: ok\. [1-9]/, / *Summary \[.*\] +\d+ tests? run: [1-9]\d* passed/),
    problems: all(
      /test (?<test>\S+) \.\.\. FAILED/,
      /---- (?<test>\S+) stdout ----/,
      / +FAIL \[.*\] \S+ (?<test>\S+)$/,
    ),
    passes: all(/test (?<test>\S+) \.\.\. ok$/),
  },
  {
    tool: 'rspec',
    kind: 'test',
    failed: line(/\d+ examples?, (?:[1-9]\d* failures?|.*[1-9]\d* errors? occurred)/),
    passed: line(/[1-9]\d* examples?, 0 failures/),
    problems: all(/rspec (?:\.\/)?(?<unit>[^\s:]+):\d+ # (?<test>.+)/),
  },
  {
    tool: 'rails test',
    kind: 'test',
    failed: line(/\d+ runs, \d+ assertions, (?!0 failures, 0 errors)/),
    passed: line(/[1-9]\d* runs, \d+ assertions, 0 failures, 0 errors/),
    problems: all(/(?:Failure|Error):\n(?<test>[\w:]+#\w+)/),
  },
  {
    tool: 'phpunit',
    kind: 'test',
    failed: line(/(?:FAILURES|ERRORS)!$/, /Tests: \d+, Assertions: \d+, (?:Errors|Failures)/),
    passed: line(/OK \([1-9]\d* tests?,/, /OK, but /),
    problems: all(/\d+\) (?<test>[\w\\]+::\w+)/),
  },
  {
    tool: 'dotnet test',
    kind: 'test',
    failed: line(/Failed! +- Failed:/, /Test Run Failed\./, /Test summary: total: \d+, failed: [1-9]/),
    passed: line(/Passed! +- Failed:/, /Test Run Successful\./, /Test summary: total: [1-9]\d*, failed: 0/),
    problems: all(/ {2}Failed (?<test>[\w.]+).* \[/),
  },
  {
    tool: 'mvn test',
    kind: 'test',
    failed: line(/(?:\[\w+\] )?Tests run: \d+, (?!Failures: 0, Errors: 0)Failures/),
    passed: line(/(?:\[\w+\] )?Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: \d+$/),
    problems: all(/\[ERROR\] {3}(?<test>\w+\.\w+)(?::\d+| »)/),
  },
  {
    tool: 'gradle test',
    kind: 'test',
    failed: line(/\d+ tests? completed, [1-9]\d* failed/, /[\w.]+ > .+ FAILED$/),
    problems: all(/(?<test>[\w.]+ > .+) FAILED$/),
  },
  {
    tool: 'mix test',
    kind: 'test',
    failed: line(/(?:\d+ \w+, ){0,2}\d+ tests?, [1-9]\d* failures?/),
    passed: line(/(?:\d+ \w+, ){0,2}[1-9]\d* tests?, 0 failures/),
    problems: all(/ +\d+\) test (?<test>.+) \([\w.]+\)$/),
  },
  {
    tool: 'swift test',
    kind: 'test',
    failed: line(
      /\s{0,4}Executed \d+ tests?, with (?:\d+ tests? skipped and )?[1-9]\d* failure/,
      /\*\* TEST FAILED/,
      /\S+ +Test run with .* failed/,
    ),
    passed: line(
      /\s{0,4}Executed [1-9]\d* tests?, with 0 failures/,
      /\*\* TEST SUCCEEDED/,
      /\S+ +Test run with [1-9].* passed/,
    ),
    problems: all(/Test Case '(?<test>.+)' failed/),
  },
  {
    tool: 'ctest',
    kind: 'test',
    failed: line(/\d+% tests passed, [1-9]\d* tests? failed/),
    passed: line(/100% tests passed/),
    problems: all(/\s{1,8}\d+ - (?<test>\S+) \((?:Failed|Timeout|SEGFAULT)/),
  },
  {
    tool: 'golangci-lint run',
    kind: 'lint',
    failed: line(/[1-9]\d* issues:$/, /\S+\.go:\d+(?::\d+)?: .* \([a-z][a-z0-9]+\)$/),
    passed: line(/0 issues\.$/),
    problems: all(/(?<unit>\S+\.go):\d+(?::\d+)?: .* \([a-z][a-z0-9]+\)$/),
  },
  {
    tool: 'eslint',
    kind: 'lint',
    failed: line(/✖ \d+ problems? \([1-9]/, / +\d+:\d+ +error {2}/, /ESLint found too many warnings/),
    passed: line(/✖ \d+ problems? \(0 errors/, /✔ No ESLint warnings or errors/),
    problems: all(/(?<unit>\S+\.\w+)\n(?: +\d+:\d+ +warning .*\n)* +\d+:\d+ +error {2}/),
  },
  {
    tool: 'ruff check',
    kind: 'lint',
    failed: line(/Found [1-9]\d* errors?(?:\.| \(\d+ fixed, [1-9].*)$(?!\n.*Watching)/, /\S+\.py:\d+:\d+: [A-Z]+\d+ /),
    passed: line(/All checks passed!/, /Found \d+ errors? \(\d+ fixed, 0 remaining/),
    problems: all(/(?<unit>\S+\.py):\d+:\d+: [A-Z]+\d+ /, / *--> (?<unit>\S+\.py):\d+/),
  },
  {
    tool: 'rubocop',
    kind: 'lint',
    failed: line(/\d+ files? inspected, [1-9]\d* offenses? detected(?!, \d+ offenses? corrected$)/),
    passed: line(/\d+ files? inspected, no offenses/),
  },
  {
    tool: 'prettier',
    kind: 'lint',
    failed: line(/\[warn\] Code style issues/),
    passed: line(/All matched files use Prettier/),
    problems: all(/\[warn\] (?<unit>\S+\.\w+)$/),
  },
  {
    kind: 'lint',
    failed: line(
      /[Ww]ould reformat/,
      /Diff in \S+/,
      /.*\.{5}Failed$/,
      /In \S+ line \d+:$/,
      /Found \d+ warnings? and [1-9]/,
    ),
    passed: line(
      /\d+ files? (?:already formatted|would be left unchanged)/,
      /Checked \d+ files? in /,
      /.*\.{5}Passed$/,
      /No issues found!/,
      /Found \d+ warnings? and 0 errors/,
    ),
  },
  {
    tool: 'tsc',
    kind: 'types',
    failed: line(/(?:\S+(?::| -) )?error TS\d+: /),
    passed: line(/Found 0 errors/),
    problems: all(/(?<unit>\S+?)(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d+: /),
  },
  {
    tool: 'mypy',
    kind: 'types',
    failed: line(/Found [1-9]\d* errors? in \d+ files?(?: \(|$)/, /\S+\.pyi?:\d+(?::\d+)?: error: /),
    passed: line(/Success: no issues found/),
    problems: all(/(?<unit>\S+\.pyi?):\d+(?::\d+)?: error: /),
  },
  {
    tool: 'pyright',
    kind: 'types',
    failed: line(/[1-9]\d* errors?, \d+ warnings?, \d+ (?:informations?|notes?)/),
    passed: line(/0 errors, \d+ warnings?, \d+ (?:informations?|notes?)/),
    problems: all(/ +(?<unit>\S+\.pyi?):\d+:\d+ - error: /),
  },
  {
    kind: 'build',
    failed: line(
      /(?:vet: )?\S+\.go:\d+:\d+: (?!.* \([a-z][a-z0-9]+\)$)/,
      /FAIL\t\S+ \[build failed\]/,
      /error(?:\[E\d+\]: |: could not compile)/,
      /(?!\S+\.pyi?:)\S+\.\w+(?::\d+(?::\d+)?|\(\d+,\d+\)): (?:fatal )?error(?: (?!TS)\w+)?: /,
      /\[ERROR\] COMPILATION ERROR|e: \S+\.kts?:|Failed to compile|error during build:|Build FAILED\./,
    ),
    passed: line(
      / *Finished .*target\(s\) in /,
      /Build (?:succeeded|complete)/,
      /\[100%\] Built target/,
      / ?✓ (?:built in|Compiled successfully)/,
    ),
    problems: all(
      /(?:vet: )?(?<unit>\S+\.go):\d+:\d+: (?!.* \([a-z][a-z0-9]+\)$)/,
      /error(?:\[E\d+\])?: .*\n *--> (?<unit>\S+\.rs):/,
      /(?!\S+\.pyi?:)(?<unit>\S+\.\w+)(?::\d+(?::\d+)?|\(\d+,\d+\)): (?:fatal )?error(?: (?!TS)\w+)?: /,
    ),
  },
];

/** Failure totals of runners that have no format above, and the fatal errors of programs and task runners. */
export const FAILED = line(
  /[^\w\n]{0,80}(?:[A-Za-z ]{1,20}[:!|] +)?(?:\d+ [a-z ]{1,20}[,;|] +){0,6}[1-9]\d* (?:tests? |specs? )?(?:failed|failing|failures?|errors?)\b/,
  /[^\n]{0,80}\b(?:[Ff]ailed|[Ff]ailures|[Ee]rrors):? +[1-9]\d*(?:,|$)/,
  /FAIL(?:$|[\t ]+\S)|FAILED[ (]|panic: |Traceback \(most recent call last\):|Exception in thread |CONFLICT \(/,
  /npm (?:ERR!|error) |\s?(?:ERR_PNPM_|ELIFECYCLE)|g?make(?:\[\d+\])?: \*\*\* |(?:mise )?ERROR task failed|task: Failed to run|rake aborted!/,
  /error Command failed|(?:\[\w+\] |\*\* )?BUILD FAIL(?:URE|ED)|Found [1-9]\d* errors?\b(?! \(\d+ fixed, 0)|.*Some tests failed/,
  /(?:\S{1,200}(?::| -) )?(?:fatal )?(?:error|fatal)(?:\[\w+\])?: |\w{0,40}Error(?: \[\w+\])?: /,
);
/** Success lines of runners that have no format above. */
export const PASSED = line(
  /[^\w\n]{0,80}(?:[A-Za-z ]{1,20}[:!|] +)?(?:\d+ [a-z ]{1,20}[,;|] +){0,6}[1-9]\d* (?:tests? |specs? )?(?:passed|passing)\b/,
  /[1-9]\d* (?:tests?|specs?), 0 failures|(?:\[INFO\] )?BUILD SUCCESS|\*\* BUILD SUCCEEDED|.{0,40}(?:All (?:tests|specs) passed|Passed: Total [1-9])/,
  / *Tasks: +(\d+) successful, \1 total/,
);
/** The program was not found, rejected its arguments or was denied access, so the code was not checked. */
export const NOT_STARTED = line(
  /\S+: (?:(?:line )?\d+: )?(?:\S+: (?:command )?not found$|command not found: )/,
  /(?:\S*(?:sh|make|env|cd)|\(eval\))(?::cd)?(?::\d+)?: .*(?:[Nn]o such file or directory|can't cd)/,
  /.{0,200}(?:is not recognized as (?:an internal|the name)|Missing script|No rule to make target [`'][\w-]+'\. )/,
  /.{0,200}(?:No module named \w+$|could not determine executable|not the tsc command|Command "\S+" not found)/,
  /.{0,80}(?:flag provided but not defined|unknown (?:flag|option)|unrecognized (?:arguments|option)|unexpected argument ')/,
  /.{0,80}(?:no such command|file or directory not found|No files matching the pattern|could not find `Cargo\.toml`)/,
  /FAIL\t.*\[setup failed\]|go: (?:cannot|unsupported)|cannot write test binary|level=error msg="Running error/,
  /.*(?:exec format error|[Oo]peration not permitted|Read-only file system)/,
);
/** A sandbox blocked a socket that the tests need, so they fail whatever the code does. */
export const SANDBOXED =
  /\b(?:bind|connect): operation not permitted|\b(?:listen|connect) EPERM\b|permission denied while trying to connect/;
export const NO_TESTS = line(
  /.*\[no test(?:s to run| files)\]$|testing: warning: no tests to run| *--- SKIP: |=* ?no tests ran|=* ?(?:\d+ (?:skipped|deselected|warnings?),? )+in \d/,
  /No tests? (?:files |were )?(?:found|executed|to run|matches)|(?:\[INFO\] )?(?:No tests to run|Tests are skipped)|Ran 0 tests|test result: ok\. 0 passed|(?:#|ℹ) pass 0/,
  / *0 (?:passing|examples|runs|tests|pass)\b| *Tests:? +(?:\d+ (?:skipped|todo)(?:, \d+ total| \(\d+\))|0 total|no tests)$/,
);
