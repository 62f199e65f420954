import { parseCount, RANK, type Tool } from '../output-lines.js';
import { reportRules, Reports } from '../reports.js';

const TITLE = /^(?:FAIL|ERROR): (\S+ \(.*)$/;
const RAN = /^Ran (\d+) tests? in /;

export const unittest: Tool = {
  name: 'unittest',
  rules: reportRules('unittest'),
  applies: (output) => output.shows(/^Ran \d+ tests? in [\d.]+s$/m),
  read(output) {
    const reports = new Reports(output, 'unittest');
    for (const line of output.lines) {
      const id = TITLE.exec(line.head)?.[1];
      if (id) {
        output.failures.add(id);
        output.keep(line, RANK.error);
        const body = output.following(line, ({ head }) => !TITLE.test(head) && !RAN.test(head));
        for (const each of body) if (each.head.startsWith('Traceback (most')) output.cut(each, 'unittest.source');
        reports.add(body);
      } else if (RAN.test(line.head)) {
        const summary = output.near(line, 2);
        const failed = parseCount(summary, /\(failures=(\d+)/) + parseCount(summary, /errors=(\d+)/);
        const skipped = parseCount(summary, /skipped=(\d+)/);
        output.countTests(Math.max(0, parseCount(line.head, RAN) - failed - skipped), failed);
      }
    }
    output.keepAll(/^Ran \d+ tests? in |^(?:OK|FAILED)(?: \(.*\))?$/, RANK.total);
    output.cutAll(/ \.\.\. (?:ok|skipped .*|expected failure)$|^[.FEsx]+$|^ok$/, 'unittest.passed');
    if (output.failures.size > 0) output.cutAll(/ \.\.\. (?:FAIL|ERROR)$/, 'unittest.same');
  },
};
