// Whatever a file holds, memoryctl imports it or names a cause, and every command then works on what it stored.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { hashBundle } from '../../src/formats/bundle/read.js';
import { MemoryctlError } from '../../src/index.js';
import { agent, fixtureFiles, jsonl, newHome, ran, ROOT, summary, user } from '../support/home.js';
import { expectSound, ROUNDS, seeded, withDatabase } from '../support/store.js';
import { zstd } from '../support/zstd.js';
import { isJson, mutateBytes, mutateLines, mutateValue } from './mutate.js';

const read = (fixture, name) => fs.readFileSync(path.join(ROOT, 'fixtures', fixture, name), 'utf8');
const HOMES = fs
  .readdirSync(path.join(ROOT, 'fixtures'))
  .filter(
    (name) => fs.existsSync(path.join(ROOT, 'fixtures', name, 'expected.json')) && !/^(?:store|bundle)/.test(name),
  );

/** A refusal is an answer. Any other error is a fault. */
const unlessRefused = (promise) =>
  promise.catch((error) => (error instanceof MemoryctlError ? undefined : Promise.reject(error)));

async function importAndUse(home, paths) {
  const { memory } = home;
  const first = await unlessRefused(memory.import(paths));
  const threads = await memory.threads({ all: true, subagents: true });
  if (first)
    expect(await memory.import(paths)).toMatchObject({ threads: 0, states: 0, messages: 0, commands: 0, notes: 0 });
  await memory.status({ all: true });
  await memory.recall('token test failed', { all: true, limit: 30 });
  for (const { host, id } of threads) {
    const thread = `${host}:${id}`;
    for (const { ref } of await memory.log({ thread })) await memory.show(ref);
    await memory.brief({ thread });
    const states = (await memory.states({ thread })).map((state) => state.ref);
    if (states.length > 1) await unlessRefused(memory.diff([states[0], states.at(-1)], { thread }));
    if (states.length > 0) await unlessRefused(memory.merge(states, { thread, to: 'claude' }));
    await unlessRefused(memory.handoff(undefined, { thread }));
  }
  await expectSound(home);
  return first;
}

/** Each round has a seed of its own, so a failure names all that is needed to repeat it. */
async function fuzz(name, rounds, prepare) {
  let threads = 0;
  for (let round = 0; round < rounds; round++) {
    const home = newHome();
    const paths = prepare(home, seeded(`${name} ${round}`));
    const imported = await importAndUse(home, paths).catch((error) => {
      throw new Error(`${name}, round ${round}: ${error.stack}`);
    });
    threads += imported?.threads ?? 0;
    home.remove();
  }
  return threads;
}

function spoilDatabase(file, sql, random) {
  withDatabase(file, (db) => {
    const share = random() * 0.7;
    db.function('spoil', (data) => mutateLines(random, data, share));
    db.exec(sql);
    const tables = sql.includes('session_v2') ? ['session_message'] : ['message', 'part'];
    for (const table of tables) db.exec(`UPDATE ${table} SET data = spoil(data)`);
  });
}

test.each(HOMES)('spoiled transcripts of the %s fixture', async (fixture) => {
  const threads = await fuzz(fixture, ROUNDS, (home, random) => {
    for (const name of fixtureFiles(fixture)) {
      const text = read(fixture, name);
      if (name.endsWith('.jsonl')) home.write(`in/${name}`, mutateLines(random, text, random() * 0.7));
      else if (name.endsWith('.sql')) spoilDatabase(home.write('in/opencode.db', ''), text, random);
      else if (isJson(text)) home.write(`in/${name}`, JSON.stringify(mutateValue(random, JSON.parse(text))));
      else home.write(`in/${name}`, fs.readFileSync(path.join(ROOT, 'fixtures', fixture, name)));
    }
    return [path.join(home.root, 'in')];
  });
  expect(threads).toBeGreaterThan(0);
});

test('spoiled clones', () =>
  fuzz('clones', 6 * ROUNDS, (home, random) =>
    fixtureFiles('store-v1/clones').map((name) => {
      const lines = read('store-v1/clones', name).trimEnd().split('\n');
      // The marker is the part that memoryctl trusts, so it gets most of the damage.
      const spoil = (line) => {
        const record = JSON.parse(line);
        if (record.memoryctl) mutateValue(random, record.memoryctl);
        else if (record.type === 'compacted')
          record.payload = { ...record.payload, ...mutateValue(random, { message: record.payload.message }) };
        return JSON.stringify(record);
      };
      return home.write(name, mutateLines(random, `${lines.map(spoil).join('\n')}\n`, 0.1));
    }),
  ));

const ITEM = { type: 'compaction', id: 'cmp_1', encrypted_content: 'gAAAA' };
const RECORDS = [
  user('never touch migrations', { id: 'm1', at: '2026-08-19T10:00:00Z' }),
  ran('pytest -q', 1, '1 failed', { cwd: '/home/dev/shop', at: 1787133600 }),
  summary('## Goal\n- Ship it.', { at: '2026-08-19T11:00:00Z' }),
  agent('done', { id: 2 }),
  { type: 'state', thread: 't1', item: ITEM },
];
const EXPORT = {
  schemaVersion: 1,
  kind: 'codex.memory',
  source: { threadId: 'abc', observedAt: '2026-08-20T00:00:00Z', windowNumber: 3, checkpointIndex: 1, model: 'm' },
  items: [ITEM],
};

test.each([
  ['plain records', (random) => mutateLines(random, jsonl(RECORDS), 0.8)],
  ['arrays of records', (random) => JSON.stringify(mutateValue(random, structuredClone(RECORDS)), null, 1)],
  ['exports', (random) => JSON.stringify(mutateValue(random, structuredClone(EXPORT)))],
  ['items', (random) => JSON.stringify(mutateValue(random, structuredClone(ITEM)))],
  ['UTF-16', (random) => mutateBytes(random, Buffer.from(`\uFEFF${jsonl(RECORDS)}`, 'utf16le'))],
  ['zstd', (random) => mutateBytes(random, zstd(jsonl(RECORDS)))],
])('spoiled %s', (name, make) => fuzz(name, 4 * ROUNDS, (home, random) => [home.write('input', make(random))]));

test('spoiled bundles with a valid digest', async () => {
  const sender = newHome().place('demo');
  const { path: file } = await sender.memory.handoff(undefined, { output: 'bundle.json' });
  const { digest, ...content } = JSON.parse(fs.readFileSync(file, 'utf8'));
  expect(hashBundle(content)).toBe(digest);
  await fuzz('bundles', 8 * ROUNDS, (home, random) => {
    const spoiled = JSON.parse(JSON.stringify(mutateValue(random, structuredClone(content))));
    return [home.write('bundle.json', JSON.stringify({ ...spoiled, digest: hashBundle(spoiled) }))];
  });
});
