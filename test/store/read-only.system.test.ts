// Codex's sandbox shows the store on a read-only mount, where it cannot be migrated either.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { doctor } from '../../src/app/care/doctor.js';
import { exclude } from '../../src/app/care/exclude.js';
import { forget } from '../../src/app/care/forget.js';
import { openContext } from '../../src/app/context.js';
import { requireRecord } from '../../src/app/resolve.js';
import { CONSULT_HOST } from '../../src/core/records.js';
import { derive } from '../../src/recall/searchable.js';
import { appendEntry } from '../../src/store/entries.js';
import { connect, openStore, withStandIns } from '../../src/store/open.js';
import { insertRecord, recordsByPrefix } from '../../src/store/records.js';
import { Store } from '../../src/store/store.js';
import { saveThread } from '../../src/store/threads.js';
import { CLI, newHome, summary } from '../support/home.js';
import { placeReleasedStore, released } from '../support/released-store.js';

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

test('one that is too large to copy is read as it is, without the later tables', async () => {
  const home = newHome();
  const file = placeReleasedStore(home);
  fs.chmodSync(file, 0o600);
  const db = connect(file, { readonly: true });
  onTestFinished(() => void db.close());
  const context = openContext({ cwd: home.cwd, env: home.env });
  context.store = withStandIns(new Store(db, false, () => {}));
  expect((await doctor(context, {})).problems).toEqual([]);
  expect(exclude(context, [], {})).toEqual({ excluded: [] });
  expect(forget(context, [released.merge], { dryRun: true }).records).toBe(1);
  expect(() => requireRecord(context.store, 'c_ffffffff')).toThrow(/c_ffffffff/);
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
