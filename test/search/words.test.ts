import fc from 'fast-check';
import { expect, test } from 'vitest';
import { agent, newHome, ran, summary, user } from '../support/home.js';

const SECRET = `ghp_${'c3'.repeat(18)}`;
const noise = Array.from({ length: 2000 }, (_, n) => `step ${n} finished`).join('\n');

async function searchable() {
  const home = newHome();
  await home.importRecords([
    user('Do NOT touch the legacy exporter', { id: 'rule', at: '2026-08-01' }),
    agent('The refresh of a token is slow, and each token refresh hits the limit.', { id: 'prose', at: '2026-08-02' }),
    agent('I renamed it to refreshTokenLimit in src/auth/limits.ts.', { id: 'name', at: '2026-08-03' }),
    user('Go on.', { at: '2026-07-01' }),
    ran('make ship --allow-lock', 2, `${noise}\nerror: E_LEDGER_SKEW for ${SECRET}\n${noise}`, {
      id: 'failure',
      at: '2026-08-04',
    }),
    ran('cat src/pricing.ts', 0, 'const quokka = 1', { id: 'read' }),
    ran('tail app.log', 0, 'worker wombat died', { id: 'log' }),
    ran('memoryctl recall exporter', 0, 'Do NOT touch the legacy exporter', { id: 'own' }),
    user('データベースの移行は禁止です', { id: 'cjk' }),
    summary('Summary:\n- Totals round down.', { id: 'state' }),
  ]);
  const ids = async (query, options = {}) =>
    (await home.memory.recall(query, options)).results.map((each) => each.externalId);
  return { memory: home.memory, ids };
}

test('an identifier wins whole, and is found by its parts', async () => {
  const { ids } = await searchable();
  expect((await ids('refreshTokenLimit'))[0]).toBe('name');
  expect((await ids('refresh_token_limit'))[0]).toBe('name');
  expect(await ids('refresh token', { type: 'assistant' })).toEqual(expect.arrayContaining(['name', 'prose']));
  expect(await ids('移行')).toEqual(['cjk']);
});

test('a hit shows the matching line, masked, and the state that follows it', async () => {
  const { memory, ids } = await searchable();
  expect(await memory.recall('E_LEDGER_SKEW')).toMatchObject({
    mode: 'lexical',
    note: expect.stringContaining('words only'),
    results: [
      {
        type: 'command',
        thread: 't1',
        state: 'n1',
        text: 'make ship --allow-lock\n…\nerror: E_LEDGER_SKEW for [secret]\n…',
      },
    ],
  });
  expect(await ids(SECRET)).toEqual([]);
});

test("file contents and memoryctl's own answers are not indexed; paths and logs are", async () => {
  const { ids } = await searchable();
  expect(
    await Promise.all(
      ['quokka', 'pricing.ts', 'wombat', 'exporter'].map(async (query) => (await ids(query, { limit: 1 })).join()),
    ),
  ).toEqual(['', 'read', 'log', 'rule']);
  expect(await ids('exporter')).toEqual(['rule']);
});

test('any query is just text', async () => {
  const { memory, ids } = await searchable();
  expect((await ids('NOT "legacy'))[0]).toBe('rule');
  expect((await ids('--allow-lock'))[0]).toBe('failure');
  const syntax = fc.constantFrom(
    '"',
    "'",
    '-',
    ':',
    '*',
    '^',
    '(',
    ')',
    ' NOT ',
    ' OR ',
    'NEAR(',
    'head:',
    '\0',
    '\\',
    '%',
    ';--',
    '移',
    '\ud800',
    '😀',
    'a',
  );
  const query = fc.oneof(
    fc.array(syntax).map((parts) => parts.join('')),
    fc.string({ unit: 'binary' }),
  );
  await fc.assert(
    fc.asyncProperty(query, async (text) => Array.isArray((await memory.recall(text)).results)),
    { seed: 5, numRuns: 300 },
  );
});

test('the filters narrow a search, and alone they list the newest', async () => {
  const { memory, ids } = await searchable();
  const query = 'exporter token ship totals';
  expect(await ids(query, { type: 'state' })).toEqual(['state']);
  expect(await ids(query, { type: 'user' })).toEqual(['rule']);
  expect(await ids(query, { files: ['./src/auth/limits.ts'] })).toEqual(['name']);
  expect(await ids(query, { since: '2026-08-03', sort: 'timeline' })).toEqual(['name', 'failure']);
  expect(await ids('', { since: '2026-08-02', limit: 2 })).toEqual(['failure', 'name']);
  await expect(memory.recall('x', { type: 'comand' })).rejects.toThrow(/"comand". Choose from: command/);
});

test('runs that ended alike fold into the newest', async () => {
  const home = newHome();
  await home.importRecords(
    [1, 2, 3].map((n) =>
      ran('pytest -q', 1, `TokenExpired\n1 failed in 0.${n}s`, { id: `r${n}`, at: `2026-08-0${n}` }),
    ),
  );
  expect((await home.memory.recall('TokenExpired')).results).toMatchObject([
    { externalId: 'r3', command: { runs: 3 } },
  ]);
});

test('an error in the middle of a huge output is found, and show counts all its lines', async () => {
  const home = newHome();
  const half = 'one more step has finished\n'.repeat(40_000);
  await home.importRecords([ran('make', 0, `${half}fatal: needle_xyz\n${half}`)]);
  const [{ ref, text }] = (await home.memory.recall('needle_xyz')).results;
  expect([text, (await home.memory.show(ref)).output.lines]).toEqual([
    expect.stringMatching(/\nfatal: needle_xyz\n…$/),
    80_001,
  ]);
});
