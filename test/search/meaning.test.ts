import fs from 'node:fs';
import os from 'node:os';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startBackground } from '../../src/search/embedding/processes.js';
import { openStore } from '../../src/store/open.js';
import { setting } from '../../src/store/settings.js';
import { agent, jsonl, newHome, ran, user } from '../support/home.js';

const RECORDS = [
  ran('npm run migrate', 1, 'Error: connect ECONNREFUSED 127.0.0.1:5432', { id: 'outage' }),
  ran('npm run build', 0, 'built 12 modules'),
  user('Customers complain that the checkout page takes ages to appear.', { id: 'slow' }),
  agent('I renamed the invoice exporter and updated its documentation.'),
];

test('the real model finds what shares no word with the query, and nothing for an unrelated one', async () => {
  const home = newHome({ embed: true });
  await home.importRecords(RECORDS);
  const answers = await home.memory.recallEach([
    'database is down',
    'slow website performance',
    'chocolate cake recipe',
  ]);
  expect(answers.map(({ mode, results }) => [mode, results[0]?.externalId])).toEqual([
    ['hybrid', 'outage'],
    ['hybrid', 'slow'],
    ['hybrid', undefined],
  ]);
});

test('after an import, a background process finishes the vectors', async () => {
  const home = newHome({ embed: true });
  await home.memory.embed();
  await home.importRecords(Array.from({ length: 60 }, (_, n) => agent(`This is progress note number ${n}.`)));
  await vi.waitFor(async () => expect((await home.memory.status()).search).toEqual({ model: 'ready', pending: 0 }), {
    timeout: 100_000,
    interval: 1000,
  });
});

test('the background process has the lowest priority from its start', () => {
  const home = newHome();
  const folder = home.env.HOME;
  const priorities = [];
  const adopt = (child) => {
    const group = `/proc/${child.pid}/autogroup`;
    const ofGroup = fs.existsSync(group) ? /nice (\d+)/.exec(fs.readFileSync(group, 'utf8'))?.[1] : undefined;
    priorities.push(os.getPriority(child.pid), Number(ofGroup ?? 19));
    child.kill();
  };
  startBackground({ env: home.env, cwd: folder, home: folder, adopt });
  expect(priorities).toEqual([19, 19]);
});

test('embed shares a backlog among processes, and counts all that they did', async () => {
  const home = newHome({ embed: true });
  const records = Array.from({ length: 240 }, (_, n) => agent(`Progress note ${n}.`));
  const file = home.write('records.jsonl', jsonl([...records, ...RECORDS]));
  home.cli(['import', file], { env: { ...home.env, MEMORYCTL_EMBED: 'off' } });
  expect(await home.memory.embed()).toEqual({ embedded: 244, pending: 0 });
  expect((await home.memory.recall('database is down')).results[0].externalId).toBe('outage');
});

test('a search does not wait for the background process, of which there is one, at the lowest priority', async () => {
  const home = newHome({ embed: true });
  await home.memory.embed();
  await home.importRecords(Array.from({ length: 5000 }, (_, n) => agent(`Note ${n}: ${'work goes on. '.repeat(30)}`)));
  const store = openStore(home.env.MEMORYCTL_HOME);
  const embedder = () => Number(setting(store, 'embedder')?.split(' ')[0]);
  await vi.waitFor(() => expect(os.getPriority(embedder())).toBe(19), { timeout: 60_000 });
  const pid = embedder();
  onTestFinished(() => {
    process.kill(pid);
    store.close();
  });
  expect(home.cli(['embed', '--background']).status).toBe(0);
  expect(await home.memory.recall('Note 77')).toMatchObject({
    mode: 'hybrid',
    note: expect.stringContaining('words only'),
  });
  expect(embedder()).toBe(pid);
});
