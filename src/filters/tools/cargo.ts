import { diagnosticRules, foldDiagnostics, type Diagnostic } from '../diagnostics.js';
import { Reports } from '../reports.js';
import { RANK, amountOf, type Sheet, type Tool } from '../sheet.js';

const HEADER = /^(error|warning)(?:\[(\w+)\])?: (.*)/;
const PLACE = /^ *--> ([^:]+)/;
const PROGRESS =
  /^ {1,11}(?:Compiling|Checking|Download(?:ing|ed)|Updating|Locking|Adding|Fresh|Blocking|Running (?:unittests|tests)|Doc-tests) |^running \d+ tests?$|^test .* \.\.\. (?:ok|ignored.*)$|^[.iF]+(?: \d+\/\d+)?$|^failures:$|^(?:Some errors have detailed|For more information about|note: (?:run with `RUST_BACKTRACE|Some details are omitted)|stack backtrace:)/;

export const cargo: Tool = {
  name: 'cargo',
  rules: [
    ...diagnosticRules('cargo'),
    { key: 'cargo.passed', description: 'Passing tests, progress and stock advice' },
    { key: 'cargo.same', description: 'Failures that were already named or reported' },
    { key: 'cargo.report', description: 'Lines shown of one failing test', limit: 30 },
  ],
  applies: (sheet) => sheet.ran(/^(?:cargo|rustc)\b/) || sheet.shows(/^ *--> \S+\.rs:\d|^test result: \w+\. \d/m),
  read(sheet) {
    const diagnostics = sheet.open().flatMap((line): Diagnostic[] => {
      const [, severity, code, message = ''] = HEADER.exec(line.head) ?? [];
      const file = PLACE.exec(sheet.near(line, 1))?.[1];
      if (!severity || !file) return [];
      const rest = sheet.following(line, ({ head }) => head !== '' && !HEADER.test(head));
      const [lines, detail] = [[line, ...rest.slice(0, 1)], rest.slice(1)];
      return [{ severity: severity === 'error' ? 'error' : 'warning', file, code, message, lines, detail }];
    });
    foldDiagnostics(sheet, 'cargo', diagnostics);
    sheet.keepAll(/^warning: .* generated \d+ warning|^error: (?:could not compile|test failed)/, RANK.total);
    sheet.cutAll(PROGRESS, 'cargo.passed');
    readTests(sheet);
  },
};

function readTests(sheet: Sheet): void {
  for (const line of sheet.open().filter(({ head }) => head.startsWith('test result: '))) {
    const [passed, failed] = [amountOf(line.head, /(\d+) passed/), amountOf(line.head, /(\d+) failed/)];
    if (passed + failed === 0 && sheet.tests) sheet.cut(line, 'cargo.passed');
    else sheet.keep(line, failed > 0 || sheet.run.exitCode === 0 ? RANK.total : RANK.detail);
    sheet.countTests(passed, failed);
  }
  const reports = new Reports(sheet, 'cargo');
  const reported = new Set<string>();
  for (const title of sheet.keepAll(/^---- .* stdout ----$/, RANK.error)) {
    reported.add(title.head.slice('---- '.length, -' stdout ----'.length));
    const body = sheet.following(title, ({ head }) => !/^---- |^failures:$|^test result: /.test(head));
    // What a test printed before it panicked is left to the general filter.
    reports.add(
      body.slice(
        Math.max(
          0,
          body.findIndex(({ head }) => head.includes(' panicked at ')),
        ),
      ),
    );
  }
  for (const line of sheet.open()) {
    const name = /^test (.*) \.\.\. FAILED$/.exec(line.head)?.[1];
    if (reported.has(name ?? line.head.trim())) sheet.cut(line, 'cargo.same');
    else if (name) sheet.keep(line, RANK.error);
    if (name) sheet.failures.add(name);
  }
  for (const name of reported) sheet.failures.add(name);
}
