import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { exec, typed, writeRollout } from '../support/codex.js';
import { MODELS, newHome, ran, textOf, user } from '../support/home.js';
import { expectSound, overwrite, ROUNDS, seeded, storeFile, visible, withDatabase } from '../support/store.js';

const damage = (home, sql) => withDatabase(storeFile(home), (db) => db.pragma('foreign_keys = OFF') && db.exec(sql));
const sameStore = (home) => newHome({ env: home.env });

test('a sound store has no problems, and doctor imports nothing', async () => {
  const home = newHome().place('demo');
  const { status, stdout } = home.cli(['doctor', '--json']);
  expect([status, JSON.parse(stdout)]).toMatchObject([0, { ok: true, problems: [] }]);
  expect((await home.memory.import()).threads).toBe(1);
  await expectSound(home);
});

test.each([
  ['garbled', "UPDATE blob_parts SET deflated = x'ffff'"],
  ['exchanged', "UPDATE blob_parts SET deflated = x'4b040000'"],
  ['missing', 'DELETE FROM blob_parts'],
])(
  'an original that is %s is named, is never given out, and comes back from its transcript or a backup',
  async (_, sql) => {
    const home = newHome();
    writeRollout(home, [typed('build it'), exec('c1', 'make', 2, 'error: no rule')]);
    const imported = (await home.memory.log())[1].ref;
    const { ref } = await home.memory.filter('only here\n', { command: 'make check', exitCode: 1 });
    const backup = await home.memory.backup('backup.db');
    damage(home, sql);

    expect(home.cli(['recover', ref])).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/damaged/),
    });
    expect((await home.memory.recall('make')).results).toHaveLength(2);
    expect((await home.memory.brief()).brief).toContain('build it');
    expect(home.cli(['doctor'])).toMatchObject({ status: 1, stdout: expect.stringContaining(`${imported}, ${ref}`) });
    const { problems } = await home.memory.doctor({ repair: true });
    expect(problems).toMatchObject([{ problem: `The original of ${ref} is damaged.` }]);
    expect(textOf(await home.memory.recover(imported))).toBe('error: no rule');
    await home.memory.import([backup.path]);
    expect(textOf(await home.memory.recover(ref))).toBe('only here\n');
    await expectSound(home);
  },
);

test.each([
  ['lost a record', 'DELETE FROM words WHERE rowid = 1'],
  ['lost its queue', 'DELETE FROM unembedded'],
  ['is garbled', "UPDATE words_data SET block = x'0102030405060708' WHERE id > 10"],
  ['is gone', 'DROP TABLE words'],
  ['has a cut vector', "INSERT INTO vectors VALUES (1, x'01')"],
])('an index that %s is found and rebuilt', async (_, sql) => {
  const home = newHome();
  await home.importRecords([user('never touch migrations'), ran('make', 1, 'ECONNREFUSED')]);
  home.memory.close();
  damage(home, sql);
  const { memory } = sameStore(home);
  expect((await memory.doctor()).problems).toMatchObject([{ area: 'index', fix: 'memoryctl doctor --repair' }]);
  expect(await memory.doctor({ repair: true })).toMatchObject({ ok: true });
  expect((await memory.recall('migrations ECONNREFUSED', { all: true })).results).toHaveLength(2);
});

test('a garbled cursor costs only a second reading', async () => {
  const home = newHome();
  const file = writeRollout(home, [typed('one')]);
  await home.memory.import();
  fs.appendFileSync(file, `${JSON.stringify(typed('two'))}\n`);
  damage(home, `UPDATE transcripts SET cursor = json_set(cursor, '$.cursor.session', 7)`);
  expect(await home.memory.log()).toHaveLength(2);
});

const PAGE = 4096;
const HARMS = {
  'a page of zeros': (file, page) => overwrite(file, page * PAGE, Buffer.alloc(PAGE)),
  'a page of noise': (file, page, random) =>
    overwrite(file, page * PAGE, Buffer.from(Array.from({ length: PAGE }, () => random() * 256))),
  'a lost end': (file, page) => fs.truncateSync(file, page * PAGE),
  'a lost header': (file) => overwrite(file, 0, Buffer.alloc(200, 'x')),
};

test.each(Object.keys(HARMS))('after %s, a repair and a backup give the whole store back', async (harm) => {
  const home = newHome().place('demo').place('claude');
  const { ref } = await home.memory.filter('only here\n', { command: 'make check' });
  const expected = await visible(home);
  const backup = await home.memory.backup(path.join(home.root, 'backup.db'));
  home.memory.close();
  const image = fs.readFileSync(storeFile(home));
  const random = seeded(harm);
  let found = 0;
  for (let round = 0; round < (harm === 'a lost header' ? 1 : ROUNDS); round++) {
    const victim = newHome({
      env: { CODEX_HOME: home.env.CODEX_HOME, CLAUDE_CONFIG_DIR: home.env.CLAUDE_CONFIG_DIR, MEMORYCTL_EMBED: 'on' },
    });
    const file = victim.write('store/memory.db', image);
    fs.chmodSync(file, 0o600);
    const page = 1 + Math.floor(random() * (image.length / PAGE - 1));
    HARMS[harm](file, page, random);
    const harmed = fs.readFileSync(file);
    const { ok, problems } = await victim.memory.doctor();
    found += Number(!ok);
    const { repaired } = await victim.memory.doctor({ repair: true });
    const kept = /as (\S+\.db)\./.exec(repaired.join())?.[1];
    expect(kept === undefined || fs.readFileSync(kept).equals(harmed), `page ${page}`).toBe(true);
    // An index whose pages cannot even be dropped leads to a new store too.
    if (problems.some(({ area }) => area === 'database')) expect(kept).toBeDefined();
    await victim.memory.import([backup.path]);
    const seen = (await visible(victim)).filter(({ thread }) => thread.id !== 'salvaged');
    expect(seen, `page ${page}`).toEqual(expected);
    expect(textOf(await victim.memory.recover(ref))).toBe('only here\n');
    await expectSound(victim);
    victim.remove();
  }
  expect(found).toBeGreaterThan(0);
});

