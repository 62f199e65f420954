import { expect, test } from 'vitest';
import { filterOutput } from '../../src/filters/filter.js';
import { sampleOutput } from '../../src/filters/sample.js';
import { FIXTURES, filtered, fixture } from './outputs.js';

const RECEIPT_BYTES = 90;

test.each(FIXTURES)('$name keeps its anchors, also by the general filter alone', (each) => {
  for (const { text } of [filtered(each.output, each), filterOutput(sampleOutput(each.output), each, [])])
    expect(each.anchors.filter((anchor) => !text.includes(anchor))).toEqual([]);
});

test('the median saving on outputs of 3 KB and more', () => {
  const large = FIXTURES.filter(({ output }) => output.length >= 3000);
  const median = (tools?: []): number =>
    large
      .map((each) => {
        const { text } = filterOutput(sampleOutput(each.output), each, tools);
        return 100 * (1 - (Buffer.byteLength(text) + RECEIPT_BYTES) / each.output.length);
      })
      .sort((a, b) => a - b)[large.length >> 1] ?? 0;
  const anchors = FIXTURES.flatMap((each) => each.anchors).length;
  console.log(
    `${FIXTURES.length} outputs, ${anchors} anchors. Median saving on the ${large.length} of 3 KB and more: ` +
      `${median().toFixed(0)}%, by the general filter alone ${median([]).toFixed(0)}%`,
  );
  expect(median()).toBeGreaterThan(80);
});

test.each([
  ['jest-basket-failures', 'jest', { passed: 96, failed: 3 }, 'test/basket.test.js › basket › serves a guest'],
  ['vitest-basket-failures', 'vitest', { passed: 96, failed: 3 }, 'unit/basket.test.mjs > basket > serves a guest'],
  ['node-test-tap-failures', 'node-test', { passed: 56, failed: 3 }, 'serves a guest'],
  ['gradle-test-failures', 'gradle', { passed: 80, failed: 2 }, 'WagesTest > paysOvertime'],
  ['maven-surefire-failures', 'maven', { passed: 80, failed: 2 }, 'com.example.payroll.WagesTest.paysOvertime'],
])('%s is known by its look, behind a script that hides its status', (name, tool, tests, id) => {
  const result = filtered(fixture(name).output, { command: './check.sh | cat', exitCode: 0 });
  expect(result.filter.split('+')).toContain(tool);
  expect(result.tests).toEqual(tests);
  expect(result.failures).toHaveLength(tests.failed);
  expect(result.failures).toContain(id);
});

test.each(FIXTURES.filter(({ exitCode }) => exitCode !== 0))('$name keeps its anchors under exit 0', (each) => {
  const { text } = filtered(each.output, { command: `${each.command} | cat`, exitCode: 0 });
  expect(each.anchors.filter((anchor) => !text.includes(anchor))).toEqual([]);
});

test.each(FIXTURES.filter(({ exitCode }) => exitCode !== 0))('$name fails alike on other lines', (each) => {
  const { failures } = filtered(each.output, each);
  const moved = String(each.output).replace(/(?<=\.(?:py|js|ts|go|rs|c|cpp|java)[:(])\d+/g, (line) => `${line}7`);
  expect(failures).not.toEqual([]);
  expect(filtered(moved, each).failures).toEqual(failures);
});

test('passing runs, listings and patches name no failures', () => {
  for (const each of FIXTURES.filter(({ exitCode }) => exitCode === 0))
    expect(filtered(each.output, each).failures, each.name).toEqual([]);
});

test('two tools in one output are both read, behind the prefix of a runner too', () => {
  const parts = [fixture('tsc-changed-interface'), fixture('pytest-fee-failures')];
  const output = parts.map((each) => String(each.output)).join('');
  for (const shown of [output, output.replace(/^/gm, '#8 4.459 ')]) {
    const { text, filter } = filtered(shown, { command: './ci.sh' });
    expect(filter.split('+')).toEqual(expect.arrayContaining(['pytest', 'tsc']));
    expect(parts.flatMap((each) => each.anchors).filter((anchor) => !text.includes(anchor))).toEqual([]);
  }
});

test('a large patch names every file, and a long list says what it holds', () => {
  const patch = fixture('git-diff-timeouts-and-lockfile');
  const { text } = filtered(patch.output, patch);
  for (const title of String(patch.output).match(/^diff --git .*/gm) ?? []) expect(text).toContain(title);
  const list = fixture('find-source-tree');
  expect(filtered(list.output, { ...list, settings: { rules: { 'general.answer': 0 } } }).text).toMatch(
    /\n\[\d+ entries: \S+ \d+, /,
  );
});
