import { parseCount, RANK, type Tool } from '../output-lines.js';
import { reportRules, Reports } from '../reports.js';

const TITLE = /^ FAIL +(\S.*)$/;
const END = /^ FAIL |^⎯{3}|^ +Test Files /;
const PROGRESS =
  /^ *[✓↓] |^ RUN +v\d|^ +(?:Start at|Duration|Test Files|Tests) +\d|^ ❯ .*(?:\[queued\]|\d+\/\d+)$|^⎯+(?:\[\d+\/\d+\]⎯| Failed \w+ \d+ ⎯+)$/;

export const vitest: Tool = {
  name: 'vitest',
  rules: [...reportRules('vitest'), { key: 'vitest.console' }],
  applies: (output) => output.shows(/^ RUN +v\d|^ Test Files +\d/m),
  read(output) {
    // On a terminal the totals are redrawn as the run goes.
    const totals = output.lines.findLast(({ head }) => /^ +Tests +(?:\d|no tests)/.test(head));
    if (totals) {
      output.keep(totals, RANK.total);
      output.countTests(parseCount(totals.head, /(\d+) passed/), parseCount(totals.head, /(\d+) failed/));
      const files = output.lines[totals.index - 1];
      if (files?.head.includes('failed')) output.keep(files, RANK.total);
    }
    const reports = new Reports(output, 'vitest');
    const titles = output.keepAll(TITLE, RANK.error);
    for (const title of titles) {
      output.failures.add(title.head.replace(TITLE, '$1'));
      const body = output.following(title, ({ head }) => !END.test(head));
      for (const line of body) {
        const isFailing = /^ +\| +\^/.test(output.near(line, 1));
        if (/^ +\d*\|/.test(line.head) && !isFailing) output.cut(line, 'vitest.source');
        else if (/^ ❯ .*node_modules\//.test(line.head)) output.cut(line, 'general.frames');
      }
      reports.add(body);
    }
    output.cutAll(PROGRESS, 'vitest.passed');
    if (titles.length > 0) output.cutAll(/^ +[×→] |^ +❯ \S.* \(\d+(?: tests?.*)?\)(?: \d+ms)?$/, 'vitest.same');
    output.cutAll(/^std(?:out|err) \| \S/, 'vitest.console');
  },
};