test('a repair saves what no transcript has, and a process that has the store open follows it', async () => {
  const home = newHome();
  await home.importRecords([user('only in the store'), ran('make', 0, 'built')]);
  const expected = await visible(home);
  const find = "SELECT rootpage FROM sqlite_schema WHERE name = 'entries_by_record'";
  const root = withDatabase(storeFile(home), (db) => {
    db.pragma('wal_checkpoint(TRUNCATE)');
    return db.prepare(find).pluck().get();
  });
  const zeros = [`if=/dev/zero`, `of=${storeFile(home)}`, `bs=${PAGE}`, `seek=${root - 1}`, 'count=1', 'conv=notrunc'];
  execFileSync('dd', zeros, { stdio: 'ignore' });
  expect(home.cli(['recall', 'store'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('memoryctl doctor'),
  });
  expect(home.cli(['doctor', '--repair'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('all its 2 records'),
  });
  expect(await visible(home)).toEqual(expected);
  const { ref } = await home.memory.filter('after the repair');
  expect(home.cli(['recover', ref]).stdout).toBe('after the repair');
});

test.each([
  ['cut short', (data) => data.subarray(0, data.length >> 1)],
  ['half zeros', (data) => data.fill(0, data.length >> 1)],
])('with a model that is %s, search works by words and doctor names the file', async (_, harm) => {
  await newHome({ embed: true }).memory.embed();
  const hub = http.createServer((request, response) => {
    const data = fs.readFileSync(path.join(MODELS, request.url.replace(/\/resolve\/\w+/, '')));
    response.writeHead(200, { 'content-length': data.length });
    if (hub.whole) response.end(data);
    else response.write(data.subarray(0, data.length >> 1), () => response.destroy());
  });
  await new Promise((resolve) => hub.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => hub.close());
  const home = newHome({
    embed: true,
    env: { MEMORYCTL_MODELS: '', HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}` },
  });
  fs.cpSync(MODELS, path.join(home.root, 'store/models'), { recursive: true });
  const weights = path.join(home.root, 'store/models/Xenova/all-MiniLM-L6-v2/onnx/model_quantized.onnx');
  fs.writeFileSync(weights, harm(fs.readFileSync(weights)));
  await home.importRecords([ran('npm run migrate', 1, 'connect ECONNREFUSED 127.0.0.1:5432')]);

  expect(await home.memory.recall('ECONNREFUSED')).toMatchObject({ mode: 'lexical', results: [{ type: 'command' }] });
  expect((await home.memory.doctor()).problems).toMatchObject([{ problem: expect.stringContaining(weights) }]);
  expect((await home.memory.doctor({ repair: true })).ok).toBe(true);
  hub.whole = true;
  await home.memory.embed();
  expect(await home.memory.recall('database is down')).toMatchObject({
    mode: 'hybrid',
    results: [{ type: 'command' }],
  });
});

test('a bad config.toml and files that others can read are named', async () => {
  const home = newHome();
  await home.memory.import();
  home.write('store/config.toml', '[filters\n');
  fs.chmodSync(storeFile(home), 0o644);
  expect((await home.memory.doctor()).problems.map((each) => each.area)).toEqual(['files', 'config']);
  expect((await home.memory.doctor({ repair: true })).problems.map((each) => each.area)).toEqual(['config']);
});

test("a host's setup that no longer works is named, with its fix", async () => {
  const home = newHome();
  expect(home.cli(['setup', 'claude']).status).toBe(0);
  await expectSound(home);
  const settings = path.join(home.env.CLAUDE_CONFIG_DIR, 'settings.json');
  fs.writeFileSync(settings, fs.readFileSync(settings, 'utf8').replaceAll(process.execPath, `${home.root}/old/node`));
  expect((await home.memory.doctor()).problems).toContainEqual({
    area: 'hosts',
    problem: expect.stringContaining('old/node, which is gone'),
    fix: 'memoryctl setup claude',
  });
});

test("a host's database that is damaged, or of another layout, is not blamed on permissions", async () => {
  const home = newHome();
  const file = home.write('.local/share/opencode/opencode.db', 'no database, but long enough to have a header');
  expect((await home.memory.doctor()).problems).toMatchObject([
    { area: 'hosts', fix: expect.stringMatching(/damaged/) },
  ]);
  fs.rmSync(file);
  withDatabase(file, (db) => db.exec('CREATE TABLE conversation (id)'));
  expect((await home.memory.doctor()).problems).toMatchObject([{ fix: expect.stringMatching(/^Upgrade memoryctl/) }]);
});
