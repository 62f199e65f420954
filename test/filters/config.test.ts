import fs from 'node:fs';
import { expect, test } from 'vitest';
import { parseFilterConfig } from '../../src/filters/config.js';
import { RULES } from '../../src/filters/rules.js';
import { FIXTURES, filtered, fixture, lines, routine, word } from './outputs.js';

const frames = lines(20, (at) => `    at step (src/${word(at)}.js:1:1)`);
const long = lines(60, (at) => `      ${word(at)} ${word(at)} of the report`);
const twice = (report: (name: string) => string): string => report('first') + report('second');
const findings = (line: (at: number, severity: string) => string): string =>
  lines(40, (at) => line(at, 'error')) + lines(40, (at) => line(at, 'warning'));

/** Outputs for the rules that no fixture reaches. */
const WRITTEN = [
  { output: lines(200, (at) => `${word(at)} ${word(at + 500)}`) },
  { output: lines(900, (at) => `Error: ${word(at)}`) },
  { output: `${'x'.repeat(5000)}\n1%\r2%\n${lines(99, (at) => `✓ case ${at}`)}` },
  { output: routine(200), focus: 'block 77', exitCode: 0 },
  { output: `Error: deep\n${frames}`.repeat(4) },
  {
    output: `=== FAILURES ===\n___ t ___\n${long.replace(/^ /gm, 'E')}${lines(40, (at) => `FAILED t.py::t${at} - no`)}`,
  },
  { output: `=== FAILURES ===\n${twice((name) => `___ ${name} ___\n${long.replace(/^ /gm, 'E')}`)}` },
  { output: `${twice((name) => `FAIL: ${name} (t)\n${long}`)}Ran 2 tests in 0.1s\n` },
  {
    output: `FAIL a.test.js\n${twice((name) => `  ● ${name}\n${long}`)}${lines(9, (at) => `f${at}.js${' | 100'.repeat(4)} |`)}`,
  },
  { output: ` RUN v3\n${twice((name) => ` FAIL  ${name}\n${long}`)}` },
  { output: `  0 passing (1ms)\n  2 failing\n${twice((name) => `  1) ${name}:\n${long}`)}` },
  { output: `TAP version 13\n${twice((name) => `not ok 1 - ${name}\n  ---\n${long}`)}` },
  { output: twice((name) => `--- FAIL: ${name}\n${long}`) },
  { output: `---- t stdout ----\n${long}test result: FAILED. 0 passed; 1 failed\n` },
  { output: findings((at, severity) => `${severity}: no\n --> a.rs:${at}:1\n${long}`) },
  { output: findings((at, severity) => `a.c:${at}:1: ${severity}: no\n    1 | x`) },
  {
    output: findings((at, severity) => `[${severity.toUpperCase()}] A.java:[${at},1] no\n  symbol: x`),
    command: 'mvn',
  },
  { output: findings((at) => `a.ts(${at},1): error TS1: no\n  because`) },
  { output: findings((at, severity) => `  ${at}:1  ${severity}  No  rule`) },
  { output: findings((at) => `a.py:${at}: error: no\na.py:${at}: note: because`) },
  { output: lines(40, (at) => `npm warn deprecated ${word(at)}@1.0.0: gone`), exitCode: 0 },
  {
    output: lines(80, (at) => `diff --git a/${at} b/${at}\nindex 1..2\n@@ -1 +1 @@\n+${word(at).repeat(20)}`),
    exitCode: 0,
  },
  { output: `  (use "git add")\n${lines(900, (at) => ` M src/${at}.ts`)}`, command: 'git status -s', exitCode: 0 },
  { output: lines(900, (at) => `./src/${at}.ts`), command: 'find .', exitCode: 0 },
  {
    output: JSON.stringify(
      Array.from({ length: 60 }, (_, at) => ({ title: word(at), status: 'failed' })),
      null,
      2,
    ),
  },
  { output: routine(900), command: 'cat a.py', exitCode: 0 },
];
const CASES = [...FIXTURES, ...WRITTEN].map((each) => ({ ...each, cuts: filtered(each.output, each).cuts }));

test.each(RULES.filter(({ key }) => !['general.short', 'general.answer', 'json-report.failed'].includes(key)))(
  '$key cuts, and nothing once it is off',
  ({ key }) => {
    const cutting = CASES.filter(({ cuts }) => cuts.some(({ rule }) => rule === key));
    expect(cutting.length).toBeGreaterThan(0);
    for (const each of cutting.slice(0, 3)) {
      const { cuts } = filtered(each.output, { ...each, settings: { rules: { [key]: false } } });
      expect(cuts.map(({ rule }) => rule)).not.toContain(key);
    }
  },
);

test('every rule is listed once, and in the manual', () => {
  const manual = fs.readFileSync(new URL('../../docs/filters.md', import.meta.url), 'utf8');
  expect(new Set(RULES.map(({ key }) => key)).size).toBe(RULES.length);
  for (const { key } of RULES) {
    const [tool, name] = key.split('.');
    expect(manual.includes(`\`${key}\``) || new RegExp(`^\\| \`${tool}\` .*\`${name}\``, 'm').test(manual), key).toBe(
      true,
    );
  }
});

test('a number loosens a rule, and a filter name stands for all its rules', () => {
  const each = fixture('pytest-passing-verbose');
  const kept = (rules: unknown): number => filtered(each.output, { ...each, settings: { rules } }).keptLines;
  expect(kept({ 'pytest.passed': 5 })).toBe(kept({}) + 5);
  expect(kept({ pytest: { passed: 5 } })).toBe(kept({}) + 5);
  expect(kept({ pytest: false })).toBeGreaterThanOrEqual(kept({ 'pytest.passed': false }));
  expect(filtered(routine(500), { settings: { rules: { general: false } } }).cuts).toEqual([]);
  expect(filtered(routine(500), { settings: { rules: { 'general.short': 20_000 } } }).cuts).toEqual([]);
});

test('keep wins over drop and over the rules, for the commands that it names', () => {
  const settings = { keep: [{ pattern: 'block 25\\d ', command: '^sync' }], drop: ['block'] };
  const output = `${routine(500)}done\n`;
  expect(filtered(output, { command: 'sync -a', settings }).keptLines).toBe(11);
  expect(filtered(output, { command: 'copy', settings })).toMatchObject({
    text: 'done',
    cuts: [{ rule: 'drop', lines: 500 }],
  });
});

test('a pattern that would backtrack for ever finishes', () => {
  expect(filtered(`${'a'.repeat(50_000)}!`, { settings: { drop: ['^(a+)+$'] } }).keptLines).toBe(1);
});

test.each([
  [{ rule: {} }, /^config\.toml: unknown key in filters "rule"\. Nearest: rules/],
  [{ rules: { 'pytest.pased': false } }, /"pytest\.pased"\. Nearest: pytest\.passed/],
  [{ rules: { pytest: 'off' } }, /"pytest" is "off"\. Set it to false or a whole number/],
  [{ rules: { pytest: -1 } }, /is -1/],
  [{ keep: 'x' }, /filters\.keep is "x"\. Make it a list/],
  [{ keep: [{ patern: 'x' }] }, /Nearest: pattern/],
  [{ keep: [{ command: 'x' }] }, /pattern of filters\.keep is missing/],
  [{ drop: ['(?=x)'] }, /not a valid pattern\. Use RE2/],
  [[], /Make it a table/],
])('%j is refused', (value, message) => {
  expect(() => parseFilterConfig(value, 'config.toml')).toThrow(message);
});
