import { indentWidth, parseCount, RANK, type Tool } from '../output-lines.js';
import { reportRules, Reports } from '../reports.js';

const TITLE = /^ {2}\d+\) /;
const RESULT = /^ +(?:[✔✓-]|\d+\)) /;

export const mocha: Tool = {
  name: 'mocha',
  rules: reportRules('mocha', false),
  applies: (output) => output.shows(/^ {2}\d+ passing \(\d+m?s?\)$/m),
  read(output) {
    const reports = new Reports(output, 'mocha');
    let reporting = false;
    for (const line of output.lines) {
      const { head } = line;
      if (/^ {2}\d+ (?:passing|failing|pending)\b/.test(head)) {
        output.keep(line, RANK.total);
        output.countTests(parseCount(head, /(\d+) passing/), parseCount(head, /(\d+) failing/));
        reporting = head.includes('failing');
      } else if (reporting && TITLE.test(head)) {
        // Node's assert prints its diff without indentation.
        const body = output.following(
          line,
          (next) => !TITLE.test(next.head) && !/^(?:npm |> | {2}\d+ passing)/.test(next.head),
        );
        const nameLines = head.endsWith(':') ? 0 : body.slice(0, 8).findIndex((each) => each.head.endsWith(':')) + 1;
        const title = [line, ...body.slice(0, nameLines)];
        output.keep(title, RANK.error);
        const name = title.map((each) => each.head.replace(TITLE, '').trim()).join(' ');
        output.failures.add(name.replace(/:$/, ''));
        reports.add(body.slice(nameLines));
      } else if (!reporting && head.startsWith('  ')) {
        const next = output.lines[line.index + 1];
        const isSuite = next && indentWidth(next) === indentWidth(line) + 2 && RESULT.test(next.head);
        if (isSuite || RESULT.test(head)) output.cut(line, 'mocha.passed');
      }
    }
  },
};
