import { expect, test } from 'vitest';
import { isFileRead, parseSteps } from '../../src/filters/command-line.js';
import { buildExcerpt, findHeadline } from '../../src/filters/excerpt.js';
import { collapsePasted } from '../../src/filters/pasted.js';
import { decideVerdict } from '../../src/filters/verdict.js';

test('a command line is reduced to the steps that decide its result', () => {
  const steps = parseSteps(
    'cd api && CI=1 timeout 60 pytest -q "tests/a b" 2>&1 | tail -5; echo done\nmake lint > out.txt',
  );
  expect(steps).toEqual([
    { words: ['pytest', 'tests/a b'], folders: ['api'], variables: ['CI=1'] },
    { words: ['make', 'lint'], folders: ['api'], variables: [] },
  ]);
});

test.each([
  ["sed -n '1,80p' src/a.ts && rg -n foo src | head", true],
  ['nl -ba a.py | sed -n 1,5p', true],
  ['tail -n 50 server.log', false],
  ['sed -i s/a/b/ a.py', false],
  ['cat a.txt && make', false],
  ['cat > a.py <<EOF\nprint(1)\nEOF', false],
])('%s is a file read: %s', (command, expected) => {
  expect(isFileRead(command)).toBe(expected);
});

test.each([
  ['make', 2, '', 'failed'],
  ['cd api; make', 0, 'error: only a word', 'passed'],
  ['rg needle src', 1, '', 'passed'],
  ['rg needle gone', 2, 'No such file', 'failed'],
  ['go test ./... | tail', 0, '--- FAIL: TestCart (0.00s)', 'failed'],
  ['mypy . | tail', 0, 'Found 1 error in 1 file', 'failed'],
  ['pytest', null, '=== 2 failed, 3 passed ===', 'failed'],
  ['pytest | tail', 0, '=== 3 passed ===', 'passed'],
  ['tsc | head', 0, '', 'passed'],
  ['./check | tail', 0, 'cannot reach the registry', 'unknown'],
  ['npm run lint >/dev/null 2>&1; echo done', 0, 'done', 'unknown'],
  ['cat notes.txt | head', 0, 'FAILED tests/a.py', 'passed'],
  ['make', null, 'done', 'unknown'],
])('%s with exit %s and %j: %s', (command, exitCode, output, expected) => {
  expect(decideVerdict({ type: 'command', id: '', at: null, command, exitCode }, output)).toBe(expected);
});

const noise = (from) => Array.from({ length: 300 }, (_, n) => `[${from + n}] compiled module_${n}.js`).join('\n');
const fold = (text) => collapsePasted(text, 'm_1', () => false);
const OUTPUT = `${noise(0)}\nsrc/cart.js:9: TypeError: total is not a function\n${noise(300)}\n1 failed, 600 passed`;

test('an excerpt keeps the cause and the totals, verbatim and within its size', () => {
  const { lines, total } = buildExcerpt(OUTPUT, 200);
  expect(lines).toEqual(expect.arrayContaining([findHeadline(OUTPUT), '1 failed, 600 passed']));
  expect([findHeadline(OUTPUT), total, lines.join('\n').length <= 200]).toEqual([
    'src/cart.js:9: TypeError: total is not a function',
    602,
    true,
  ]);
});

test("a pasted log is folded, and the person's sentences around it stay", () => {
  expect(fold(`It broke again:\n${OUTPUT}\nDo not retry it in a loop.`)).toEqual({
    text: 'It broke again:\n[pasted, 602 lines (m_1): src/cart.js:9: TypeError: total is not a function]\nDo not retry it in a loop.',
    pastes: 1,
  });
  const list = Array.from({ length: 30 }, (_, n) => `- keep \`flag_${n}\` on in src/config_${n}.ts`).join('\n');
  const rules = `Rules:\n${'  Ask me before you run terraform apply.\n'.repeat(20)}\`\`\`\n${'And some more words of mine.\n'.repeat(9)}`;
  expect(fold(rules)).toEqual({ text: rules, pastes: 0 });
  expect(fold(list)).toEqual({ text: list, pastes: 0 });
});
