// A forgotten record's other lives: in bundles, clones, readers' cursors and a model's answers.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { derive } from '../../src/search/indexing/searchable.js';
import { openStore } from '../../src/store/open.js';
import { insertRecord, recordsByPrefix } from '../../src/store/records.js';
import { exec, opaque, text, THREAD, typed, writeRollout } from '../support/codex.js';
import { newHome, userTexts } from '../support/home.js';
import { expectSound, filesHolding, seeded, storeFile, visible, withDatabase } from '../support/store.js';

const [WORD, TRACE] = ['zanzibarquokkax', 'barquokk'];
const STORY = [
  typed('mend the build'),
  typed(`log in as ${WORD}`),
  exec('c1', 'make', 2, 'error: no rule'),
  text('- notes'),
];

async function sender() {
  const home = newHome();
  const rollout = writeRollout(home, STORY);
  const { path } = await home.memory.handoff(undefined, { output: 'bundle.json' });
  return { home, rollout, bundle: path, ref: (await home.memory.recall(WORD)).results[0].ref };
}

test('a forgotten record does not come back in a bundle, and a kept handoff that has it is named', async () => {
  const { home, bundle, ref } = await sender();
  const kept = home.write('store/handoffs/0123456789abcdef.json', fs.readFileSync(bundle));
  home.write('store/handoffs/other.md', 'about something else');
  expect((await home.memory.forget([ref])).files.slice(1)).toEqual([kept]);
  expect(await home.memory.import([bundle])).toMatchObject({ threads: 1, keptOut: { forgottenRecords: 1 } });
  expect(filesHolding(home, TRACE)).toEqual([kept]);
});

test("a forgotten thread's records leave its imported bundle too", async () => {
  const { home, bundle } = await sender();
  await home.memory.import([bundle]);
  expect(await home.memory.forget([THREAD])).toMatchObject({ forks: [], clones: [{ host: 'bundle' }] });
  await home.memory.import([bundle]);
  expect(filesHolding(home, TRACE)).toEqual([]);
  await expectSound(home);
});

test("a forgotten thread's bundle is kept out whole, with its title and summary", async () => {
  const { home, bundle } = await sender();
  await home.memory.forget([THREAD]);
  expect(await home.memory.import([bundle])).toMatchObject({ threads: 0, keptOut: { forgottenThreads: 1 } });
  await expect(home.memory.clone(bundle)).rejects.toThrow(/was forgotten/);
  expect(filesHolding(home, 'mend the build')).toEqual([]);
});

test.each([
  ['the bundle', [text('- notes')]],
  ['a bundle with no state', []],
  ['one message', [text('- notes')]],
])("forgetting %s names the state of the bundle's clone, which then stays out too", async (what, states) => {
  const [home, receiver] = [newHome(), newHome()];
  writeRollout(home, [typed('mend the build'), typed(`log in\n\nas ${WORD}`), ...states]);
  const { path } = await home.memory.handoff(undefined, { output: 'bundle.json' });
  const clone = await receiver.memory.clone(path);
  const { id } = (await receiver.memory.threads()).find(({ host }) => host === 'bundle');
  const message = (await receiver.memory.log({ thread: id })).find((each) => each.text?.includes(WORD));
  const { merges, clones } = await receiver.memory.forget([what === 'one message' ? message.ref : id]);
  expect(clones).toContainEqual({ host: 'codex', id: clone.id, path: clone.path });
  await receiver.memory.forget(merges);
  await receiver.memory.import([clone.path, path]);
  expect(filesHolding(receiver, TRACE)).toEqual([]);
  await expectSound(receiver);
});

test('the copies that a killed repair or handoff left in the store go too', async () => {
  const { home, ref } = await sender();
  const draft = `.memoryctl-${spawnSync('true').pid}.tmp`;
  for (const name of [`${draft}/memory.db`, `handoffs/${draft}`]) home.write(`store/${name}`, WORD);
  await home.memory.forget([ref]);
  expect(filesHolding(home, TRACE)).toEqual([]);
});

test('a merge whose encrypted state was forgotten says so', async () => {
  const home = newHome();
  writeRollout(home, [typed('one'), opaque('sealed'), typed('two'), text('- notes')]);
  const { ref } = await home.memory.merge(['n1', 'n2'], { clone: false });
  await home.memory.forget(['n1']);
  await expect(home.memory.clone(ref, { to: 'codex' })).rejects.toThrow(/n1 was forgotten/);
});

