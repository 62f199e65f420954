import { groupBy, indentWidth, parseCount, RANK, type Line, type OutputLines, type Tool } from '../output-lines.js';
import { reportRules, Reports } from '../reports.js';

const TITLE = /^ {2}● (.+)$/;
const END = /^ {2}● |^ ?(?:PASS|FAIL) +\S|^Test Suites: |^Summary of all failing|^-{5,}\||^ › \d+ snapshot/;
const CALL_SITE = /^ +(?:at \S|(?:> +)?(?:\d+ )?\|)/;
const EXCERPT = /^ +\d* \|/;

export const jest: Tool = {
  name: 'jest',
  rules: [...reportRules('jest'), { key: 'jest.console' }, { key: 'jest.coverage' }],
  applies: (output) => output.shows(/^Test Suites: .*\d+ total$|^ ?(?:PASS|FAIL) +\S+\.[cm]?[jt]sx?\b(?! [>[])/m),
  read(output) {
    for (const { head } of output.keepAll(/^Tests: +\d/, RANK.total))
      output.countTests(parseCount(head, /(\d+) passed/), parseCount(head, /(\d+) failed/));
    output.keepAll(/^(?:Test Suites|Snapshots): .*(?:failed|obsolete)/, RANK.total);
    collapseConsole(output);
    const reports = new Reports(output, 'jest');
    const seen = new Set<string>();
    let file = '';
    for (const line of output.undecided()) {
      const failing = /^ ?FAIL +(\S+)/.exec(line.head)?.[1];
      file = failing ?? file;
      const title = TITLE.exec(line.head)?.[1];
      if (!failing && !title) continue;
      // A long run prints every failure again at its end.
      const id = title ? `${file} › ${title}` : file;
      if (seen.has(id)) output.cut(line, 'jest.same');
      else output.keep(line, RANK.error);
      seen.add(id);
      if (!title) continue;
      if (!/^(?:Validation|Deprecation) Warning/.test(title)) output.failures.add(id);
      const body = output.following(line, (next) => !END.test(next.head) && (!next.head || indentWidth(next) > 0));
      for (const each of body) if (EXCERPT.test(each.head)) output.cut(each, 'jest.source');
      reports.add(body);
    }
    output.cutAll(
      /^ ?PASS +\S|^ +[✓√○] |^(?:Test Suites|Snapshots|Time): |^Ran all test suites|^Summary of all/,
      'jest.passed',
    );
    for (const line of output.undecided())
      if (/^ +[✓√○] /.test(output.near(line, 1)) && output.near(line, 1).search(/\S/) === indentWidth(line) + 2)
        output.cut(line, 'jest.passed');
    output.keepAll(/^(?:File|All files) +\|/, RANK.context);
    output.cutAll(/^[^|]+(?:\| +100 ){4}\|$/, 'jest.coverage');
  },
};

/** Cuts call sites and repeats of console messages. The general filter decides on the first of each message. */
function collapseConsole(output: OutputLines): void {
  output.cutAll(/^ {2}● Console$/, 'jest.console');
  const messages: Line[] = [];
  for (const call of output.undecided(/^ {2,4}console\.\w+$/)) {
    output.cut(call, 'jest.console');
    const belongs = (next: Line): boolean =>
      !next.head || indentWidth(next) > indentWidth(call) || CALL_SITE.test(next.head);
    for (const line of output.following(call, belongs)) {
      if (CALL_SITE.test(line.head)) output.cut(line, 'jest.console');
      else if (line.head) messages.push(line);
    }
  }
  for (const same of groupBy(messages, (line) => line.head).values()) output.cut(same.slice(1), 'jest.console');
}
