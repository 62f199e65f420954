// The questions that people and agents really ask, with and without the model.
import { describe, expect, test } from 'vitest';
import { parsePeriod } from '../../src/search/query/period.js';
import { agent, newHome, ran, summary, user } from '../support/home.js';

const failure = (file, name, error, seconds = 1) =>
  `${file}:${10 + seconds}: in ${name}\nE   ${error}\nFAILED ${file}::${name}\n1 failed, ${40 + seconds} passed in ${seconds}.02s`;

const WORK = [
  user('Never edit old migrations; add a new one.', { id: 'rule' }),
  agent('I ran the migrations. The migrations folder has 14 migrations, and all migrations applied.', { id: 'told' }),
  ran('pytest tests/auth -v', 1, failure('tests/auth/test_auth.py', 'test_auth_login', 'KeyError: auth').repeat(3), {
    id: 'old-auth',
  }),
  agent('I renamed it to refreshTokenLimit in src/limits.ts, with a ceiling on error counts.', { id: 'name' }),
  summary('Summary:\n- Sign-in moves from cookies to tokens.', { id: 'state' }),
  ran('pytest -q', 1, failure('tests/auth/test_refresh.py', 'test_refresh_expiry', 'TypeError: naive datetime'), {
    id: 'auth',
  }),
  ran('pytest -q', 1, failure('tests/billing/test_vat.py', 'test_rounding', 'AssertionError'), { id: 'billing' }),
  user('Now move the session store to Redis.', { id: 'request' }),
  ran('npm run build', 2, 'src/store.ts(3,1): TS2307: Cannot find module ioredis', { id: 'build' }),
  ran('git status', 0, 'nothing to commit', { id: 'status' }),
  agent('The Redis client is not installed yet, so I am adding it.', { id: 'answer' }),
  user('ok', { id: 'ok' }),
  user('what were we working on?', { id: 'echo' }),
].map((record, day) => ({ ...record, at: `2026-08-${10 + day}T12:00:00` }));

