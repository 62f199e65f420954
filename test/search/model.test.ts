import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadDefaultTokenizer, loadTokenizer } from '../../src/search/embedding/tokenizer.js';
import { agent, MODELS, newHome, ran, ROOT, user } from '../support/home.js';

const DEFAULT = path.join(MODELS, 'Xenova/all-MiniLM-L6-v2');
const RECORDS = [
  ran('npm run migrate', 1, 'Error: connect ECONNREFUSED 127.0.0.1:5432', { id: 'outage' }),
  user('Customers complain that the checkout page takes ages to appear.', { id: 'slow' }),
  agent('I renamed the invoice exporter and updated its documentation.'),
];

/** The default model's files under another name. */
async function homeWithOtherModel() {
  const home = newHome({ embed: true });
  await home.importRecords(RECORDS);
  await home.memory.embed();
  home.write('work/other/tokenizer.json', fs.readFileSync(path.join(DEFAULT, 'tokenizer.json')));
  fs.copyFileSync(path.join(DEFAULT, 'onnx/model_quantized.onnx'), path.join(home.cwd, 'other/model.onnx'));
  return home;
}

const firstFor = async ({ memory }, query) => {
  const { mode, results } = await memory.recall(query);
  return [mode, results[0]?.externalId];
};

test("the tokenizer gives BERT's ids, and the same ones with the trimmed vocabulary of a first query", async () => {
  await newHome({ embed: true }).memory.embed();
  const file = path.join(DEFAULT, 'tokenizer.json');
  const whole = loadTokenizer(file);
  expect(whole('Hello, world!')).toEqual([101, 7592, 1010, 2088, 999, 102]);
  const expectSame = (text) => void expect([text, loadDefaultTokenizer(file)(text)]).toEqual([text, whole(text)]);
  const output = fs.readFileSync(path.join(ROOT, 'fixtures/outputs/vitest-basket-failures/output.txt'), 'utf8');
  const samples = ['', 'constructor __proto__', '[MASK] [SEP] "\\', 'Crème brûlée', 'x'.repeat(101)];
  for (const text of [...samples, ...output.match(/[ -~]{20,}/g)]) expectSame(text);
  fc.assert(fc.property(fc.string(), expectSame), { seed: 1 });
});

test('choosing a model embeds all again, and a program that is already running follows', async () => {
  const home = await homeWithOtherModel();
  expect(await firstFor(home, 'database is down')).toEqual(['hybrid', 'outage']);
  const choose = (name) => JSON.parse(home.cli(['--json', 'embed', '--model', name]).stdout);
  expect([choose('other'), choose('./other')]).toEqual([
    { embedded: 3, pending: 0 },
    { embedded: 0, pending: 0 },
  ]);
  expect(await firstFor(home, 'slow website performance')).toEqual(['hybrid', 'slow']);
  expect(await firstFor(home, 'chocolate cake recipe')).toEqual(['hybrid', undefined]);
  expect(choose('default')).toEqual({ embedded: 3, pending: 0 });
  expect(await firstFor(home, 'database is down')).toEqual(['hybrid', 'outage']);
});

test('a model that does not run changes nothing, and one that is gone leaves search by words', async () => {
  const home = await homeWithOtherModel();
  const { memory } = home;
  fs.copyFileSync(
    path.join(DEFAULT, 'tokenizer.json'),
    path.join(path.dirname(home.write('work/bad/model.onnx', 'not a model')), 'tokenizer.json'),
  );
  await expect(memory.embed({ model: 'bad' })).rejects.toThrow(/Could not load the embedding model in .*bad/);
  home.write('work/bad/tokenizer.json', '{}');
  await expect(memory.embed({ model: 'bad' })).rejects.toThrow(/tokenizer.json has no vocabulary/);
  await expect(memory.embed({ model: '.' })).rejects.toThrow(/does not hold a model/);
  for (const model of ['../a/b', './bad/model.onnx/x', 'x'.repeat(300)])
    await expect(memory.embed({ model })).rejects.toThrow(/is not a folder/);
  expect(await memory.embed()).toEqual({ embedded: 0, pending: 0 });

  await memory.embed({ model: 'other' });
  fs.rmSync(path.join(home.cwd, 'other'), { recursive: true });
  const { mode, note, results } = JSON.parse(home.cli(['--json', 'recall', 'ECONNREFUSED']).stdout);
  expect([mode, note, results.length]).toEqual(['lexical', expect.stringContaining('--model default'), 1]);
});
