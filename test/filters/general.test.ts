import { describe, expect, test } from 'vitest';
import { filtered, lines, routine, word } from './outputs.js';

const buried = (text: string): string => `${routine(300)}${text}\n${routine(300)}`;

test('short output passes untouched', () => {
  const output = `\n${routine(10)}\n  indented  \n`;
  expect(filtered(output)).toMatchObject({ text: output.slice(0, -1), cuts: [], lines: 13, keptLines: 13 });
  expect(filtered('')).toMatchObject({ text: '', cuts: [], lines: 0, failures: [] });
});

test('a pattern is folded to an example and a count, around an error and its context', () => {
  const { text, cuts } = filtered(buried('Error: quota\n  limit: 5\n  used: 9'));
  expect(text).toMatch(/^copied block 0 to the mirror\n\[\+59\d like this\]\n/);
  expect(text).toContain('Error: quota\n  limit: 5\n  used: 9');
  expect(cuts[0]).toMatchObject({ rule: 'general.repeats', ranges: [[2, 299], expect.anything()] });
});

test.each([
  ['a rare word', (index: number) => `shard ${word(index)} is ${index === 170 ? 'adrift' : 'synced'}`, 'adrift'],
  ['a rare value', (index: number) => `job ${index} done rc=${index === 170 ? 3 : 0}`, 'rc=3'],
  ['a large number', (index: number) => `query took ${index === 170 ? 90210 : 20 + (index % 30)} ms`, '90210'],
])('a line without a keyword is kept for %s', (_, line, sign) => {
  const { text, keptLines } = filtered(lines(400, line), { exitCode: 0 });
  expect(text).toContain(sign);
  expect(keptLines).toBeLessThan(10);
});

test('an odd line keeps the heading that it stands under', () => {
  const section = (at: number): string =>
    `== ${word(at)} ==\n${lines(9, (row) => (at === 20 && row === 6 ? '  41 days old' : `  disk ${row} verified`))}`;
  expect(filtered(lines(40, section)).text).toContain(`== ${word(20)} ==\n…\n  41 days old`);
});

test('a failure with no cause shows its head and tail', () => {
  const { text } = filtered(routine(500));
  expect(text).toContain(routine(5));
  expect(text).toContain(routine(500).split('\n').slice(-16, -1).join('\n'));
});

test('a flood of one error does not hide another', () => {
  const flood = lines(900, (index) => `12:00:${index % 60} ERROR retry ${index} failed`);
  const { text, keptLines } = filtered(`${flood}12:01:00 ERROR certificate expired\n${flood}`);
  expect(text).toContain('certificate expired');
  expect(keptLines).toBeLessThan(10);
});

test('names of tests that mention errors do not crowd out a real one', () => {
  const names = lines(
    300,
    (at) => `  raises an error for ${word(at)} ${word(at + 1000)} ${word(at + 2000)} ${word(at + 3000)}`,
  );
  const report = `Failure/Error: expect(total).to eq(3)\n${lines(10, (at) => `  ${word(at + 5000)} differs`)}`;
  expect(filtered(names + report + names).text).toContain(report);
});

test('a recursion keeps the call that began it', () => {
  const trace = `${lines(90, (at) => `#${at} 0x5e in walk (left=${at}) at walk.c:6`)}#90 0x1c in main () at walk.c:11`;
  expect(filtered(buried(`Segmentation fault\n${trace}`)).text).toContain('main () at walk.c:11');
});

test('escapes and overwritten progress go, but not an overwritten error', () => {
  const { text, cuts } = filtered('\x1b[32m10%\x1b[0m\rerror: reset\r50%\r100%\r\ndone\r\n');
  expect(text).toBe('error: reset 100%\ndone');
  expect(cuts).toMatchObject([{ rule: 'general.progress', lines: 0, ranges: [[1, 1]] }]);
  expect(filtered('a\r\nb\r\n').cuts).toEqual([]);
});

test('secrets are masked before a line is shortened, and in the ids of failures', () => {
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  for (let padding = 380; padding < 420; padding += 4)
    expect(JSON.stringify(filtered(buried(`Error: ${'x'.repeat(padding)} ${token} ${'y'.repeat(900)}`)))).not.toContain(
      'a1B2',
    );
  expect(JSON.stringify(filtered(`Error: refused ${token}`))).not.toContain('a1B2');
});

test('the body of a private key is masked, and the lines after it keep their numbers', () => {
  const body = lines(20, (index) => `MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8c${index}`);
  const kind = 'PRIVATE KEY';
  const result = filtered(buried(`Error: bad key\n-----BEGIN ${kind}-----\n${body}-----END ${kind}-----`));
  expect(result.text).not.toContain('MIIEvQ');
  expect(result.lines).toBe(623);
});

describe('focus', () => {
  const output = buried('Error: mirror is full');

  test('keeps the lines that answer it, and the cause of a failure', () => {
    const { text } = filtered(output, { focus: 'what happened to block 142?' });
    expect(text).toContain('copied block 141 to the mirror\ncopied block 142 to the mirror');
    expect(text).toContain('Error: mirror is full');
  });

  test('finds an identifier by its parts, and deep in a long line', () => {
    const line = `{${'"a":1,'.repeat(5000)}"retry_limit":7,${'"b":2,'.repeat(5000)}}`;
    expect(filtered(buried(line), { focus: 'retryLimit', exitCode: 0 }).text).toContain('"retry_limit":7');
  });

  test('says when nothing matches', () => {
    expect(filtered(output, { focus: 'zebra' }).text).toMatch(/mirror is full[^]*\[no line matches the focus\]$/);
  });
});

test('a small budget goes to the first error', () => {
  const { text, cuts } = filtered(buried('Error: mirror is full\n  at copy (sync.js:4:1)'), { budget: 8 });
  expect(text).toBe('Error: mirror is full');
  expect(cuts.map(({ rule }) => rule)).toContain('budget');
});
