import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { opaqueState } from '../../src/core/state.js';
import { saveCodexState } from '../../src/handoff/codex/provenance.js';
import { openStore } from '../../src/store/open.js';
import { event, opaque, text, THREAD, typed, writeRollout } from '../support/codex.js';
import { agent, jsonl, newHome, ran, textOf, user, userTexts } from '../support/home.js';
import { placeReleasedStore, released } from '../support/released-store.js';
import { expectSound, noise, overwrite, storeFile, visible, withDatabase } from '../support/store.js';

const backUp = async (home, name = 'backup.db') => (await home.memory.backup(path.join(home.root, name))).path;

test('a backup restores every thread, original, merge, ledger row and vector, and only once', async () => {
  const [home, fresh] = [newHome({ embed: true }), newHome({ embed: true })];
  placeReleasedStore(home);
  await home.memory.embed();
  const file = await backUp(home);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  expect((await fresh.memory.import([file])).skipped).toEqual([]);
  expect((await fresh.memory.status()).search.pending).toBe(0);
  const answers = ({ memory }) =>
    Promise.all([
      memory.ledger({ all: true }),
      memory.show(released.merge),
      memory.recallEach(['database is down', 'refresh token'], { all: true }),
    ]);
  expect(await visible(fresh)).toEqual(await visible(home));
  expect(await answers(fresh)).toEqual(await answers(home));
  expect(await fresh.memory.import([file])).toMatchObject({ threads: 0, states: 0, messages: 0, commands: 0 });
  await expectSound(fresh);
});

test("a restore names the backup's model, and does not take it over", async () => {
  const [home, fresh] = [newHome(), newHome()];
  await home.importRecords([user('Keep the fares in cents.')]);
  const file = await backUp(home);
  await fresh.memory.import([file]);
  expect(fresh.warnings).toEqual([]);
  withDatabase(file, (db) => db.exec(`INSERT INTO settings VALUES ('model', '{"name":"/my models/e5"}')`));
  await fresh.memory.import([file]);
  expect(fresh.warnings).toEqual([expect.stringContaining("memoryctl embed --model '/my models/e5'")]);
  expect(withDatabase(storeFile(fresh), (db) => db.prepare("SELECT 1 FROM settings WHERE name = 'model'").get())).toBe(
    undefined,
  );
});

test('a model that has embedded a store is not taken over from its backup, and outlasts a repair', async () => {
  const [home, fresh] = [newHome(), newHome()];
  await home.importRecords([user('Keep the fares in cents.')]);
  const model = JSON.stringify({ name: 'some/model', weights: 'model.onnx', bytes: 9, dimensions: 384 });
  const settingsOf = (each) =>
    withDatabase(storeFile(each), (db) =>
      db.prepare("SELECT value FROM settings WHERE name IN ('model', 'vectors') ORDER BY name").pluck().all(),
    );
  const tag = 'some/model 9 chunker 1';
  withDatabase(storeFile(home), (db) =>
    db.prepare("INSERT OR REPLACE INTO settings VALUES ('model', ?), ('vectors', ?)").run(model, tag),
  );
  await fresh.memory.import([await backUp(home)]);
  expect(settingsOf(fresh)).toEqual([]);
  expect(fresh.warnings).toEqual([expect.stringContaining('memoryctl embed --model some/model')]);

  withDatabase(storeFile(home), (db) => db.exec('PRAGMA foreign_keys = OFF; DELETE FROM threads'));
  expect((await home.memory.doctor({ repair: true })).repaired.join()).toMatch(/Kept the damaged store/);
  expect([settingsOf(home), home.warnings]).toEqual([[model, tag], []]);
});

test('what is in no thread survives gc and a restore: merges with their threads, checkpoints and exclusions', async () => {
  const [home, fresh] = [newHome(), newHome()];
  writeRollout(home, [typed('one'), opaque('sealed'), typed('two'), text('- notes')]);
  const { clone, ref } = await home.memory.merge(['n1', 'n2']);
  fs.appendFileSync(clone.path, jsonl([typed('go on')]));
  await home.memory.merge(['n1', 'n2'], { thread: THREAD, clone: false });
  await home.memory.exclude([home.env.TMPDIR]);
  const store = openStore(home.env.MEMORYCTL_HOME);
  const record = { ...opaqueState('fresh'), id: 'c'.repeat(32), at: 1 };
  saveCodexState({ store }, { record, original: '{"encrypted_content":"fresh"}' }, { by: 'checkpoint', sources: [] });
  store.close();
  const answers = async ({ memory }) => [
    await memory.show(ref),
    (await memory.handoff(ref, {})).thread,
    textOf(await memory.recover('s_cccccc')),
    await memory.exclude([]),
  ];
  const before = await answers(home);
  await home.memory.gc({ olderThan: '1s' });
  await fresh.memory.import([await backUp(home)]);
  expect([await answers(home), await answers(fresh)]).toEqual([before, before]);
});

test('a clone whose merge was forgotten is still unused after a restore', async () => {
  const [home, fresh] = [newHome(), newHome()];
  writeRollout(home, [typed('one'), text('- notes'), typed('two'), text('- more notes')]);
  await home.memory.forget([(await home.memory.merge(['n1', 'n2'])).ref]);
  await fresh.memory.import([await backUp(home)]);
  const unused = (each) =>
    withDatabase(storeFile(each), (db) => db.prepare('SELECT sum(unused) FROM threads').pluck().get());
  expect([unused(home), unused(fresh)]).toEqual([1, 1]);
});

