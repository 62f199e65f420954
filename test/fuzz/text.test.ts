// The parsers of text take anything: they give a result or refuse by name.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { displayable } from '../../src/core/frame.js';
import { isTooDeep } from '../../src/core/json.js';
import { iso, parseTime, parseTimeOrAge } from '../../src/core/time.js';
import { isFileRead, stepsOf } from '../../src/filters/command-line.js';
import { parseFilterConfig } from '../../src/filters/config.js';
import { callsInCell } from '../../src/hosts/codex/cell-calls.js';
import { MemoryctlError } from '../../src/index.js';
import { parseLine } from '../../src/io/json-values.js';
import { parseSelector } from '../../src/states/selector.js';
import { parseSummary } from '../../src/states/summary.js';
import { newHome, ran, user } from '../support/home.js';
import { ROUNDS, SEED } from '../support/store.js';

const RUNS = { seed: SEED, numRuns: 100 * ROUNDS };

/** Text made of a grammar's own tokens, with some that are not. */
const soup = (tokens, maxLength = 25) =>
  fc
    .array(
      fc.oneof(
        { weight: 12, arbitrary: fc.constantFrom(...tokens.split('¦')) },
        fc.string({ unit: 'binary', maxLength: 3 }),
      ),
      { maxLength },
    )
    .map((parts) => parts.join(''));

function unlessRefused(work) {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof MemoryctlError)) throw error;
  }
}

test('a time is null, or a date that can be printed', () => {
  const times = soup('2026¦0000¦275760¦99999999999999999999¦-¦/¦.¦08¦19¦31¦T¦ ¦10¦:¦Z¦+02¦Aug¦pm¦d¦w¦ ago¦UTC', 12);
  const check = (value) => {
    for (const time of [parseTime(value), parseTimeOrAge(String(value), 1.8e12)])
      expect(iso(time) ?? 'Z').toMatch(/Z$/);
  };
  fc.assert(fc.property(fc.oneof(times, fc.double()), check), { ...RUNS, numRuns: 4 * RUNS.numRuns });
});

test('a selector is read or refused', () => {
  const selectors = soup('n¦1¦0¦99999999999999999999¦..¦@¦latest¦window:¦index:¦m:¦s_¦c_¦9f¦-', 6);
  fc.assert(
    fc.property(selectors, (text) => void unlessRefused(() => parseSelector(text))),
    RUNS,
  );
});

test('a command line has steps', () => {
  const lines = soup(`cat¦ ¦ ¦a.ts¦&&¦|¦;¦"¦'¦\\¦$(¦)¦\${¦}¦<<EOF¦\n¦EOF¦>¦2>&1¦bash -lc ¦env ¦A=1¦#¦constructor¦\``);
  fc.assert(
    fc.property(lines, (line) => Array.isArray(stepsOf(line)) && typeof isFileRead(line) === 'boolean'),
    RUNS,
  );
});

test('a code cell has calls', () => {
  const cells = soup(
    'await tools.exec_command(¦tools.constructor(¦{cmd:¦"ls"¦`a${¦x¦}¦)¦;¦const x =¦[¦]¦,¦...¦+¦for (const x of ¦=>¦__proto__:',
  );
  fc.assert(
    fc.property(cells, (source) => Array.isArray(callsInCell(source))),
    RUNS,
  );
});

test('a summary has items, and none is empty', () => {
  const summaries = soup(
    '## ¦1. ¦- ¦**¦Pending Tasks¦Analysis:¦Summary:¦<summary>¦</analysis>¦```¦\n¦\n¦\r\n¦  ¦\t¦`a.ts`¦|¦:¦word. ',
    40,
  );
  fc.assert(
    fc.property(summaries, (text) => parseSummary(text).every((item) => item.text.trim() !== '')),
    RUNS,
  );
});

test('shown text has no escapes', () => {
  const texts = soup(
    '\x1b¦[¦]¦0;¦31m¦\x07¦\x9b¦\r¦\b¦password=¦Bearer ¦-----BEGIN PRIVATE KEY-----¦\n¦abcDEF123456¦"¦://¦@',
  );
  fc.assert(
    fc.property(texts, (text) => ![...'\x1b\x9b\x07'].some((each) => displayable(text).includes(each))),
    RUNS,
  );
});

test('filter settings are read or refused', () => {
  const key = fc.constantFrom('rules', 'keep', 'drop', 'commands', 'match', 'filter', 'constructor', '__proto__');
  const values = fc.anything({ key, maxDepth: 3, values: [soup('(¦a¦*¦[¦\\', 4), fc.integer(), fc.boolean()] });
  fc.assert(
    fc.property(values, (value) => void unlessRefused(() => parseFilterConfig(value, 'config.toml'))),
    RUNS,
  );
});

test('a whole record that follows a torn one is saved', () => {
  const check = (value, cut) => {
    const whole = JSON.stringify({ type: 'message', value });
    const { values } = parseLine(whole.slice(0, 1 + (cut % (whole.length - 1))) + whole);
    expect(JSON.stringify(values.at(-1))).toBe(whole);
  };
  fc.assert(fc.property(fc.jsonValue({ maxDepth: 2 }), fc.nat(), check), RUNS);
});

test('brackets in strings are no nesting', () => {
  const check = (text, depth) => {
    const json = '['.repeat(depth) + JSON.stringify([text.repeat(30), { [text]: [] }]) + ']'.repeat(depth);
    return isTooDeep(json) === depth + 3 > 256;
  };
  fc.assert(fc.property(soup('[¦{¦]¦}¦"¦\\'), fc.integer({ min: 250, max: 256 }), check), RUNS);
});

test('any query is searched as text', async () => {
  const home = newHome();
  await home.importRecords([user('use NEAR(a b) AND "quotes"'), ran('make', 1, 'error: a.b-c')]);
  const queries = fc.sample(soup('"¦*¦ ¦ ¦NEAR(¦)¦AND¦NOT¦-¦^¦:¦head¦{¦a.b¦\0¦\ud800¦中¦_¦\\', 8), RUNS);
  expect(await home.memory.recallEach(queries)).toHaveLength(queries.length);
});
