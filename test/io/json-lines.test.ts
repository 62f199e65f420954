import fs from 'node:fs';
import { expect, test } from 'vitest';
import { bookmark, hasOnlyGrown, readJsonLines, start } from '../../src/io/json-lines.js';
import { newHome } from '../support/home.js';
import { zstd } from '../support/zstd.js';

const read = (data) =>
  [...readJsonLines(newHome().write('file', data))].map((each) => [each.line, each.value ?? each.type]);

test('a BOM, CRLF, blank lines and a missing last newline change nothing', () => {
  expect(read('\uFEFF{"a":1}\r\n\r\n  \n{"a":"x\u2028y"}')).toEqual([
    [1, { a: 1 }],
    [4, { a: 'x\u2028y' }],
  ]);
});

test('what can be saved from a damaged line is saved, and the damage is reported', () => {
  expect(read('{"a":1}{"a":"}{"}\n\0\0{"a":2}\n{"type":"cut{"type":"whole"}\n[1]\n')).toEqual([
    [1, { a: 1 }],
    [1, { a: '}{' }],
    [2, { a: 2 }],
    [3, 'broken'],
    [3, { type: 'whole' }],
    [4, 'broken'],
  ]);
});

test('an unfinished last line is left for the next reading', () => {
  const file = newHome().write('file', '{"a":1}\n{"a":');
  const position = start();
  expect([...readJsonLines(file, position)].map((each) => each.type)).toEqual(['value', 'unfinished']);
  const mark = bookmark(file, position);
  fs.appendFileSync(file, '2}\n');
  expect(hasOnlyGrown(file, mark)).toBe(true);
  expect([...readJsonLines(file, position)]).toEqual([{ type: 'value', line: 2, value: { a: 2 } }]);
  fs.writeFileSync(file, '{"b":1}\n{"a":2}\n');
  expect(hasOnlyGrown(file, mark)).toBe(false);
});

test('a line of several megabytes is read whole', () => {
  const a = 'größe '.repeat(500_000);
  expect(read(`${JSON.stringify({ a })}\n`)).toEqual([[1, { a }]]);
});

test('UTF-16 and zstd are told by content, and a cut zstd file gives what it has', () => {
  expect(read(Buffer.from('\uFEFF{"a":"ü"}\r\n', 'utf16le'))).toEqual([[1, { a: 'ü' }]]);
  const input = Array.from({ length: 40_000 }, (_, a) => `{"a":${a}}\n`).join('');
  const packed = zstd(input);
  expect(read(packed).at(-1)).toEqual([40_000, { a: 39_999 }]);
  const cut = read(packed.subarray(0, -100));
  expect([cut[0], cut.at(-1)[1]]).toEqual([[1, { a: 0 }], 'broken']);
});
