// Every build must open what release 0.1.0 wrote. If this fails, mend the migration and leave the fixture alone.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { newHome } from '../support/home.js';
import { expectWhole, placeReleasedStore, refsOf, released, RELEASED } from '../support/released-store.js';

function releasedHome(options) {
  const home = newHome(options);
  placeReleasedStore(home);
  return home;
}

const placeClones = (home) => fs.cpSync(path.join(RELEASED, 'clones'), home.root, { recursive: true });

test('a store of format 1 keeps every thread, record, original and ledger row', async () => {
  const home = releasedHome();
  await expectWhole(home, released);
  expect((await home.memory.show(released.merge)).parts).not.toEqual([]);
});

test('its records are found by words and by meaning', async () => {
  const { memory } = releasedHome({ embed: true });
  expect((await memory.embed()).pending).toBe(0);
  const answers = await memory.recallEach(['ECONNREFUSED', 'database is down'], { thread: 't1' });
  expect(answers.map(({ mode, results }) => [mode, results[0]?.externalId])).toEqual(
    Array(2).fill(['hybrid', 'outage']),
  );
});

test('its transcripts and clones add nothing when they are read again, and its threads can be merged', async () => {
  const home = releasedHome().place('demo').place('claude');
  placeClones(home);
  expect(await home.memory.import()).toMatchObject({ threads: 0, states: 0, messages: 0, commands: 0, skipped: [] });
  for (const { id, refs } of released.threads) expect(await refsOf(home, id)).toBe(refs);
  const [{ breaks }] = (await home.memory.status({ thread: '3c10ec1c' })).threads;
  expect(breaks.map((each) => each.repairedBy)).not.toContain(null);
  expect((await home.memory.merge(['3c10ec1c@n3', '3c10ec1c@n7'])).clone.host).toBe('codex');
});

test('its clones link to their sources in a new store', async () => {
  const home = newHome().place('demo').place('claude');
  placeClones(home);
  await home.memory.import();
  const clones = released.threads.filter((each) => each.cloneOf);
  expect(clones.map((each) => each.host).sort()).toEqual(['claude', 'codex']);
  for (const { id, refs } of clones) expect(await refsOf(home, id)).toBe(refs);
});

test('eight processes can be the first to open it', async () => {
  const home = releasedHome();
  const runs = await Promise.all(
    Array.from({ length: 8 }, () => home.start(['--json', 'threads', '--all', '--subagents'])),
  );
  expect(runs.map(({ stdout, stderr }) => stderr || JSON.parse(stdout).length)).toEqual(
    Array(8).fill(released.threads.length),
  );
});
