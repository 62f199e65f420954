import { Reports, reportRules } from '../reports.js';
import { RANK, amountOf, groupBy, indentOf, type Line, type Sheet, type Tool } from '../sheet.js';

const TITLE = /^ {2}● (.+)$/;
const END = /^ {2}● |^ ?(?:PASS|FAIL) +\S|^Test Suites: |^Summary of all failing|^-{5,}\||^ › \d+ snapshot/;
const CALL_SITE = /^ +(?:at \S|(?:> +)?(?:\d+ )?\|)/;
const EXCERPT = /^ +\d* \|/;

export const jest: Tool = {
  name: 'jest',
  rules: [
    ...reportRules('jest'),
    { key: 'jest.console', description: 'Where a console call was made, and repeats of its message' },
    { key: 'jest.coverage', description: 'Rows of the coverage table that are fully covered' },
  ],
  applies: (sheet) => sheet.shows(/^Test Suites: .*\d+ total$|^ ?(?:PASS|FAIL) +\S+\.[cm]?[jt]sx?\b(?! [>[])/m),
  read(sheet) {
    for (const { head } of sheet.keepAll(/^Tests: +\d/, RANK.total))
      sheet.countTests(amountOf(head, /(\d+) passed/), amountOf(head, /(\d+) failed/));
    sheet.keepAll(/^(?:Test Suites|Snapshots): .*(?:failed|obsolete)/, RANK.total);
    foldConsole(sheet);
    const reports = new Reports(sheet, 'jest');
    const seen = new Set<string>();
    let file = '';
    for (const line of sheet.open()) {
      const failing = /^ ?FAIL +(\S+)/.exec(line.head)?.[1];
      file = failing ?? file;
      const title = TITLE.exec(line.head)?.[1];
      if (!failing && !title) continue;
      // A long run prints every failure again at its end.
      const id = title ? `${file} › ${title}` : file;
      if (seen.has(id)) sheet.cut(line, 'jest.same');
      else sheet.keep(line, RANK.error);
      seen.add(id);
      if (!title) continue;
      if (!/^(?:Validation|Deprecation) Warning/.test(title)) sheet.failures.add(id);
      const body = sheet.following(line, (next) => !END.test(next.head) && (!next.head || indentOf(next) > 0));
      for (const each of body) if (EXCERPT.test(each.head)) sheet.cut(each, 'jest.source');
      reports.add(body);
    }
    sheet.cutAll(
      /^ ?PASS +\S|^ +[✓√○] |^(?:Test Suites|Snapshots|Time): |^Ran all test suites|^Summary of all/,
      'jest.passed',
    );
    for (const line of sheet.open())
      if (/^ +[✓√○] /.test(sheet.near(line, 1)) && sheet.near(line, 1).search(/\S/) === indentOf(line) + 2)
        sheet.cut(line, 'jest.passed');
    sheet.keepAll(/^(?:File|All files) +\|/, RANK.context);
    sheet.cutAll(/^[^|]+(?:\| +100 ){4}\|$/, 'jest.coverage');
  },
};

/** Leaves the first of each message to the general filter. */
function foldConsole(sheet: Sheet): void {
  sheet.cutAll(/^ {2}● Console$/, 'jest.console');
  const messages: Line[] = [];
  for (const call of sheet.open().filter(({ head }) => /^ {2,4}console\.\w+$/.test(head))) {
    sheet.cut(call, 'jest.console');
    for (const line of sheet.following(
      call,
      (next) => !next.head || indentOf(next) > indentOf(call) || CALL_SITE.test(next.head),
    )) {
      if (CALL_SITE.test(line.head)) sheet.cut(line, 'jest.console');
      else if (line.head) messages.push(line);
    }
  }
  for (const same of groupBy(messages, (line) => line.head).values()) sheet.cut(same.slice(1), 'jest.console');
}