describe.each([
  ['hybrid', true],
  ['lexical', false],
])('%s', (mode, embed) => {
  async function asking(records) {
    const home = newHome({ embed });
    await home.importRecords(records);
    if (embed) await home.memory.embed();
    const ask = async (query, options = {}) => {
      const answer = await home.memory.recall(query, options);
      expect(answer.mode).toBe(mode);
      return answer;
    };
    return {
      ask,
      ids: async (query, options = {}) => (await ask(query, options)).results.map((each) => each.externalId),
    };
  }

  test('a question gets its answer first', async () => {
    const { ids } = await asking(WORK);
    const expected = {
      'last error': 'build',
      'what was the most recent failure?': 'build',
      'latest pytest failure': 'billing',
      'latest pytest failure in auth tests': 'auth',
      'last command': 'status',
      'what did I say about migrations': 'rule',
      'what did you say about migrations': 'told',
      'the latest summary': 'state',
      refershTokenLimit: 'name',
      test_refresh_expiri: 'auth',
      'refreshTok*': 'name',
      'pytest failure on 12 August 2026': 'old-auth',
    };
    const firsts = {};
    for (const query of Object.keys(expected)) firsts[query] = (await ids(query))[0];
    expect(firsts).toEqual(expected);
    expect(await ids('What were we working on?', { limit: 4 })).toEqual(['request', 'answer', 'build', 'state']);
    expect(await ids('what happened on 10 August 2026')).toEqual(['old-auth', 'told', 'rule']);
    expect(await ids('last error', { type: 'assistant' })).toContain('name');
  });

  test('a respelling is told, and a code is never respelt', async () => {
    const { ask, ids } = await asking(WORK);
    expect((await ask('migratoins')).note).toContain('No record has "migratoins"; searched for "migrations".');
    expect(await ids('TS2308')).toEqual([]);
    expect((await ask('TS2308')).note ?? '').not.toContain('searched for');
  });

  test('a name is respelt to the word that stands in it, and a word is not cut down to another', async () => {
    const { ask } = await asking([
      agent('const max_retry_count = 5 is read by getRefreshTokenLimit.', { id: 'names' }),
      agent('I strip the migrations of comments.'),
    ]);
    expect((await ask('max_retry_cont')).note).toContain('searched for "count"');
    const { note, results } = await ask('refreshTokneLimit');
    expect([note, results[0].externalId]).toEqual([expect.stringContaining('for "refreshTokenLimit"'), 'names']);
    expect((await ask('stripe')).note ?? '').not.toContain('searched for');
    expect((await ask('migrationss')).results).not.toEqual([]);
  });

  test('a question is understood in other wordings too', async () => {
    const { ids } = await asking(WORK);
    const wordings = {
      request: [
        'what are we working on right now?',
        'remind me what we were working on',
        'what were we working on in the last session',
        'where we left off',
        "what's next?",
      ],
      build: [
        'what was the last error we ran into',
        'last error that occurred',
        'previous error',
        'any recent failures?',
        'last 3 errors',
        'what went wrong',
        "what's broken?",
        'which commands failed',
      ],
      billing: ['the last error we ran into in billing'],
      auth: ['what failed on 13 August 2026'],
      status: ['last two commands', 'last successful command'],
      answer: ['the last answer'],
    };
    for (const [id, queries] of Object.entries(wordings))
      for (const query of queries) expect([query, (await ids(query))[0]]).toEqual([query, id]);
    expect(await ids('what failed on 1 August 2026')).toEqual([]);
    expect(await ids('last error', { type: 'user' })).not.toContain('ok');
    expect(await ids('what were we working on', { type: 'plan' })).toEqual([]);
  });

  test('a question about what passed, or is broken still, goes by how the runs ended', async () => {
    const { ids } = await asking(
      [
        ran('pytest tests/auth', 0, '41 passed in 2.10s', { id: 'green' }),
        ran('pytest tests/vat', 1, failure('tests/vat/test_vat.py', 'test_vat', 'KeyError'), { id: 'red' }),
        ran('npm run build', 2, 'error TS2307: Cannot find module ioredis', { id: 'fixed' }),
        ran('npm run build', 0, 'done in 2s', { id: 'built' }),
      ].map((record, day) => ({ ...record, at: `2026-08-${10 + day}T12:00:00` })),
    );
    expect((await ids('when did the tests last pass'))[0]).toBe('green');
    expect((await ids('last passing test run'))[0]).toBe('green');
    expect(await ids('what is still failing')).toEqual(['red', 'fixed']);
    expect(await ids('last error')).toEqual(['fixed', 'red']);
  });

  test('a question about the first request gets the opening of the latest thread that has one', async () => {
    const { ids } = await asking([
      user('Upgrade the linter.', { id: 'older', thread: 'older', at: '2026-07-01' }),
      ...WORK,
      agent('The first request times out on a cold cache.', { id: 'cold', at: '2026-08-30' }),
      user('What was my first request?', { thread: 'new', at: '2026-09-01' }),
    ]);
    for (const query of [
      'what was my first request',
      'What was the original task?',
      "the user's very first message in this thread",
      'what did I originally ask you to do',
      'what did the user ask for at the start?',
      'what was the first thing I said',
    ])
      expect([query, await ids(query)]).toEqual([query, ['rule', 'request', 'ok', 'older']]);
    expect((await ids('why the first request times out'))[0]).toBe('cold');
    expect((await ids('first request', { type: 'assistant' }))[0]).toBe('cold');
  });

  test('a failure that was repeated hundreds of times is counted in full, and hides no other', async () => {
    const { ask } = await asking([
      ran('pytest -q', 1, failure('tests/test_a.py', 'test_a', 'KeyError: a user without a name'), {
        id: 'rare',
        at: '2026-08-01',
      }),
      ...Array.from({ length: 450 }, (_, n) =>
        ran('pytest -q', 1, failure('tests/test_a.py', 'test_a', 'KeyError'), { id: `r${n}`, at: '2026-08-02' }),
      ),
    ]);
    for (const query of ['last error', 'KeyError', 'latest pytest failure']) {
      const runs = (await ask(query)).results.map((each) => [each.externalId, each.command.runs]);
      expect([query, Object.fromEntries(runs)]).toEqual([query, { r449: 450, rare: 1 }]);
    }
  });

  test('results that lack what was named say so', async () => {
    const { ask } = await asking(WORK);
    expect((await ask('tests/auth/test_logout.py')).note).toContain('No record has "tests/auth/test_logout.py".');
    expect((await ask('latest pytest failure in nightly auth tests')).note).toContain('No record has "nightly".');
    for (const query of ['testRefreshExpiry', 'test_refresh_expiry', 'latest pytest failure in auth tests'])
      expect((await ask(query)).note ?? '').not.toContain('No record has');
  });

  test("the user's own question is no answer to it", async () => {
    const { ask, ids } = await asking([...WORK, user('What did I say about migrations?', { id: 'asked' })]);
    expect((await ids('what did I say about migrations'))[0]).toBe('rule');
    expect((await ask('what did I say about nightly old migrations')).note).toContain('No record has "nightly".');
  });

  test('an unrelated query finds nothing, even if it shares a word', async () => {
    const { ask } = await asking(WORK);
    for (const query of ['zxqvw plorth', 'best beaches in Portugal', 'painting a chapel ceiling'])
      expect([query, (await ask(query)).results]).toEqual([query, []]);
    expect((await ask('painting a chapel ceiling')).note).toContain('only "ceiling"');
  });

  test('among 2,000 records, one shared word does not make a short query related', async () => {
    const texts = [
      'The first chunk is kept.',
      'Each rule of the filter has a name.',
      'The session is resumed from the last state.',
    ];
    const { ids } = await asking([
      ran('npm run migrate', 1, 'Error: connect ECONNREFUSED 127.0.0.1:5432', { id: 'outage' }),
      ...Array.from({ length: 2000 }, (_, n) => agent(texts[n % 50] ?? 'The step is done.', { id: `m${n}` })),
    ]);
    for (const query of ['first world war', 'rules of chess', 'a yoga session']) expect(await ids(query)).toEqual([]);
    expect(await ids('filter rules')).not.toEqual([]);
    expect(await ids(embed ? 'database is down' : 'ECONNREFUSED')).toContain('outage');
  });

  test('runs of one failure fold across threads, timings and line numbers; another failure stays apart', async () => {
    const { ask } = await asking([
      ...[1, 2, 3].map((n) =>
        ran('pytest -q', 1, failure('tests/test_vat.py', 'test_vat', 'assert 19 == 21', n), {
          id: `r${n}`,
          thread: `t${n}`,
          at: `2026-08-0${n}`,
        }),
      ),
      ran('pytest -q', 1, failure('tests/test_vat.py', 'test_vat', 'assert 20 == 21'), {
        id: 'other',
        at: '2026-08-04',
      }),
    ]);
    const { results } = await ask('test_vat');
    expect(results.map((each) => [each.externalId, each.command.runs])).toEqual([
      ['other', 1],
      ['r3', 3],
    ]);
  });

  test('a superseded run ranks below the live one, unless the query is about what only it shows', async () => {
    const { ids } = await asking([
      ran('pytest tests/auth', 1, failure('tests/auth/test_auth.py', 'test_auth', 'TokenExpired'), { id: 'before' }),
      ran('pytest tests/auth', 0, `${'.'.repeat(60)}\n41 passed in 2.10s`, { id: 'after' }),
    ]);
    expect(await ids('pytest auth')).toEqual(['after', 'before']);
    expect((await ids('TokenExpired'))[0]).toBe('before');
    expect((await ids('why did the auth tests fail'))[0]).toBe('before');
  });
});

