import { collapseDiagnostics, diagnosticRules, type Diagnostic } from '../diagnostics.js';
import { parseCount, RANK, type OutputLines, type Tool } from '../output-lines.js';
import { reportRules, Reports } from '../reports.js';

const HEADER = /^(error|warning)(?:\[(\w+)\])?: (.*)/;
const LOCATION = /^ *--> ([^:]+)/;
const PROGRESS =
  /^ {1,11}(?:Compiling|Checking|Download(?:ing|ed)|Updating|Locking|Adding|Fresh|Blocking|Running (?:unittests|tests)|Doc-tests) |^running \d+ tests?$|^test .* \.\.\. (?:ok|ignored.*)$|^[.iF]+(?: \d+\/\d+)?$|^failures:$|^(?:Some errors have detailed|For more information about|note: (?:run with `RUST_BACKTRACE|Some details are omitted)|stack backtrace:)/;

export const cargo: Tool = {
  name: 'cargo',
  rules: [...diagnosticRules('cargo'), ...reportRules('cargo', false)],
  applies: (output) => output.ran(/^(?:cargo|rustc)\b/) || output.shows(/^ *--> \S+\.rs:\d|^test result: \w+\. \d/m),
  read(output) {
    const diagnostics = output.undecided().flatMap((line): Diagnostic[] => {
      const [, severity, code, message = ''] = HEADER.exec(line.head) ?? [];
      const file = LOCATION.exec(output.near(line, 1))?.[1];
      if (!severity || !file) return [];
      const rest = output.following(line, ({ head }) => head !== '' && !HEADER.test(head));
      const [lines, detail] = [[line, ...rest.slice(0, 1)], rest.slice(1)];
      return [{ severity: severity === 'error' ? 'error' : 'warning', file, code, message, lines, detail }];
    });
    collapseDiagnostics(output, 'cargo', diagnostics);
    output.keepAll(/^warning: .* generated \d+ warning|^error: (?:could not compile|test failed)/, RANK.total);
    output.cutAll(PROGRESS, 'cargo.passed');
    readTests(output);
  },
};

function readTests(output: OutputLines): void {
  for (const line of output.undecided(/^test result: /)) {
    const [passed, failed] = [parseCount(line.head, /(\d+) passed/), parseCount(line.head, /(\d+) failed/)];
    if (passed + failed === 0 && output.tests) output.cut(line, 'cargo.passed');
    else output.keep(line, failed > 0 || output.run.exitCode === 0 ? RANK.total : RANK.detail);
    output.countTests(passed, failed);
  }
  const reports = new Reports(output, 'cargo');
  const reported = new Set<string>();
  for (const title of output.keepAll(/^---- .* stdout ----$/, RANK.error)) {
    reported.add(title.head.slice('---- '.length, -' stdout ----'.length));
    const body = output.following(title, ({ head }) => !/^---- |^failures:$|^test result: /.test(head));
    // What a test printed before it panicked is left to the general filter.
    const panic = body.findIndex(({ head }) => head.includes(' panicked at '));
    reports.add(body.slice(Math.max(0, panic)));
  }
  for (const line of output.undecided()) {
    const name = /^test (.*) \.\.\. FAILED$/.exec(line.head)?.[1];
    if (reported.has(name ?? line.head.trim())) output.cut(line, 'cargo.same');
    else if (name) output.keep(line, RANK.error);
    if (name) output.failures.add(name);
  }
  for (const name of reported) output.failures.add(name);
}
