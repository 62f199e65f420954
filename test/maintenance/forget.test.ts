import fs from 'node:fs';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import * as claude from '../support/claude.js';
import { call, event, exec, replied, text, THREAD, typed, writeRollout } from '../support/codex.js';
import { agent, expectedOf, jsonl, newHome, ran, textOf, user, userTexts } from '../support/home.js';
import { expectSound, filesHolding, noise, storeFile, withDatabase } from '../support/store.js';

/** The index stems words and shares their beginnings, so the tests look for the middle of this one. */
const [WORD, TRACE] = ['zanzibarquokkax', 'barquokk'];
const refOf = async ({ memory }, words) => (await memory.recall(words, { all: true })).results[0].ref;
const rowsIn = (home, table) =>
  withDatabase(storeFile(home), (db) => db.prepare(`SELECT count(*) FROM ${table}`).pluck().get());

test('a forgotten message leaves the rows, the index, the vectors and the free pages, and stays out', async () => {
  const home = newHome({ embed: true });
  const file = writeRollout(home, [
    typed('start with the parser'),
    typed(`the password is ${WORD}`),
    replied('noted it down'),
  ]);
  await home.memory.embed();
  const ref = await refOf(home, WORD);
  expect([filesHolding(home, TRACE).length > 0, rowsIn(home, 'vectors')]).toEqual([true, 3]);

  expect(await home.memory.forget([ref])).toMatchObject({ records: 1, wiped: true, files: [file] });
  expect([filesHolding(home, TRACE), rowsIn(home, 'vectors')]).toEqual([[], 2]);

  fs.appendFileSync(file, jsonl([typed('and go on')]));
  expect(await home.memory.import([file])).toMatchObject({ messages: 1, keptOut: { forgottenRecords: 1 } });
  await expect(home.memory.show(ref)).rejects.toThrow(/was forgotten.*--undo/);
  expect(userTexts(await home.memory.log())).toEqual(['start with the parser', 'and go on']);
  expect(filesHolding(home, TRACE)).toEqual([]);
  await expectSound(home);
});

test("a forgotten run's original and ledger row go, and a record with the same original is named", async () => {
  const home = newHome();
  const output = `${WORD}\n${noise(1, 50_000)}`;
  const [first, second] = [await home.memory.filter(output), await home.memory.filter(output)];
  const part = withDatabase(storeFile(home), (db) => db.prepare('SELECT deflated FROM blob_parts').pluck().get());
  expect(await home.memory.forget([first.ref])).toMatchObject({ copies: [second.ref] });
  expect(textOf(await home.memory.recover(second.ref))).toBe(output);

  await home.memory.forget([second.ref]);
  expect([(await home.memory.ledger()).rows, rowsIn(home, 'blob_parts'), filesHolding(home, TRACE)]).toEqual([
    [],
    0,
    [],
  ]);
  expect((await home.memory.filter('later')).ref).not.toBeNull();
  home.memory.close();
  expect(fs.readFileSync(storeFile(home)).includes(part.subarray(9000, 9040))).toBe(false);
});

test('a command that is still running does not live on in the cursor', async () => {
  const home = newHome();
  const running = `Wall time: 1 seconds\nProcess running with session ID 1\nOutput:\n${WORD}\n`;
  const file = writeRollout(home, [typed('serve it'), call('c1', 'exec_command', { cmd: 'serve' }, running)]);
  await home.memory.forget([await refOf(home, WORD)]);
  fs.appendFileSync(file, jsonl([...call('c2', 'write_stdin', { session_id: 1 }, running), typed('stop')]));
  expect((await home.memory.log()).map((each) => each.text)).toEqual(['serve it', 'stop']);
  expect(filesHolding(home, TRACE)).toEqual([]);
});

test('a rollback or a rewind that points at a forgotten prompt undoes the same turns', async () => {
  const home = newHome();
  const file = writeRollout(home, [typed('one'), replied('first'), typed(WORD), replied('second')]);
  await home.memory.forget([await refOf(home, WORD)]);
  await home.memory.import();
  fs.appendFileSync(file, jsonl([event('thread_rolled_back', { num_turns: 1 }), typed('three')]));
  expect((await home.memory.log()).map((each) => each.text)).toEqual(['one', 'first', 'three']);

  const other = newHome();
  const { prompt, reply } = claude;
  const lines = [
    prompt('a', null, 'one'),
    reply('b', 'a', 'first'),
    prompt('c', 'b', 'two'),
    reply('d', 'c', 'second'),
  ];
  claude.writeSession(other, [...lines, prompt('e', 'b', WORD), reply('f', 'e', 'third'), prompt('g', 'f', 'four')]);
  await other.memory.forget([await refOf(other, WORD)]);
  expect((await other.memory.log()).map((each) => each.text)).toEqual(['one', 'first', 'third', 'four']);
});

