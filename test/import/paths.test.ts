import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { jsonl, newHome, user, userTexts } from '../support/home.js';

test('a folder is read at any depth and once, whatever links it has, and what is passed over is reported', async () => {
  const home = newHome();
  home.write(`logs/${'down/'.repeat(20)}a.jsonl`, jsonl([user('deep', { thread: 't' })]));
  home.write('elsewhere/b.jsonl', jsonl([user('linked', { thread: 't' })]));
  home.write('beside.jsonl', jsonl([user('not asked for', { thread: 't' })]));
  const packed = home.write('logs/old.jsonl.gz', gzipSync('{}'));
  const logs = path.join(home.root, 'logs');
  const links = { a: '.', b: '.', c: 'down', up: '..', out: '../elsewhere', circle: 'circle' };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, path.join(logs, name));
  fs.symlinkSync('../logs', path.join(home.root, 'elsewhere/back'));
  expect(await home.memory.import([logs])).toMatchObject({ messages: 2, skipped: [{ file: packed }] });
  expect(userTexts(await home.memory.log({ thread: 't' }))).toEqual(['deep', 'linked']);
  expect(home.warnings).toEqual([]);
});

test('a record that nothing tells from one of an earlier file is counted, and moves no other', async () => {
  const home = newHome();
  const part = (name, ...texts) => home.write(name, jsonl(texts.map((text) => user(text, { thread: 't' }))));
  await home.memory.import([part('1.jsonl', 'go on', 'one')]);
  expect(home.warnings).toEqual([]);
  expect(await home.memory.import([part('2.jsonl', 'two', 'go on')])).toMatchObject({ messages: 1 });
  expect(home.warnings).toEqual([expect.stringMatching(/1 record that the thread already has.*2\.jsonl:2/)]);
  expect(await home.memory.import([path.join(home.root, '2.jsonl')])).toMatchObject({ messages: 0 });
  expect(userTexts(await home.memory.log({ thread: 't' }))).toEqual(['go on', 'one', 'two']);
});

test('a file that is imported again, grown or not, gives no warning, unless it was written anew', async () => {
  const home = newHome();
  const load = (...texts) => home.memory.import([home.write('log.jsonl', jsonl(texts.map((text) => user(text))))]);
  await load('go on', 'one');
  await load('go on', 'one');
  await load('go on', 'one', 'two');
  expect(home.warnings).toEqual([]);
  await load('three', 'go on');
  expect(home.warnings).toEqual([expect.stringMatching(/1 record .*log\.jsonl:2/)]);
});