test('the latest failure is found among hundreds, though it is long and was imported first', async () => {
  const home = newHome();
  const output = failure('tests/auth/test_a.py', 'test_a', 'KeyError');
  await home.importRecords([
    ran('pytest -q', 1, `${'a captured line\n'.repeat(200)}${output}`, { id: 'new', thread: 'new', at: '2026-08-02' }),
    ...Array.from({ length: 450 }, (_, n) => ran(`pytest tests/auth -n ${n}`, 1, output, { at: '2026-08-01' })),
  ]);
  const { results } = await home.memory.recall('latest pytest failure in auth tests');
  expect(results[0].externalId).toBe('new');
});

test.each([
  ['what broke yesterday', '2026-03-09', '2026-03-10'],
  ["yesterday's deploy", '2026-03-09', '2026-03-10'],
  ['the deploy of 2026-01-05', '2026-01-05', '2026-01-08'],
  ['on the 3rd of Feb, 2025', '2025-02-03', '2025-02-06'],
  ['on May 4', '2025-05-04', '2025-05-07'],
  ['in January', '2026-01-01', '2026-02-03'],
])('"%s" names a time', (query, from, until) => {
  const local = (day) => new Date(`${day}T00:00`).getTime();
  expect(parsePeriod(query, new Date(2026, 2, 10, 15))).toMatchObject({ from: local(from), until: local(until) });
});

test('a verb is no month', () => {
  expect(parsePeriod('it may march on in marketing', new Date())).toBeUndefined();
});

test.each(['date.today()', 'today()', 'logs/yesterday.log', '--today', 'error in dec.py', 'reports/jan2026.csv'])(
  'a part of the name %s is no time',
  (query) => expect(parsePeriod(query, new Date())).toBeUndefined(),
);
