import { Reports, reportRules } from '../reports.js';
import { RANK, indentOf, type Line, type Sheet, type Tool } from '../sheet.js';

const RESULT = /^ *--- (PASS|FAIL|SKIP): (\S+)/;
const MARKER = /^=== (?:RUN|PAUSE|CONT|NAME) +(\S+)/;
const PACKAGES = 10;

export const go: Tool = {
  name: 'go',
  rules: reportRules('go', false),
  applies: (sheet) => sheet.shows(/^(?:=== RUN {3}\S|--- (?:FAIL|PASS): |(?:ok {2}|FAIL)\t\S)/m),
  read(sheet) {
    const results = new Map<string, string>();
    const logs = new Map<string, Line[]>();
    let current: Line[] | undefined;
    let verbose = false;
    for (const line of sheet.open()) {
      const [, result, ended] = RESULT.exec(line.head) ?? [];
      const name = ended ?? MARKER.exec(line.head)?.[1];
      if (name) {
        logs.set(name, (current = logs.get(name) ?? []));
        verbose ||= !result;
        if (result && results.get(name) !== 'FAIL') results.set(name, result);
        if (result) sheet.countTests(Number(result === 'PASS'), Number(result === 'FAIL'));
        if (result === 'FAIL') sheet.keep(line, RANK.error);
        else if (result) sheet.cut(line, 'go.passed');
      } else if (indentOf(line) >= 4) current?.push(line);
      else if (/^(?:ok|FAIL|panic|goroutine)\b/.test(line.head)) current = undefined;
    }
    // Without -v, passing tests are not listed and so cannot be counted.
    if (!verbose) sheet.tests = undefined;
    const reports = new Reports(sheet, 'go');
    for (const [name, lines] of logs) {
      const result = results.get(name);
      if (result === 'FAIL') {
        sheet.failures.add(name);
        reports.add(lines);
      } else if (result) sheet.cut(lines, 'go.passed');
    }
    keepMarkers(sheet, results, logs);
    for (const { head } of sheet.keepAll(/^FAIL\t\S/, RANK.total))
      if (head.endsWith('failed]') || sheet.failures.size === 0) sheet.failures.add(head.split(/\s/)[1] ?? '');
    const passed = sheet.open().filter(({ head }) => head.startsWith('ok  \t'));
    if (!sheet.failed) sheet.keep(passed.slice(0, PACKAGES), RANK.total);
    if (!sheet.failed && passed.length > PACKAGES) sheet.notes.push(`${passed.length} packages ok`);
    sheet.cutAll(/^(?:ok {2}\t|\? {3}\t|PASS$|FAIL$|go: downloading )/, 'go.passed');
  },
};

/** Keeps the marker of a test that never ended, and the one that says whose log follows. */
function keepMarkers(sheet: Sheet, results: Map<string, string>, logs: Map<string, Line[]>): void {
  for (const line of sheet.open()) {
    const name = MARKER.exec(line.head)?.[1];
    if (!name) continue;
    const result = results.get(name);
    const introduces = result === 'FAIL' && logs.get(name)?.[0]?.index === line.index + 1;
    if (introduces || (!result && line.head.startsWith('=== RUN'))) sheet.keep(line, RANK.odd);
    else sheet.cut(line, 'go.passed');
  }
}
