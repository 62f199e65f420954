import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { opaque, line, THREAD, typed, writeRollout } from '../support/codex.js';
import { agent, jsonl, newHome, ran, summary, textOf, user } from '../support/home.js';

const RECORDS = [
  user('never touch migrations', { id: 'm1', at: '2026-08-19T10:00:00Z' }),
  ran('pytest -q', 1, '1 failed'),
  summary('## Goal\nShip it.'),
  { type: 'state', thread: 't1', item: { type: 'compaction', id: 'cmp_1', encrypted_content: 'gAAAA' } },
];

async function logOf(data) {
  const home = newHome();
  const { skipped } = await home.memory.import([home.write('any.name', data)]);
  return { skipped, log: await home.memory.log() };
}

const exportOf = (blob, windowNumber, changes = {}) =>
  JSON.stringify({
    schemaVersion: 1,
    kind: 'codex.memory',
    source: { threadId: THREAD, observedAt: '2026-08-20T00:00:00Z', windowNumber },
    memory: { id: `sha256:${createHash('sha256').update(blob).digest('hex')}` },
    items: [{ type: 'compaction', encrypted_content: blob }],
    ...changes,
  });

test.each([
  ['an array', JSON.stringify(RECORDS, null, 2)],
  ['an array with a record on each line', `[\n${RECORDS.map((each) => JSON.stringify(each)).join(',\n')}\n]`],
  ['a BOM and CRLF', `\uFEFF${jsonl(RECORDS).replaceAll('\n', '\r\n\r\n')}`],
  ['UTF-16', Buffer.from(`\uFEFF${jsonl(RECORDS)}`, 'utf16le')],
  [
    'other spellings',
    jsonl(RECORDS).replace('"exitCode":1', '"exitCode":"1"').replace('2026-08-19T10:00:00Z', '19 Aug 2026 12:00 +0200'),
  ],
])('plain records saved as %s read like clean ones', async (_, data) => {
  const clean = await logOf(jsonl(RECORDS));
  expect(clean.log.map((each) => each.type)).toEqual(['message', 'command', 'state', 'state']);
  expect(await logOf(data)).toEqual(clean);
});

test('each bad record is reported by line and cause', async () => {
  const { skipped, log } = await logOf(
    jsonl([
      user('a', { id: 1 }),
      { type: 'mesage' },
      user('b', { at: '01/02/2026' }),
      user('c', { id: 1 }),
      ran('x', 'one'),
      agent(5),
      user('d', { role: 'root' }),
      '{"ty',
      user('e'),
    ]),
  );
  expect(log.map((each) => each.text)).toEqual(['a', 'e']);
  const causes = [
    /"mesage".*one of message/,
    /ambiguous/,
    /already used/,
    /"exitCode"/,
    /"text" is 5/,
    /"root"/,
    /cut short/,
  ];
  expect(skipped).toMatchObject(
    causes.map((cause, index) => ({ line: index + 2, reason: expect.stringMatching(cause) })),
  );
});

test('a file that grew or was mended keeps its thread and its order', async () => {
  const home = newHome();
  const [one, two, three] = ['same', 'same', 'last'].map((text) => ({ type: 'message', role: 'user', text }));
  await home.importRecords([one, '{broken', three]);
  expect(await home.importRecords([one, two, three, three])).toMatchObject({ threads: 0, messages: 2 });
  expect((await home.memory.log()).map((each) => each.text)).toEqual(['same', 'same', 'last', 'last']);
});

test('undated summaries are refused by merge until --at dates them', async () => {
  const home = newHome();
  const files = [home.write('old.md', '- The port is `8080`.\r\n'), home.write('new.md', '- Deploy with `make ship`.')];
  await home.memory.import(files);
  const selectors = (await home.memory.threads()).map(({ id }) => `${id}@latest`);
  await expect(home.memory.merge(selectors)).rejects.toThrow(/import <file> --at/);
  await home.memory.import([files[1]], { at: '2026-08-20' });
  expect(await home.memory.import([files[0]], { at: '2026-08-19' })).toMatchObject({ states: 0 });
  expect((await home.memory.merge(selectors)).text).toMatch(/8080[^]*make ship/);
});

test('a bare compaction item is kept byte for byte', async () => {
  const home = newHome();
  const item = { type: 'compaction', id: 'cmp_9', encrypted_content: 'gAAAA+/=' };
  await home.memory.import([home.write('item', JSON.stringify(item, null, 2))]);
  expect(JSON.parse(textOf(await home.memory.recover('latest')))).toEqual(item);
});

test('exports take their places by window, and do not double the states of their rollout', async () => {
  const home = newHome();
  await home.memory.import([home.write('b', exportOf('B', 7)), home.write('a', exportOf('A', 3))]);
  expect((await home.memory.states()).map((each) => each.number)).toEqual([3, 7]);

  const other = newHome();
  writeRollout(other, [typed('go'), opaque('A'), line('turn_context', {})]);
  await other.memory.import();
  await other.memory.import([other.write('a', exportOf('A', 1))]);
  expect(await other.memory.states()).toHaveLength(1);
});

test.each([
  [exportOf('A', 1, { memory: { id: 'sha256:00' } }), /altered or cut/],
  [exportOf('A', 1, { schemaVersion: 2 }), /schemaVersion 2/],
  ['{"name":"shop"}', /unknown format: JSON with the keys name.*plain records/],
  ['[{"type":"message"', /not valid JSON/],
  [Buffer.from([0x89, 0x50, 0, 0]), /binary/],
  [Buffer.from('Gr\xf6\xdfe', 'latin1'), /save it as UTF-8/],
  ['\n', /empty/],
])('a file that cannot be read is refused by cause before anything is imported: %#', async (data, cause) => {
  const home = newHome();
  await expect(home.memory.import([home.write('good.jsonl', jsonl(RECORDS)), home.write('bad', data)])).rejects.toThrow(
    cause,
  );
  expect(await home.memory.threads({ all: true })).toEqual([]);
});

test('a later file continues its thread, and an id that it reuses is reported', async () => {
  const home = newHome();
  await home.importRecords([user('day one', { id: 'm1' }), ran('pytest', 0), user('done')]);
  const { skipped } = await home.importRecords([user('day two', { sessionId: 's' }), ran('pytest', 0)]);
  expect([skipped, (await home.memory.log()).map((each) => each.text ?? each.command)]).toEqual([
    [],
    ['day one', 'pytest', 'done', 'day two'],
  ]);
  expect((await home.importRecords([user('changed', { id: 'm1' })])).skipped).toMatchObject([
    { line: 1, reason: expect.stringContaining('"m1"') },
  ]);
});

test('a summary may quote a record, and an item may come in a code fence', async () => {
  const kindOf = async (data) => (await logOf(data)).log.map((each) => each.kind);
  expect(await kindOf(`# Notes\nThe harness writes:\n${JSON.stringify(user('hi'))}\n`)).toEqual(['text']);
  expect(await kindOf('```json\n{"type":"compaction","encrypted_content":"gAAAA"}\n```\n')).toEqual(['opaque']);
});

test('an export that came before its rollout is not doubled either', async () => {
  const home = newHome();
  await home.memory.import([home.write('a', exportOf('A', 1))]);
  writeRollout(home, [typed('go'), opaque('A'), opaque('B')]);
  expect((await home.memory.states()).map((each) => each.number)).toEqual([1, 2]);
});
