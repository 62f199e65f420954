import { indentWidth, RANK, type Line, type OutputLines, type Tool } from '../output-lines.js';
import { reportRules, Reports } from '../reports.js';

const RESULT = /^ *--- (PASS|FAIL|SKIP): (\S+)/;
const MARKER = /^=== (?:RUN|PAUSE|CONT|NAME) +(\S+)/;
const PACKAGES = 10;

export const go: Tool = {
  name: 'go',
  rules: reportRules('go', false),
  applies: (output) => output.shows(/^(?:=== RUN {3}\S|--- (?:FAIL|PASS): |(?:ok {2}|FAIL)\t\S)/m),
  read(output) {
    const results = new Map<string, string>();
    const logs = new Map<string, Line[]>();
    let current: Line[] | undefined;
    let verbose = false;
    for (const line of output.undecided()) {
      const [, result, ended] = RESULT.exec(line.head) ?? [];
      const name = ended ?? MARKER.exec(line.head)?.[1];
      if (name) {
        current = logs.get(name) ?? [];
        logs.set(name, current);
        verbose ||= !result;
        if (result && results.get(name) !== 'FAIL') results.set(name, result);
        if (result) output.countTests(Number(result === 'PASS'), Number(result === 'FAIL'));
        if (result === 'FAIL') output.keep(line, RANK.error);
        else if (result) output.cut(line, 'go.passed');
      } else if (indentWidth(line) >= 4) current?.push(line);
      else if (/^(?:ok|FAIL|panic|goroutine)\b/.test(line.head)) current = undefined;
    }
    // Without -v, passing tests are not listed and so cannot be counted.
    if (!verbose) output.tests = undefined;
    const reports = new Reports(output, 'go');
    for (const [name, lines] of logs) {
      const result = results.get(name);
      if (result === 'FAIL') {
        output.failures.add(name);
        reports.add(lines);
      } else if (result) output.cut(lines, 'go.passed');
    }
    keepMarkers(output, results, logs);
    for (const { head } of output.keepAll(/^FAIL\t\S/, RANK.total))
      if (head.endsWith('failed]') || output.failures.size === 0) output.failures.add(head.split(/\s/)[1] ?? '');
    const passed = output.undecided(/^ok {2}\t/);
    if (!output.failed) output.keep(passed.slice(0, PACKAGES), RANK.total);
    if (!output.failed && passed.length > PACKAGES) output.notes.push(`${passed.length} packages ok`);
    output.cutAll(/^(?:ok {2}\t|\? {3}\t|PASS$|FAIL$|go: downloading )/, 'go.passed');
  },
};

/** Keeps the `=== RUN` line of a test that never ended, and the marker above a failed test's log. */
function keepMarkers(output: OutputLines, results: Map<string, string>, logs: Map<string, Line[]>): void {
  for (const line of output.undecided()) {
    const name = MARKER.exec(line.head)?.[1];
    if (!name) continue;
    const result = results.get(name);
    const introduces = result === 'FAIL' && logs.get(name)?.[0]?.index === line.index + 1;
    if (introduces || (!result && line.head.startsWith('=== RUN'))) output.keep(line, RANK.unusual);
    else output.cut(line, 'go.passed');
  }
}
