import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sanitize } from '../../src/core/frame.js';
import { RULES } from '../../src/filters/rules.js';
import { Sampler, sampleOutput } from '../../src/filters/sample.js';
import { FIXTURES, filtered } from './outputs.js';

const KEYS = [...RULES.map(({ key }) => key), 'budget', 'drop', 'binary', 'oversize'];
const NOTE = /^(?:…|\[(?:\+\d|\d+ (?:files|entries|matches|packages|more)|no line matches).*\])$/;

/** Pieces of real outputs and arbitrary text, spliced so that every filter meets input that it does not expect. */
const piece = fc.tuple(fc.constantFrom(...FIXTURES), fc.nat(400), fc.nat(150)).map(([{ output }, from, length]) => {
  const all = String(output).split('\n');
  return all.slice(from % all.length, (from % all.length) + length).join('\n');
});
const output = fc
  .array(fc.oneof(piece, piece, fc.string({ unit: 'grapheme' })), { maxLength: 5 })
  .map((all) => all.join('\n'));
const run = fc.record({
  command: fc.constantFrom('', ...FIXTURES.map(({ command }) => command)),
  exitCode: fc.constantFrom(0, 1, null),
  focus: fc.constantFrom(undefined, undefined, 'berth fee'),
});

test('the sample does not depend on how the bytes were split', () => {
  fc.assert(
    fc.property(
      fc.oneof(
        output.map((text) => Buffer.from(text)),
        fc.uint8Array().map((bytes) => Buffer.from(bytes)),
      ),
      fc.integer({ min: 1, max: 5000 }),
      (data, size) => {
        const sampler = new Sampler();
        for (let at = 0; at < data.length; at += size) sampler.push(data.subarray(at, at + size));
        expect(sampler.finish()).toEqual(sampleOutput(data));
      },
    ),
  );
});

test('kept lines are verbatim and in order', () => {
  fc.assert(
    fc.property(output, run, (text, options) => {
      const original = text.split('\n').map((line) => sanitize(line.replace(/\r$/, '').split('\r').at(-1) ?? ''));
      let at = 0;
      for (const line of filtered(text, { ...options, settings: { rules: { 'general.width': false } } }).text.split(
        '\n',
      )) {
        if (NOTE.test(line) || line === '') continue;
        at =
          original.findIndex(
            (each, index) =>
              index >= at && (each === line || (line.endsWith('…') && each.startsWith(line.slice(0, -1)))),
          ) + 1;
        expect(at, line).toBeGreaterThan(0);
      }
    }),
    { numRuns: 300 },
  );
});

test('the budget is met, and every line is either kept or counted under a known rule', () => {
  fc.assert(
    fc.property(output, run, fc.option(fc.nat(600), { nil: undefined }), (text, options, budget) => {
      const result = filtered(text, { ...options, budget });
      expect(Buffer.byteLength(result.text)).toBeLessThanOrEqual(4 * (budget ?? Infinity));
      expect(result.keptLines + result.cuts.reduce((sum, cut) => sum + cut.lines, 0)).toBe(result.lines);
      expect(KEYS).toEqual(expect.arrayContaining(result.cuts.map(({ rule }) => rule)));
      expect(result.failures).toEqual([...new Set(result.failures)].sort());
      if (result.cuts.length === 0 && !options.focus) expect(result.text.trimEnd()).toBe(sanitize(text).trimEnd());
    }),
    { numRuns: 500 },
  );
});

test.each([' ', 'a', '1', '_ ', 'a.', 'a:', '1 a, ', '/', '"', 'a > ', '= ', 'x\r', '\x1b[', 'error ', '  at a\n'])(
  'lines made of %j finish, with every tool reading',
  (unit) => {
    const heads = FIXTURES.map(({ output }) => String(output).slice(-600)).join('\n');
    const start = process.cpuUsage();
    filtered(`${heads}\n${`${unit.repeat(400 / unit.length)}!\n`.repeat(500)}${unit.repeat(500_000 / unit.length)}`, {
      focus: 'a 1',
    });
    expect(process.cpuUsage(start).user / 1e6).toBeLessThan(5);
  },
);
