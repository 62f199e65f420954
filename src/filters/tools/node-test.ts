import { Reports, reportRules } from '../reports.js';
import { RANK, amountOf, indentOf, type Line, type Sheet, type Tool } from '../sheet.js';

const BOILERPLATE =
  /^ +(?:duration_ms: |type: '|failureType: '|generatedMessage: |operator: |diff: 'simple'|(?:error|stack): \|-$|code: 'ERR_(?:ASSERTION|TEST_FAILURE)'|signal: ~|\}$)/;

/** Node's test runner with its TAP or spec reporter, and other producers of TAP. */
export const nodeTest: Tool = {
  name: 'node-test',
  rules: reportRules('node-test'),
  applies: (sheet) => sheet.shows(/^TAP version \d|^[#ℹ] duration_ms \d/m),
  read(sheet) {
    for (const { head } of sheet.keepAll(/^[#ℹ] (?:(?:pass|fail) +\d|(?:cancelled|skipped) [1-9])/, RANK.total))
      sheet.countTests(amountOf(head, /pass +(\d+)/), amountOf(head, /fail +(\d+)/));
    const reports = new Reports(sheet, 'node-test');
    const recap = sheet.lines.find(({ head }) => head === '✖ failing tests:');
    for (const line of sheet.open()) {
      const [, tap, spec] = /^ *(?:not ok \d+ (?:- )?(.*)|✖ (.*) \([\d.]+ms\))$/.exec(line.head) ?? [];
      const name = tap ?? spec;
      if (/^ *ok \d/.test(line.head) || /# (?:TODO|SKIP)/.test(name ?? ''))
        sheet.cut([line, ...yamlOf(sheet, line)], 'node-test.passed');
      else if (name !== undefined) {
        const body = tap
          ? yamlOf(sheet, line)
          : sheet.following(line, (next) => !next.head || indentOf(next) > indentOf(line));
        if (recap && line.index < recap.index) sheet.cut([line, ...body], 'node-test.same');
        else if (body.some(({ head }) => head.endsWith("'subtestsFailed'"))) {
          sheet.keep(line, RANK.odd);
          sheet.cut(body, 'node-test.source');
        } else keepFailure(sheet, reports, name, line, body);
      }
    }
    sheet.keepAll(/^test at \S+:\d+/, RANK.context);
    sheet.cutAll(
      /^TAP version|^ *(?:# Subtest: |1\.\.\d+$|[✔▶﹣] )|^[#ℹ] (?:tests|suites|cancelled|skipped|todo|duration_ms) |^✖ failing tests:$/,
      'node-test.passed',
    );
  },
};

function keepFailure(sheet: Sheet, reports: Reports, name: string, title: Line, body: Line[]): void {
  sheet.failures.add(name);
  sheet.keep(title, RANK.error);
  for (const line of body) {
    if (BOILERPLATE.test(line.head)) sheet.cut(line, 'node-test.source');
    else if (/[ (]node:[\w/]+:\d|\((?:<anonymous>|index \d+)\)$/.test(line.head)) sheet.cut(line, 'general.frames');
  }
  reports.add(body);
}

function yamlOf(sheet: Sheet, result: Line): Line[] {
  if (sheet.near(result, 1).trim() !== '---') return [];
  return sheet.following(
    result,
    (next) => !next.head || (indentOf(next) > indentOf(result) && !/^ *(?:not )?ok \d/.test(next.head)),
  );
}
