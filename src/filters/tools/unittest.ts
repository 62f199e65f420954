import { Reports, reportRules } from '../reports.js';
import { RANK, amountOf, type Tool } from '../sheet.js';

const TITLE = /^(?:FAIL|ERROR): (\S+ \(.*)$/;
const RAN = /^Ran (\d+) tests? in /;

export const unittest: Tool = {
  name: 'unittest',
  rules: reportRules('unittest'),
  applies: (sheet) => sheet.shows(/^Ran \d+ tests? in [\d.]+s$/m),
  read(sheet) {
    const reports = new Reports(sheet, 'unittest');
    for (const line of sheet.lines) {
      const id = TITLE.exec(line.head)?.[1];
      if (id) {
        sheet.failures.add(id);
        sheet.keep(line, RANK.error);
        const body = sheet.following(line, ({ head }) => !TITLE.test(head) && !RAN.test(head));
        for (const each of body) if (each.head.startsWith('Traceback (most')) sheet.cut(each, 'unittest.source');
        reports.add(body);
      } else if (RAN.test(line.head)) {
        const verdict = sheet.near(line, 2);
        const failed = amountOf(verdict, /\(failures=(\d+)/) + amountOf(verdict, /errors=(\d+)/);
        const skipped = amountOf(verdict, /skipped=(\d+)/);
        sheet.countTests(Math.max(0, amountOf(line.head, RAN) - failed - skipped), failed);
      }
    }
    sheet.keepAll(/^Ran \d+ tests? in |^(?:OK|FAILED)(?: \(.*\))?$/, RANK.total);
    sheet.cutAll(/ \.\.\. (?:ok|skipped .*|expected failure)$|^[.FEsx]+$|^ok$/, 'unittest.passed');
    if (sheet.failures.size > 0) sheet.cutAll(/ \.\.\. (?:FAIL|ERROR)$/, 'unittest.same');
  },
};