test('the merges and clones that still hold a state are named, and no file is changed', async () => {
  const home = newHome();
  writeRollout(home, [
    typed('go'),
    text(`- The key is in \`${WORD}.pem\`.`),
    typed('more'),
    text('- Ship `make dist`.'),
  ]);
  const { ref, clone } = await home.memory.merge(['n1', 'n2']);
  const written = fs.readFileSync(clone.path, 'utf8');
  expect(await home.memory.forget([`${THREAD}@n1`])).toMatchObject({
    records: 1,
    merges: [ref],
    clones: [{ id: clone.id, path: clone.path }],
  });
  await home.memory.forget([ref]);
  await home.memory.import();
  expect([filesHolding(home, TRACE), fs.readFileSync(clone.path, 'utf8')]).toEqual([[], written]);
  await expectSound(home);
});

test("a clone's title does not keep the first message", async () => {
  const home = newHome();
  claude.writeSession(home, [claude.prompt('a', null, `log in with ${WORD}`), claude.compaction('b', 'a', '- notes')]);
  const clone = await home.memory.clone('n1');
  expect((await home.memory.forget([await refOf(home, WORD)])).clones).toMatchObject([{ id: clone.id }]);
  await home.memory.import();
  expect(filesHolding(home, TRACE)).toEqual([]);
});

test('a thread goes with its runs and from its clones, and stays out as it grows', async () => {
  const home = newHome({ env: { CODEX_THREAD_ID: THREAD } });
  const file = writeRollout(home, [typed(`deploy to ${WORD}`), exec('c1', 'env', 0, WORD), text('- notes')]);
  await home.importRecords([user('another thread')]);
  await home.memory.filter(WORD, { command: 'cat key' });
  const clone = await home.memory.clone('n1');
  const forgotten = await home.memory.forget([THREAD]);
  expect(forgotten).toMatchObject({ records: 5, clones: [{ id: clone.id }], forks: [], files: [file] });
  expect(forgotten.threads.map((each) => each.host)).toEqual(['codex', 'run']);

  fs.appendFileSync(file, jsonl([typed(`${WORD} again`)]));
  for (let round = 0; round < 2; round++)
    expect(await home.memory.import()).toMatchObject({ messages: 0, keptOut: { forgottenThreads: 1 } });
  expect((await home.memory.threads()).map((each) => each.id)).toEqual(['t1']);
  expect(filesHolding(home, TRACE)).toEqual([]);
  await expectSound(home);
});

test.each(['codex', 'claude'])('forgetting one %s thread leaves every other whole', async (fixture) => {
  const threads = expectedOf(fixture);
  const { id: fork, forkOf } = threads.find((each) => each.forkOf);
  for (const [doomed, keeper] of [
    [fork, forkOf],
    [forkOf, fork],
  ]) {
    const home = newHome().place(fixture);
    await home.memory.import();
    const before = await home.memory.log({ thread: keeper });
    const { forks, records } = await home.memory.forget([doomed]);
    expect([forks.map((each) => each.id), records > 0]).toEqual([[keeper], true]);
    await home.memory.import();
    expect(await home.memory.log({ thread: keeper })).toEqual(before);
    const left = await home.memory.threads({ all: true, subagents: true });
    expect(left.filter(({ id, parent }) => id === doomed || parent === doomed)).toEqual([]);
  }
});

test('forget can be undone while a source still has it', async () => {
  const home = newHome();
  const records = [user('one'), agent(WORD), ran('make', 0)];
  await home.importRecords(records);
  const before = await home.memory.log();
  await home.memory.forget([before[1].ref]);
  await home.memory.forget(['t1']);
  expect(await home.importRecords(records)).toMatchObject({ threads: 0, keptOut: { forgottenThreads: 1 } });
  await expect(home.memory.unforget(['t2'])).rejects.toThrow(/Nothing was forgotten as "t2"/);
  await home.memory.unforget(['t1', before[1].ref]);
  await home.importRecords(records);
  expect(await home.memory.log()).toEqual(before);
});

test('without --yes or a terminal, it shows what would go and removes nothing', async () => {
  const home = newHome();
  await home.importRecords([user(WORD)]);
  expect(home.cli(['forget', 't1'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/Would forget 1 thread \(plain t1\) and 1 record[^]*--yes/),
  });
  expect(home.cli(['forget', 't1', 'nosuch', '--yes'])).toMatchObject({ status: 1 });
  expect(await home.memory.threads()).toHaveLength(1);
  expect(home.cli(['forget', 't1', '--yes'])).toMatchObject({ status: 0, stdout: expect.stringContaining('wiped') });
  expect(filesHolding(home, TRACE)).toEqual([]);
});

test('while a reader holds the old pages, it says so, and doctor does until gc has finished', async () => {
  const home = newHome();
  await home.importRecords([user(WORD), user('kept')]);
  const reader = new Database(storeFile(home), { readonly: true });
  reader.exec('BEGIN; SELECT count(*) FROM records');
  expect(await home.memory.forget([await refOf(home, WORD)])).toMatchObject({ records: 1, wiped: false });
  reader.close();
  expect((await home.memory.doctor()).problems).toMatchObject([{ fix: 'memoryctl gc' }]);
  await home.memory.gc();
  expect(filesHolding(home, TRACE)).toEqual([]);
  await expectSound(home);
});
