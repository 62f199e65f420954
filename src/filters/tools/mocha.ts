import { Reports, reportRules } from '../reports.js';
import { RANK, amountOf, indentOf, type Tool } from '../sheet.js';

const TITLE = /^ {2}\d+\) /;
const RESULT = /^ +(?:[✔✓-]|\d+\)) /;

export const mocha: Tool = {
  name: 'mocha',
  rules: reportRules('mocha', false),
  applies: (sheet) => sheet.shows(/^ {2}\d+ passing \(\d+m?s?\)$/m),
  read(sheet) {
    const reports = new Reports(sheet, 'mocha');
    let reporting = false;
    for (const line of sheet.lines) {
      const { head } = line;
      if (/^ {2}\d+ (?:passing|failing|pending)\b/.test(head)) {
        sheet.keep(line, RANK.total);
        sheet.countTests(amountOf(head, /(\d+) passing/), amountOf(head, /(\d+) failing/));
        reporting = head.includes('failing');
      } else if (reporting && TITLE.test(head)) {
        // Node's assert prints its diff without indentation.
        const body = sheet.following(
          line,
          (next) => !TITLE.test(next.head) && !/^(?:npm |> | {2}\d+ passing)/.test(next.head),
        );
        const nameLines = head.endsWith(':') ? 0 : body.slice(0, 8).findIndex((each) => each.head.endsWith(':')) + 1;
        const title = [line, ...body.slice(0, nameLines)];
        sheet.keep(title, RANK.error);
        sheet.failures.add(
          title
            .map((each) => each.head.replace(TITLE, '').trim())
            .join(' ')
            .replace(/:$/, ''),
        );
        reports.add(body.slice(nameLines));
      } else if (!reporting && head.startsWith('  ')) {
        const next = sheet.lines[line.index + 1];
        const isSuite = next && indentOf(next) === indentOf(line) + 2 && RESULT.test(next.head);
        if (isSuite || RESULT.test(head)) sheet.cut(line, 'mocha.passed');
      }
    }
  },
};
