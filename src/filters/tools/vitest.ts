import { Reports, reportRules } from '../reports.js';
import { RANK, amountOf, type Tool } from '../sheet.js';

const TITLE = /^ FAIL +(\S.*)$/;
const END = /^ FAIL |^⎯{3}|^ +Test Files /;
const PROGRESS =
  /^ *[✓↓] |^ RUN +v\d|^ +(?:Start at|Duration|Test Files|Tests) +\d|^ ❯ .*(?:\[queued\]|\d+\/\d+)$|^⎯+(?:\[\d+\/\d+\]⎯| Failed \w+ \d+ ⎯+)$/;

export const vitest: Tool = {
  name: 'vitest',
  rules: [...reportRules('vitest'), { key: 'vitest.console', description: 'The heading over each console message' }],
  applies: (sheet) => sheet.shows(/^ RUN +v\d|^ Test Files +\d/m),
  read(sheet) {
    // On a terminal the totals are redrawn as the run goes.
    const totals = sheet.lines.findLast(({ head }) => /^ +Tests +(?:\d|no tests)/.test(head));
    if (totals) {
      sheet.keep(totals, RANK.total);
      sheet.countTests(amountOf(totals.head, /(\d+) passed/), amountOf(totals.head, /(\d+) failed/));
      const files = sheet.lines[totals.index - 1];
      if (files?.head.includes('failed')) sheet.keep(files, RANK.total);
    }
    const reports = new Reports(sheet, 'vitest');
    const titles = sheet.keepAll(TITLE, RANK.error);
    for (const title of titles) {
      sheet.failures.add(title.head.replace(TITLE, '$1'));
      const body = sheet.following(title, ({ head }) => !END.test(head));
      for (const line of body) {
        const isFailing = /^ +\| +\^/.test(sheet.near(line, 1));
        if (/^ +\d*\|/.test(line.head) && !isFailing) sheet.cut(line, 'vitest.source');
        else if (/^ ❯ .*node_modules\//.test(line.head)) sheet.cut(line, 'general.frames');
      }
      reports.add(body);
    }
    sheet.cutAll(PROGRESS, 'vitest.passed');
    if (titles.length > 0) sheet.cutAll(/^ +[×→] |^ +❯ \S.* \(\d+(?: tests?.*)?\)(?: \d+ms)?$/, 'vitest.same');
    sheet.cutAll(/^std(?:out|err) \| \S/, 'vitest.console');
  },
};
