import { indentWidth, parseCount, RANK, type Line, type OutputLines, type Tool } from '../output-lines.js';
import { reportRules, Reports } from '../reports.js';

const BOILERPLATE =
  /^ +(?:duration_ms: |type: '|failureType: '|generatedMessage: |operator: |diff: 'simple'|(?:error|stack): \|-$|code: 'ERR_(?:ASSERTION|TEST_FAILURE)'|signal: ~|\}$)/;

/** Node's test runner with its TAP or spec reporter, and other producers of TAP. */
export const nodeTest: Tool = {
  name: 'node-test',
  rules: reportRules('node-test'),
  applies: (output) => output.shows(/^TAP version \d|^[#ℹ] duration_ms \d/m),
  read(output) {
    for (const { head } of output.keepAll(/^[#ℹ] (?:(?:pass|fail) +\d|(?:cancelled|skipped) [1-9])/, RANK.total))
      output.countTests(parseCount(head, /pass +(\d+)/), parseCount(head, /fail +(\d+)/));
    const reports = new Reports(output, 'node-test');
    const recap = output.lines.find(({ head }) => head === '✖ failing tests:');
    for (const line of output.undecided()) {
      const [, tap, spec] = /^ *(?:not ok \d+ (?:- )?(.*)|✖ (.*) \([\d.]+ms\))$/.exec(line.head) ?? [];
      const name = tap ?? spec;
      if (/^ *ok \d/.test(line.head) || /# (?:TODO|SKIP)/.test(name ?? ''))
        output.cut([line, ...readYamlBlock(output, line)], 'node-test.passed');
      else if (name !== undefined) {
        const body = tap
          ? readYamlBlock(output, line)
          : output.following(line, (next) => !next.head || indentWidth(next) > indentWidth(line));
        if (recap && line.index < recap.index) output.cut([line, ...body], 'node-test.same');
        else if (body.some(({ head }) => head.endsWith("'subtestsFailed'"))) {
          output.keep(line, RANK.unusual);
          output.cut(body, 'node-test.source');
        } else keepFailure(output, reports, name, line, body);
      }
    }
    output.keepAll(/^test at \S+:\d+/, RANK.context);
    output.cutAll(
      /^TAP version|^ *(?:# Subtest: |1\.\.\d+$|[✔▶﹣] )|^[#ℹ] (?:tests|suites|cancelled|skipped|todo|duration_ms) |^✖ failing tests:$/,
      'node-test.passed',
    );
  },
};

function keepFailure(output: OutputLines, reports: Reports, name: string, title: Line, body: Line[]): void {
  output.failures.add(name);
  output.keep(title, RANK.error);
  for (const line of body) {
    if (BOILERPLATE.test(line.head)) output.cut(line, 'node-test.source');
    else if (/[ (]node:[\w/]+:\d|\((?:<anonymous>|index \d+)\)$/.test(line.head)) output.cut(line, 'general.frames');
  }
  reports.add(body);
}

function readYamlBlock(output: OutputLines, result: Line): Line[] {
  if (output.near(result, 1).trim() !== '---') return [];
  return output.following(
    result,
    (next) => !next.head || (indentWidth(next) > indentWidth(result) && !/^ *(?:not )?ok \d/.test(next.head)),
  );
}
