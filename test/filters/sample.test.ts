import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { filterOutput } from '../../src/filters/filter.js';
import { Sampler, sampleOutput, type Sample } from '../../src/filters/sample.js';
import { filtered, lines, routine, word } from './outputs.js';

function inChunks(data: Buffer, size: number): Sample {
  const sampler = new Sampler();
  for (let at = 0; at < data.length; at += size) sampler.push(data.subarray(at, at + size));
  return sampler.finish();
}

test('a few megabytes are kept whole', () => {
  const output = lines(30_000, (index) => `é ${index} ${'x'.repeat(60)}`);
  expect(sampleOutput(output).text === output).toBe(true);
});

test('a huge output gives the same sample however it is split', () => {
  const data = Buffer.from(`${routine(90_000)}Error: é\n${'é😀 '.repeat(500_000)}\n${routine(90_000)}end`);
  const whole = sampleOutput(data);
  expect(whole).toMatchObject({ bytes: data.length, lines: 180_003, encoding: 'text' });
  for (const size of [61, 4096, 65_536, 1_048_577]) expect(inChunks(data, size)).toEqual(whole);
});

test('from the middle it keeps trouble, the focus and keep patterns, under their own line numbers', () => {
  const gap = routine(100_000);
  const output = `${gap}FATAL: disk gone\n  device: sdb\n${gap}tenant acme moved\n${gap}audit 77\n${gap}`;
  const options = { focus: 'acme', config: { rules: {}, keep: [{ pattern: '^audit \\d+$' }], drop: [] } };
  const sample = sampleOutput(output, options);
  const all = output.split('\n');
  for (const { first, text } of sample.segments) expect(text.split('\n', 1)[0]).toBe(all[first - 1]);
  expect(sample.text.length).toBeLessThan(1_000_000);

  const result = filterOutput(sample, { exitCode: 1, ...options });
  for (const line of ['FATAL: disk gone\n  device: sdb', 'tenant acme moved', 'audit 77'])
    expect(result.text).toContain(line);
  expect(result.keptLines + result.cuts.reduce((sum, cut) => sum + cut.lines, 0)).toBe(400_004);
});

test('a flood of distinct errors stays bounded, and a fatal one still gets through', () => {
  const flood = lines(150_000, (index) => `error in ${word(index).replace(/[bcdf]/g, 'z$&')}`);
  const sample = sampleOutput(`${flood}panic: out of stack\n${flood}`);
  expect(sample.text.length).toBeLessThan(2_000_000);
  expect(sample.text).toContain('panic: out of stack');
});

test('a 50 MB line is cut to its two ends', () => {
  const { text, cuts, lines: total } = filtered(`start ${'x'.repeat(50e6)} finish`);
  expect(text).toMatch(/^start x+…x+ finish$/);
  expect(total).toBe(1);
  expect(cuts.reduce((sum, cut) => sum + cut.bytes, 0)).toBeGreaterThan(50e6 - 1000);
});

test('binary output is described', () => {
  const noise = createHash('shake256', { outputLength: 300_000 }).digest();
  for (const data of [noise, Buffer.alloc(5000), Buffer.from([0xff, 0xfe])])
    expect(filtered(data)).toMatchObject({
      text: expect.stringMatching(/^\[binary output, [^\n]*\]$/),
      cuts: [{ rule: 'binary', bytes: data.length }],
    });
});

test('a log with a stray byte is still a log', () => {
  const { text } = filtered(Buffer.from(`${routine(200)}Error: caf\xe9 is closed\n`, 'latin1'));
  expect(text).toMatch(/Error: caf\ufffd is closed\n\[bytes that are not UTF-8/);
  expect(filtered('a real \ufffd\n').text).toBe('a real \ufffd');
  expect(filtered('./src/first.ts\0./src/second.ts\0').text).toContain('./src/first.ts ./src/second.ts');
});
