// Codex's sandbox shows the store on a read-only mount, where it cannot be migrated either.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { CONSULT_HOST } from '../../src/core/records.js';
import { derive } from '../../src/search/indexing/searchable.js';
import { appendEntry } from '../../src/store/entries.js';
import { openStore } from '../../src/store/open.js';
import { insertRecord, recordsByPrefix } from '../../src/store/records.js';
import { saveThread } from '../../src/store/threads.js';
import { CLI, newHome, summary } from '../support/home.js';
import { placeReleasedStore } from '../support/released-store.js';

/** Runs the CLI where only the project can be written. */
function confined({ cwd, env }, ...args) {
  const mounts = ['--ro-bind', '/', '/', '--dev', '/dev', '--bind', cwd, cwd];
  const run = spawnSync('bwrap', [...mounts, process.execPath, CLI, '--json', ...args], { cwd, env, encoding: 'utf8' });
  return { ...run, answer: run.status === 0 ? JSON.parse(run.stdout) : run.stderr };
}

test('a store of format 1 answers on a read-only mount, and refuses to forget', () => {
  const home = newHome();
  const file = placeReleasedStore(home);
  const before = fs.readFileSync(file);
  expect(confined(home, 'recall', 'ECONNREFUSED', '--thread', 't1').answer.results[0].externalId).toBe('outage');
  expect(confined(home, 'handoff', '--thread', '3c10ec1c', '-o', 'bundle.json').answer.messages).toBeGreaterThan(0);
  expect(confined(home, 'forget', 't1', '--yes')).toMatchObject({
    status: 1,
    answer: expect.stringMatching(/outside/),
  });
  expect(fs.readFileSync(file).equals(before)).toBe(true);
});

test('one that is too large to copy is refused, with the way to upgrade it', () => {
  const home = newHome();
  const file = placeReleasedStore(home);
  const [image, bytes] = [fs.readFileSync(file), 513 << 20];
  image.fill(1, 18, 20); // no WAL, whose files could not be made on the mount
  image.writeUInt32BE(bytes / image.readUInt16BE(16), 28); // the count of pages
  fs.chmodSync(file, 0o600);
  fs.writeFileSync(file, image);
  fs.truncateSync(file, bytes);
  expect(confined(home, 'threads')).toMatchObject({
    status: 1,
    answer: expect.stringMatching(/must be upgraded.*once in a terminal outside the sandbox/),
  });
});

test('forget --dry-run answers on a read-only mount while there is something to import', async () => {
  const home = newHome();
  await home.importRecords([summary('- Use `fares.js`.')]);
  const [{ ref }] = await home.memory.states();
  home.memory.close();
  // Keeps the WAL's files in place, so that the store is opened for reading and copied only for the import.
  const store = openStore(home.env.MEMORYCTL_HOME);
  store.run('INSERT INTO unindexed SELECT key, 0 FROM records');
  const { answer } = confined(home, 'forget', ref, '--dry-run');
  store.close();
  expect(answer).toMatchObject({ records: 1, wiped: false });
});

test("consult gives a stored answer there, and handoff says that its receipt's merge was not saved", async () => {
  const home = newHome();
  await home.importRecords([summary('- Use `fares.js`.\n- Keep `port_7`.'), summary('- Use `fares.js`.')]);
  const [{ ref }] = await home.memory.states();
  const store = openStore(home.env.MEMORYCTL_HOME);
  const about = recordsByPrefix(store, ref.slice(2), ['state'], 1).map(({ record }) => record.id);
  const answer = { type: 'note', kind: 'answer', id: 'a'.repeat(32), at: 0, about, text: 'Heading:\nOn fares.' };
  const thread = saveThread(store, { host: CONSULT_HOST, id: 'answers' }, { parent: 't1' });
  appendEntry(store, thread.key, insertRecord(store, answer, null, derive(answer)));
  store.close();
  expect(confined(home, 'consult', ref).answer).toMatchObject({ text: 'On fares.', cached: true });
  expect(confined(home, 'handoff', 'n1..n2', '-o', 'bundle.json')).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/s_\w+ was not saved/),
  });
});
