// The parsers of text take anything: they give a result or refuse by name.
import vm from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sanitize } from '../../src/core/frame.js';
import { isTooDeep } from '../../src/core/json.js';
import { iso, parseTime, parseTimeOrAge } from '../../src/core/time.js';
import { isFileRead, parseSteps } from '../../src/filters/command-line.js';
import { parseFilterConfig } from '../../src/filters/config.js';
import { findCellCalls } from '../../src/hosts/codex/cell-calls.js';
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

/** Gives `{ value }`, or `{ refusal }` with the message of an expected error. */
function attempt(work) {
  try {
    return { value: work() };
  } catch (error) {
    if (!(error instanceof MemoryctlError)) throw error;
    return { refusal: error.message };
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

test('a selector is refused by name, or picks the same in any thread and letter case', () => {
  const selectors = soup('n¦1¦0¦99999999999999999999¦..¦@¦latest¦window:¦index:¦m:¦s_¦c_¦9f¦-', 6);
  const check = (text) => {
    const { value, refusal } = attempt(() => parseSelector(text));
    if (refusal) return void expect(refusal).toContain(`"${text}" is not a selector`);
    if (value.ref) return void expect(value.ref).toBe(text);
    const elsewhere = parseSelector(`7f3a@${text.split('@').at(-1).toUpperCase()}`);
    expect([elsewhere.thread, elsewhere.pick]).toEqual(['7f3a', value.pick]);
  };
  const examples = [['n1..latest'], ['a@window:10'], ['@m:9f'], ['s_9f10']];
  fc.assert(fc.property(selectors, check), { ...RUNS, examples });
});

test('a command line that starts with a build is no file read, whatever follows', () => {
  const lines = soup(`cat¦ ¦ ¦a.ts¦&&¦|¦;¦"¦'¦\\¦$(¦)¦\${¦}¦<<EOF¦\n¦EOF¦>¦2>&1¦bash -lc ¦env ¦A=1¦#¦constructor¦\``);
  const check = (rest) => {
    const line = `make all && ${rest}`;
    // A line that cannot be split, such as one with a here-document, is one step that has the whole line.
    expect([
      ['make', 'all'],
      ['make …', line],
    ]).toContainEqual(parseSteps(line)[0].words);
    expect(isFileRead(line)).toBe(false);
  };
  fc.assert(fc.property(lines, check), RUNS);
});

test('a code cell has its first call if it parses, and code in a string is no call', () => {
  const cells = soup(
    'await tools.exec_command(¦tools.constructor(¦{cmd:¦"ls"¦`a${¦x¦}¦)¦;¦const x =¦[¦]¦,¦...¦+¦for (const x of ¦=>¦__proto__:',
  );
  const check = (source) => {
    const first = `await tools.exec_command({ cmd: ${JSON.stringify(source)} });\n`;
    const call = { name: 'exec_command', input: { cmd: source } };
    expect(findCellCalls(first)).toEqual([call]);
    expect(findCellCalls(first + source)[0]).toEqual(parses(first + source) ? call : undefined);
  };
  fc.assert(fc.property(cells, check), RUNS);
});

function parses(source) {
  try {
    return Boolean(new vm.Script(`async () => {${source}\n}`));
  } catch {
    return false;
  }
}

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
    fc.property(texts, (text) => ![...'\x1b\x9b\x07'].some((each) => sanitize(text).includes(each))),
    RUNS,
  );
});

test('filter settings are refused with the name of their file, or no pattern is lost', () => {
  const key = fc.constantFrom('rules', 'keep', 'drop', 'commands', 'match', 'filter', 'constructor', '__proto__');
  const values = fc.anything({ key, maxDepth: 3, values: [soup('(¦a¦*¦[¦\\', 4), fc.integer(), fc.boolean()] });
  const lists = fc.array(soup('(¦a¦a¦b¦*¦[¦\\', 3), { maxLength: 2 });
  const check = (settings) => {
    const { value, refusal } = attempt(() => parseFilterConfig(settings, 'config.toml'));
    if (refusal) return void expect(refusal).toMatch(/^config\.toml: .+\.$/s);
    for (const list of ['keep', 'drop'])
      expect(value[list].map(({ pattern }) => pattern)).toEqual(settings?.[list] ?? []);
  };
  fc.assert(fc.property(fc.oneof(values, fc.record({ keep: lists, drop: lists })), check), RUNS);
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
  for (const { results } of await home.memory.recallEach(queries))
    for (const { text } of results) expect(text).toMatch(/use NEAR|make|error: a/);
  // As query syntax, these would be errors or would exclude the record.
  const syntax = fc.array(fc.constantFrom(...'"*()-^:{\\', ' AND ', ' NOT ', ' NEAR('), { maxLength: 6 });
  for (const query of fc.sample(syntax, RUNS).map((parts) => `${parts.join('')} quotes`))
    expect((await home.memory.recall(query)).results[0]?.text, query).toContain('"quotes"');
});