test('a store of format 1 can be imported as it is', async () => {
  const [home, fresh] = [newHome(), newHome()];
  placeReleasedStore(home);
  await fresh.memory.import([placeReleasedStore(fresh, 'old.db')]);
  expect(await visible(fresh)).toEqual(await visible(home));
});

test('restoring adds to a store, keeps its newer history, and leaves out what was forgotten', async () => {
  const home = newHome();
  const file = writeRollout(home, [typed('one'), typed('the secret'), typed('two')]);
  await home.importRecords([user('doomed thread')]);
  const older = await backUp(home);
  fs.appendFileSync(file, jsonl([event('thread_rolled_back', { num_turns: 1 }), typed('three')]));
  await home.memory.forget(['t1', (await home.memory.recall('secret')).results[0].ref]);
  const newer = await backUp(home, 'newer.db');
  expect(await home.memory.import([older])).toMatchObject({ threads: 0, messages: 0 });
  expect(userTexts(await home.memory.log())).toEqual(['one', 'three']);

  const [forgetful, behind] = [newHome(), newHome()];
  await forgetful.memory.import([newer, older]);
  expect(await visible(forgetful)).toEqual(await visible(home));
  await behind.memory.import([older, newer]);
  expect(userTexts(await behind.memory.log({ thread: '00c0' }))).toEqual(['one', 'the secret', 'three']);
});

test('a backup that is taken while others write is whole, and has all that was acknowledged before it', async () => {
  const home = newHome();
  const acknowledged = [];
  let writing = true;
  const writers = [0, 1, 2].map(async (writer) => {
    for (let n = 0; writing; n++) {
      const { stdout } = await home.start(['--json', 'run', '--', 'echo', `${writer} ${n}`]);
      acknowledged.push([JSON.parse(stdout).ref, `${writer} ${n}\n`]);
    }
  });
  const backups = [];
  while (backups.length < 3 || acknowledged.length < 6) {
    const [before, file] = [[...acknowledged], path.join(home.root, `${backups.length}.db`)];
    expect((await home.start(['backup', file])).status).toBe(0);
    backups.push([before, file]);
  }
  writing = false;
  await Promise.all(writers);
  for (const [before, file] of backups) {
    const fresh = newHome();
    const { commands } = await fresh.memory.import([file]);
    expect((await fresh.memory.ledger({ all: true })).totals.runs).toBe(commands);
    for (const [ref, output] of before) expect(textOf(await fresh.memory.recover(ref))).toBe(output);
    await expectSound(fresh);
  }
});

test('a backup replaces only a backup, and never with a damaged one', async () => {
  const home = newHome();
  await home.importRecords([ran('make', 0, 'built')]);
  await expect(home.memory.backup(home.write('notes.txt', 'mine'))).rejects.toThrow(/left alone/);
  await expect(home.memory.backup(storeFile(home))).rejects.toThrow(/the store itself/);
  await expect(home.memory.import([storeFile(home)])).rejects.toThrow(/the store itself/);
  await expect(home.memory.backup(home.root)).rejects.toThrow(/not a file/);
  await expect(home.memory.backup(placeReleasedStore(home, 'other/memory.db'))).rejects.toThrow(/left alone/);
  await backUp(home);
  const good = fs.readFileSync(await backUp(home));
  withDatabase(storeFile(home), (db) => db.exec("UPDATE blob_parts SET deflated = x'00'"));
  await expect(backUp(home)).rejects.toThrow(/damaged original/);
  expect(fs.readFileSync(path.join(home.root, 'backup.db')).equals(good)).toBe(true);
});

test('a backup with a damaged page gives what is left and says so; other databases are refused', async () => {
  const [home, fresh] = [newHome(), newHome()];
  await home.importRecords(Array.from({ length: 40 }, (_, n) => agent(noise(n, 9000))));
  const file = await backUp(home);
  const newer = home.write('newer.db', fs.readFileSync(file));
  withDatabase(newer, (db) => db.pragma('user_version = 99'));
  await expect(fresh.memory.import([newer])).rejects.toThrow(/format 99/);
  withDatabase(`${home.root}/shop.db`, (db) => db.exec('CREATE TABLE orders (id)'));
  await expect(fresh.memory.import([`${home.root}/shop.db`])).rejects.toThrow(/not a backup/);

  const cut = home.write('cut.db', fs.readFileSync(file).subarray(0, 5000));
  await expect(fresh.memory.import([cut])).rejects.toThrow(/cut short or damaged/);
  const find = "SELECT pageno FROM dbstat WHERE name = 'records' AND pagetype = 'leaf' LIMIT 1 OFFSET 3";
  const page = withDatabase(file, (db) => db.prepare(find).pluck().get());
  overwrite(file, (page - 1) * 4096, Buffer.alloc(4096));
  const { messages, skipped } = await fresh.memory.import([file]);
  expect([messages > 30 && messages < 40, skipped]).toMatchObject([
    true,
    [{ reason: expect.stringMatching(/damaged/) }],
  ]);
});

test("a backup removes the drafts of interrupted ones from its folder, and not a live process's", async () => {
  const home = newHome();
  const { pid } = home.cli(['--version']);
  const kept = [`.memoryctl-${process.ppid}.tmp`, `notes.json.${pid}.part`];
  for (const name of [`.memoryctl-${pid}.tmp`, `.memoryctl-${pid}.tmp-journal`, ...kept])
    home.write(`safe/${name}`, 'x');
  await backUp(home, 'safe/backup.db');
  expect(fs.readdirSync(path.join(home.root, 'safe')).sort()).toEqual([...kept, 'backup.db'].sort());
});
