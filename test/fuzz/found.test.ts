// What the fuzzers, and files saved in other ways, have found.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { meta, rolloutName, THREAD, typed, writeRollout } from '../support/codex.js';
import { fixtureFiles, jsonl, newHome, ran, ROOT, user, userTexts } from '../support/home.js';
import { zstd } from '../support/zstd.js';

const RECORDS = [user('café', { at: '2026-08-19T10:00:00Z' }), ran('pytest -q', 1, 'Größe'), user('go on')];
const ARRAY = JSON.stringify(RECORDS, null, 2);

async function imported(data) {
  const home = newHome();
  const { skipped } = await home.memory.import([home.write('input', data)]);
  return { skipped, log: await home.memory.log(), warnings: home.warnings };
}

test.each([
  ['an array after a comment', `// exported today\n${ARRAY}`],
  [
    'an array with a record on each line, after a comment',
    `// exported\n[\n${jsonl(RECORDS).replaceAll('\n', ',\n')}]`,
  ],
  ['an array with a trailing comma', ARRAY.replace(/\n\]$/, ',\n]')],
  ['big-endian UTF-16', Buffer.from(`\uFEFF${ARRAY}`, 'utf16le').swap16()],
  ['an array in a code fence', `\`\`\`json\n${ARRAY}\n\`\`\`\n`],
])('%s reads like clean records', async (_, data) => {
  expect(await imported(data)).toEqual(await imported(jsonl(RECORDS)));
});

test.each([
  ['NaN in an array', ARRAY.replace('"exitCode": 1', '"exitCode": NaN'), /line 13: JSON has no NaN/],
  ['a missing comma', ARRAY.replace('"user",', '"user"'), /line 6: comma expected/],
  ['an array in Latin-1', Buffer.from(ARRAY, 'latin1'), /save it as UTF-8/],
  ['UTF-16 without a BOM', Buffer.from(jsonl(RECORDS), 'utf16le'), /UTF-16 without a BOM/],
  ['big-endian UTF-16 without a BOM', Buffer.from(ARRAY, 'utf16le').swap16(), /UTF-16 without a BOM/],
  ['a cut zstd file', zstd(jsonl(RECORDS)).subarray(0, 30), /input: the compressed data is damaged/],
])('%s is refused by cause', async (_, data, cause) => {
  await expect(imported(data)).rejects.toThrow(cause);
});

test('a line that is nearly JSON is reported by cause', async () => {
  const lines = ['// exported', '{"exitCode":NaN}', "{'type':'message'}", '{"type":"message",}'];
  const { skipped } = await imported(jsonl([...RECORDS, ...lines]));
  const causes = [/comment/, /NaN/, /double quotes/, /comma/];
  expect(skipped).toMatchObject(causes.map((cause) => ({ reason: expect.stringMatching(cause) })));
});

test("a message in Latin-1 is not garbled in silence, and a command's odd bytes do not cost the command", async () => {
  expect(await imported(Buffer.from(jsonl(RECORDS), 'latin1'))).toMatchObject({
    skipped: [{ line: 1, reason: expect.stringContaining('save it as UTF-8') }],
    warnings: [expect.stringContaining(':2: bytes that are not UTF-8')],
    log: [{ command: 'pytest -q' }, { text: 'go on' }],
  });
});

test("a damaged compressed rollout does not stop a home's import", async () => {
  const home = newHome();
  home.write(`${rolloutName()}.zst`, zstd(jsonl([meta(home.cwd), typed('lost')])).subarray(0, 40));
  writeRollout(home, [typed('sound')], THREAD.replace(/c0$/, 'e1'));
  expect((await home.memory.import()).skipped).toMatchObject([{ reason: expect.stringContaining('compressed') }]);
  expect(userTexts(await home.memory.log())).toEqual(['sound']);
});

test.each([
  ['a part without text', (marker) => marker.state.merge.parts.forEach((part) => delete part.text)],
  ['an omitted item without text', (marker) => marker.state.merge.omitted.push({})],
  ['a time beyond any date', (marker) => Object.assign(marker.copied[0].record, { at: 8.7e15 })],
  ['a question without text', (marker) => Object.assign(marker.copied[0].record, { context: {} })],
])('a clone whose marker has %s is still read', async (_, spoil) => {
  const home = newHome();
  const name = fixtureFiles('store-v1/clones').find((each) => each.startsWith('claude'));
  const lines = fs
    .readFileSync(path.join(ROOT, 'fixtures/store-v1/clones', name), 'utf8')
    .trimEnd()
    .split('\n');
  const records = lines.map((line) => JSON.parse(line));
  spoil(records.find((record) => record.memoryctl).memoryctl);
  await home.memory.import([home.write(name, jsonl(records))]);
  const [{ id: thread }] = await home.memory.threads();
  const log = await home.memory.log({ thread });
  expect(await Promise.all(log.map(async ({ ref }) => (await home.memory.show(ref)).ref))).not.toEqual([]);
});

test.each([
  ['a NUL', '\0'],
  ['70,000 letters', 'x'.repeat(70_000)],
])('a thread whose folder is named by %s has a brief and a handoff', async (_, cwd) => {
  const home = newHome();
  await home.importRecords([user('keep going', { cwd })]);
  expect((await home.memory.brief()).brief).toContain('keep going');
  expect((await home.memory.handoff()).text).toContain('keep going');
});
