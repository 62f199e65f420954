// Past some size a search stops listing common words and measuring every vector. It must find the same things.
import { createHash } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { SCALE } from '../../src/search/embedding/model.js';
import { matchByMeaning } from '../../src/search/rank/by-meaning.js';
import { CandidateSet } from '../../src/search/rank/candidate-set.js';
import { openStore } from '../../src/store/open.js';
import { putVectors } from '../../src/store/vectors.js';
import { agent, newHome, ran, user } from '../support/home.js';

test('among 21,000 records, common words, rare words and narrow scopes all find their records', async () => {
  const home = newHome();
  await home.importRecords([
    user('the build cache holds a quokka', { id: 'both', thread: 'small' }),
    agent('a quokka', { id: 'rare', thread: 'small' }),
    ...Array.from({ length: 21_000 }, (_, n) => agent(`build ${n % 4 ? 'cache' : 'step'} item${n}`, { id: `m${n}` })),
  ]);
  const ids = async (query, options = {}) =>
    (await home.memory.recall(query, { limit: 2, ...options })).results.map((each) => each.externalId);
  expect((await ids('build cache quokka')).sort()).toEqual(['both', 'rare']);
  expect(await ids('build cache', { thread: 'small' })).toEqual(['both']);
  expect(await ids('build cache', { type: 'user' })).toEqual(['both']);
  expect((await ids('build item77'))[0]).toBe('m77');
  for (const id of await ids('build cache')) expect(Number(id.slice(1)) % 4).not.toBe(0);
  expect(await ids('build step', { type: 'assistant' })).toEqual([expect.any(String), expect.any(String)]);
});

test('a long output with the identifier wins over hundreds of short messages with the other words', async () => {
  const home = newHome();
  const lines = Array.from({ length: 3000 }, (_, n) => `checked file ${n}`);
  await home.importRecords([
    ran('npx eslint web', 1, [...lines, "'openBarrier' is not defined"].join('\n'), { id: 'lint' }),
    ...Array.from({ length: 2000 }, (_, n) => agent(n % 6 ? `Step ${n} is done.` : `Step ${n} is not defined.`)),
  ]);
  expect((await home.memory.recall('Where is openBarrier not defined?')).results[0].externalId).toBe('lint');
});

test('the sketches lead to the nearest vectors, also after another process has changed them', async () => {
  const home = newHome();
  await home.importRecords(Array.from({ length: 3000 }, (_, n) => agent(`progress note ${n}`)));
  const [reader, writer] = [0, 1].map(() => openStore(home.env.MEMORYCTL_HOME));
  onTestFinished(() => [reader, writer].forEach((store) => store.close()));
  const bytes = createHash('shake256', { outputLength: 3_000_000 }).digest();
  let used = 0;
  const noise = () => (bytes[used++] / 255 - 0.5) * SCALE * Math.sqrt(12 / 384);
  const query = Int8Array.from({ length: 384 }, noise);
  const vector = (cosine) =>
    Buffer.from(query.map((value) => cosine * value + Math.sqrt(1 - cosine ** 2) * noise()).buffer);
  const planted = { 7: 0.9, 1500: 0.65, 2999: 0.4 };
  writer.write(() => {
    for (let key = 1; key <= 3000; key++)
      putVectors(writer, key, Buffer.concat([vector(0), vector(planted[key] ?? 0)]));
  });
  const nearest = () =>
    [...matchByMeaning(new CandidateSet(reader, { threads: null }), query, 3, [])]
      .sort(([, a], [, b]) => b.similarity - a.similarity)
      .slice(0, 3)
      .map(([key, { chunk }]) => `${key}.${chunk}`);
  expect(nearest()).toEqual(['7.1', '1500.1', '2999.1']);
  writer.run('DELETE FROM vectors WHERE record = 7');
  writer.write(() => putVectors(writer, 300, vector(0.9)));
  expect(nearest()).toEqual(['300.0', '1500.1', '2999.1']);
});

test('a hundred long runs of one failure fold into the newest, and leave room for another failure', async () => {
  const home = newHome();
  const long = `${'collected one more test\n'.repeat(500)}Error: quota exceeded`;
  await home.importRecords([
    ran('make test', 2, 'Error: disk gone', { id: 'other' }),
    ...Array.from({ length: 100 }, (_, n) => ran('make test', 2, `${long}\ndone in ${n}.0s`, { id: `r${n}` })),
  ]);
  const { results } = await home.memory.recall('last error');
  expect(results.map((each) => `${each.externalId} ${each.command.runs}`)).toEqual(['r99 100', 'other 1']);
});
