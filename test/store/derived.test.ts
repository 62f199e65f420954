import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { compactDerived, resetDerived, unindex } from '../../src/store/derived.js';
import { openStore } from '../../src/store/open.js';
import { missingBlocks, sketchBlocks } from '../../src/store/sketches.js';
import { putVectors } from '../../src/store/vectors.js';
import { agent, newHome } from '../support/home.js';

async function storeWithVectors() {
  const home = newHome();
  await home.importRecords([agent('the quokkazoo is open today'), agent('the wombatzoo is closed today')]);
  home.memory.close();
  const store = openStore(home.env.MEMORYCTL_HOME);
  onTestFinished(store.close);
  for (const key of [1, 2]) putVectors(store, key, Buffer.from(Int8Array.of(-key, 1, 1, 1, 1, 1, 1, 1 - key).buffer));
  const sketches = () => [...sketchBlocks(store, 1, 2)].flatMap(({ data }) => [...data]);
  return { store, sketches, file: path.join(home.env.MEMORYCTL_HOME, 'memory.db') };
}

test('a record that is taken out leaves no word and no sketch in the file', async () => {
  const { store, sketches, file } = await storeWithVectors();
  expect(sketches()).toEqual([1, 1, 0, 0b1, 2, 1, 0, 0b10000001]);
  store.write(() => {
    unindex(store, 1);
    store.run("UPDATE records SET text = '' WHERE key = 1");
  });
  expect([sketches(), missingBlocks(store)]).toEqual([[2, 1, 0, 0b10000001], [0]]);
  store.write(() => compactDerived(store));
  expect(missingBlocks(store)).toEqual([]);
  store.db.exec('VACUUM');
  store.close();
  expect(['quokkazoo', 'wombatzoo'].map((word) => fs.readFileSync(file).includes(word))).toEqual([false, true]);
});

test('a reset leaves the same tables, empty', async () => {
  const { store, sketches } = await storeWithVectors();
  const schema = () => store.all('SELECT name, sql FROM sqlite_schema ORDER BY name');
  const before = schema();
  store.write(() => resetDerived(store));
  expect([schema(), sketches(), store.all("SELECT rowid FROM words('today')")]).toEqual([before, [], []]);
});
