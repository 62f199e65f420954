import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { openMemory } from '../../src/index.js';
import { meta, rolloutName, typed } from '../support/codex.js';
import { jsonl, newHome, textOf, user, userTexts } from '../support/home.js';
import { expectSound, filesHolding, noise } from '../support/store.js';

test('24 writers that race on a new store all succeed, and each thing is stored once', async () => {
  const home = newHome().place('demo');
  const batch = (writer) => Array.from({ length: 50 }, (_, n) => user(`note ${n}`, { thread: `writer-${writer}` }));
  const jobs = [
    (writer) => ['run', '--', 'echo', `writer ${writer}`],
    (writer) => ['import', home.write(`${writer}.jsonl`, jsonl(batch(writer)))],
    () => ['repair', '--thread', '3c10ec1c'],
  ];
  const runs = await Promise.all(Array.from({ length: 24 }, (_, n) => home.start(['--json', ...jobs[n % 3](n)])));
  expect(runs.map(({ status, stderr }) => [status, stderr])).toEqual(Array(24).fill([0, '']));
  const results = runs.map(({ stdout }) => JSON.parse(stdout));
  for (let n = 0; n < 24; n += 3) {
    expect(textOf(await home.memory.recover(results[n].ref))).toBe(`writer ${n}\n`);
    expect(userTexts(await home.memory.log({ thread: `writer-${n + 1}` }))).toEqual(batch(0).map((each) => each.text));
  }
  expect((await home.memory.ledger()).totals.runs).toBe(8);
  const clones = new Set(results.flatMap((each) => each.clone?.path ?? []));
  const rollouts = fs
    .readdirSync(`${home.root}/codex`, { recursive: true })
    .filter((name) => /\.(jsonl|tmp)$/.test(name));
  expect([new Set(results.flatMap((each) => each.clone?.id ?? [])).size, clones.size, rollouts.length]).toEqual([
    1, 1, 2,
  ]);
  await expectSound(home);
});

const TURNS = 6000;
const asks = (from, to, word = 'ask') => Array.from({ length: to - from }, (_, n) => `${word} ${from + n}`);

/** Imports a long rollout, and calls `interfere` when a third of it has been read. */
async function importDuring(home, interfere, { at = 2, word = 'ask' } = {}) {
  const pad = (text) => ({ ...typed(text), timestamp: '2026-08-19T00:00:00Z', padding: noise(0, 200) });
  const header = meta(home.cwd);
  const rollout = (texts) => jsonl([header, ...texts.map(pad)]);
  const file = home.write(rolloutName(), rollout(asks(0, TURNS, word)));
  let reports = 0;
  const onProgress = () => void (++reports === at && interfere(file, rollout));
  const memory = openMemory({ cwd: home.cwd, env: home.env, onProgress });
  onTestFinished(() => memory.close());
  const result = await memory.import();
  expect(reports).toBeGreaterThan(at);
  return result;
}

test('a transcript that grows during its import is read to its end', async () => {
  const home = newHome();
  const grow = (file, rollout) => fs.appendFileSync(file, rollout(asks(0, TURNS + 50)).slice(fs.statSync(file).size));
  await importDuring(home, grow);
  expect(userTexts(await home.memory.log())).toEqual(asks(0, TURNS + 50));
});

test('one that shrinks keeps what was read, and continues when it grows again', async () => {
  const home = newHome();
  let rewrite;
  await importDuring(home, (file, rollout) => {
    rewrite = (texts) => fs.writeFileSync(file, rollout(texts));
    rewrite(asks(0, 10));
  });
  const kept = userTexts(await home.memory.log());
  expect([kept.length >= 1999, kept]).toEqual([true, asks(0, kept.length)]);
  rewrite(asks(0, TURNS));
  expect(userTexts(await home.memory.log())).toEqual(asks(0, TURNS));
});

test.each([
  ['in place', (file, text) => fs.writeFileSync(file, text)],
  [
    'by a rename',
    (file, text) => {
      fs.writeFileSync(`${file}.new`, text);
      fs.renameSync(`${file}.new`, file);
    },
  ],
])('one that is rewritten %s has all its new records, once and in order', async (_, save) => {
  const home = newHome();
  const texts = [...asks(0, 100, 'inserted'), ...asks(0, TURNS)];
  await importDuring(home, (file, rollout) => save(file, rollout(texts)));
  expect(userTexts(await home.memory.log())).toEqual(texts);
});

test('one that is deleted keeps what was read', async () => {
  const home = newHome();
  await importDuring(home, (file) => fs.rmSync(file));
  expect(userTexts(await home.memory.log())).toEqual(asks(0, TURNS));
});

test('a gc during an import takes nothing from it, and a forget is not undone by it', async () => {
  const home = newHome();
  // Long enough for a batch to have been stored, and not yet placed, by then.
  const word = 'ask '.repeat(700);
  let collected;
  const collect = () => {
    collected = JSON.parse(home.cli(['gc', '--json']).stdout);
  };
  await importDuring(home, collect, { at: 3, word });
  expect([collected.unplaced > 0, userTexts(await home.memory.log())]).toEqual([true, asks(0, TURNS, word)]);

  const other = newHome();
  await importDuring(other, () => expect(other.cli(['forget', '00c0', '--yes']).status).toBe(0));
  expect([await other.memory.threads(), filesHolding(other, 'ask 4')]).toEqual([[], []]);
});