test('forgetting a bundle does not bar the originals of its copies', async () => {
  const { bundle, rollout } = await sender();
  const receiver = newHome();
  await receiver.memory.import([bundle]);
  await receiver.memory.forget([(await receiver.memory.threads())[0].id]);
  expect(await receiver.memory.import([bundle])).toMatchObject({ threads: 0, keptOut: { forgottenThreads: 1 } });
  expect(filesHolding(receiver, TRACE)).toEqual([]);
  await receiver.memory.import([rollout]);
  expect(userTexts(await receiver.memory.log())).toHaveLength(2);
});

test("a model's answer about a forgotten state is named", async () => {
  const { home } = await sender();
  const [{ ref }] = await home.memory.states();
  const store = openStore(home.env.MEMORYCTL_HOME);
  const about = recordsByPrefix(store, ref.slice(2), ['state'], 1).map(({ record }) => record.id);
  const answer = { type: 'note', kind: 'answer', id: 'a'.repeat(32), at: 0, about, text: 'It holds notes.' };
  insertRecord(store, answer, null, derive(answer));
  store.close();
  expect((await home.memory.forget([ref])).copies).toEqual(['m_aaaaaaaaaa']);
});

test('a clone whose merge is forgotten stays unused, and merging again makes a working one', async () => {
  const home = newHome();
  writeRollout(home, [...STORY, text('- more notes')]);
  const first = await home.memory.merge(['n1', 'n2']);
  await home.memory.forget([first.ref]);
  const again = await home.memory.merge(['n1', 'n2']);
  expect([again.ref, (await home.memory.log({ thread: again.clone.id })).at(-1).ref]).toEqual([first.ref, first.ref]);

  await home.memory.forget([again.clone.id]);
  const { clone } = await home.memory.merge(['n1', 'n2']);
  expect([clone.id === again.clone.id, (await home.memory.log({ thread: clone.id })).at(-1).ref]).toEqual([
    false,
    first.ref,
  ]);
});

test.each(['codex', 'claude', 'pi', 'opencode', 'gemini', 'copilot'])(
  'forgetting any third of the %s fixture leaves the rest in place, and none of its words in a cursor',
  async (fixture) => {
    const home = newHome().place(fixture);
    const before = await visible(home);
    const random = seeded(fixture);
    const doomed = new Map(
      before.flatMap(({ log }) => log.flatMap((each) => (random() < 1 / 3 ? [[each.ref, each]] : []))),
    );
    await home.memory.forget([...doomed.keys()]);
    await home.memory.import();
    const refsOf = (threads) => threads.map(({ log }) => log.map((each) => each.ref));
    const kept = refsOf(before).map((refs) => refs.filter((ref) => !doomed.has(ref)));
    const after = await visible(home);
    expect(refsOf(after)).toEqual(kept.filter((refs) => refs.length > 0));
    const cursors = withDatabase(storeFile(home), (db) =>
      db.prepare('SELECT group_concat(cursor) FROM transcripts').pluck().get(),
    );
    const texts = [...doomed.values()].map(({ original }) => JSON.stringify(original.slice(0, 60)).slice(1, -1));
    expect(texts.filter((each) => each.length > 20 && cursors?.includes(each))).toEqual([]);
  },
);

test('the file of a clone for OpenCode is named, which holds the words unmasked', async () => {
  const { home, ref } = await sender();
  const { id, path } = await home.memory.clone('latest', { to: 'opencode' });
  expect(fs.readFileSync(path, 'utf8')).toContain(WORD);
  expect((await home.memory.forget([ref], { dryRun: true })).clones).toEqual([{ host: 'opencode', id, path }]);
  expect((await home.memory.forget([id])).files).toEqual([path]);
});

test('--undo with the label that a state was forgotten by gives the ref that brings it back', async () => {
  const { home } = await sender();
  const [{ ref }] = await home.memory.states();
  await home.memory.forget(['n1']);
  await expect(home.memory.unforget(['n1'])).rejects.toThrow(`Name it by its ref. Forgotten states: ${ref}`);
  await home.memory.unforget([ref]);
  expect(await home.memory.states()).toMatchObject([{ ref }]);
});
