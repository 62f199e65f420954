// What a result shows: its passages, its turn, what came later, and what is missing.
import { expect, test } from 'vitest';
import { renderAnswers } from '../../src/mcp/render.js';
import { formatResults } from '../../src/search/results/format.js';
import { agent, newHome, ran, user } from '../support/home.js';

const SECRET = `ghp_${'c3'.repeat(18)}`;
const filler = (topic, sentences) =>
  Array.from({ length: sentences }, (_, n) => `The ${topic} has a part ${'abcdefghij'[n % 10]} that is fine.`).join(
    ' ',
  );

async function holding(records) {
  const home = newHome();
  await home.importRecords(records);
  return home;
}

test("a turn is one result, in which a question comes with its conclusion and its thread's subject", async () => {
  const { memory, cli } = await holding([
    user('Set up the backups.'),
    agent('They run at two.'),
    user('why is the nightly export failing?', { id: 'question' }),
    agent('Let me look.'),
    ran('df -h', 0, '/dev/sda1 100%'),
    agent('The disk was full. I pruned old snapshots.'),
    user('thanks'),
    agent('You are welcome.'),
  ]);
  const { results } = await memory.recall('why was the nightly export failing');
  expect(results).toMatchObject([{ externalId: 'question', subject: 'Set up the backups.' }]);
  expect(results[0].passages.map(({ kind, relation, text }) => [kind, relation, text])).toEqual([
    ['user', 'request', 'why is the nightly export failing?'],
    ['assistant', 'conclusion', 'The disk was full. I pruned old snapshots.'],
  ]);
  expect(results[0].text).toMatch(/failing\?\nconclusion \(agent, m_\w+\):\nThe disk was full/);
  expect(cli(['search', 'nightly export']).stdout).toMatch(
    /conclusion \(agent, m_\w+\): {2}"The disk was full.*\n1 match in .* "Set up the backups\."/,
  );
});

test('a conclusion comes before an early guess, and an interrupted turn has none', async () => {
  const { memory } = await holding([
    user('Look into the alert.'),
    agent('The checkout timeout is probably DNS. A checkout timeout often is.'),
    ran('dig shop', 0, 'ok'),
    agent('The timeout in checkout came from a lock on the orders table, which I have now released.', { id: 'end' }),
    user('why is the invoice late?'),
    agent('Perhaps the mailer.'),
    ran('mailq', 0, 'empty'),
  ]);
  expect((await memory.recall('checkout timeout')).results.map((hit) => hit.externalId)).toEqual(['end']);
  expect((await memory.recall('invoice late')).results[0].text).toBe('why is the invoice late?');
});

test('a passage is unbroken, goes on past the words that matched, and marks its gaps', async () => {
  const long = `${filler('pump', 60)} We compared both valves. The brass one won. ${filler('hose', 60)}`;
  const { memory } = await holding(
    [1, 2, 3, 4, 5].map((n) => agent(`${long} Part ${n}.`, { thread: `t${n}`, id: `m${n}` })),
  );
  const { results } = await memory.recall('which valves did we compare');
  for (const { text } of results) {
    expect(text).toMatch(/^… The pump .* We compared both valves\. The brass one won\. .*\. …$/);
    expect(long).toContain(text.slice(2, -2));
  }
  expect(results[0].text.length).toBeGreaterThan(2 * results[4].text.length);
  expect(Buffer.byteLength(results.map((hit) => hit.text).join(''))).toBeLessThanOrEqual(3000);
});

test('a commit shows the part of its message that matched, and a failed test its assertion', async () => {
  const logs = Array.from({ length: 40 }, (_, n) => `log: ${'abcdefghij'[n % 10].repeat(n)} started`).join('\n');
  const { memory } = await holding([
    ran(`git commit -m "Retry\n\n${filler('client', 60)}\n\nThe gateway drops idle sockets, so uploads reconnect."`, 0),
    ran('go test -v ./...', 1, `=== RUN TestFare\n${logs}\n    fare_test.go:9: got 3, want 4\n${logs}\nFAIL`),
  ]);
  const first = async (query) => (await memory.recall(query, { budget: 250 })).results[0].text;
  expect(await first('why do uploads reconnect')).toMatch(/^git commit -m "Retry .*….*drops idle sockets/);
  expect(await first('TestFare')).toMatch(/RUN TestFare[^]*\n…\n[^]*got 3, want 4/);
});

test.each([
  ['in the same words', [user('Tidy up.'), agent('The session cache is now Memcached.')], 'Memcached'],
  [
    'by a name in it',
    [user('Add a logo.'), agent('Added.'), user('Replace Redis with Valkey'), agent('Done.')],
    'Valkey',
  ],
  ['by taking the turn back', [user('Actually, keep it in memory'), agent('Done.')], 'in memory'],
  ['in a later thread', [agent('I moved the session cache to disk.', { thread: 't2', at: '2026-09-01' })], 'disk'],
])('a fact that was changed %s is not shown alone', async (_, later, change) => {
  const { memory } = await holding([
    user('Pick a session cache.', { at: '2026-08-01' }),
    ran('ls', 0, 'app.py'),
    agent('The session cache is Redis, since a session cache must be shared.', { at: '2026-08-01' }),
    ...later,
  ]);
  const [hit] = (await memory.recall('session cache', { limit: 1 })).results;
  expect(hit.text).toContain(change);
});

test('a later turn on another point is not called a change', async () => {
  const { memory } = await holding([
    user('Pick a session cache.'),
    ran('ls', 0, 'app.py'),
    agent('The session cache is Redis.'),
    user('Replace the logo with the new one'),
    agent('Replaced. The session cache is untouched.'),
  ]);
  expect((await memory.recall('session cache')).results.map((hit) => hit.later)).toEqual([undefined, undefined]);
});

test('a conclusion that matched shows the part that did, though its start has some of the words', async () => {
  const { memory } = await holding([
    user('Can it move only some of them?'),
    agent(`Yes, the mirror takes branches. ${filler('planner', 60)} The mirror has no wildcard branches.`),
  ]);
  expect((await memory.recall('mirror wildcard branches')).results[0].text).toContain('no wildcard branches');
});

test('where we left off on a subject is the end of the thread about it', async () => {
  const old = { thread: 'map', at: '2026-08-01' };
  const recent = { thread: 'weather', at: '2026-08-03' };
  const { memory } = await holding([
    user('Add scarecrow support to the field map.', old),
    agent('The scarecrow layer draws now.', old),
    user('ok', old),
    agent('Committed. The legend is still to do.', { ...old, id: 'end' }),
    user('Speed up the weather import.', recent),
    agent('Leave the cache off; it has no support for retries.', recent),
    user('where did we leave off on scarecrow support?', recent),
  ]);
  expect((await memory.recall('where did we leave off on scarecrow support')).results[0].externalId).toBe('end');
});

test('a later thread is about a subject if it was opened for it, and not if it mentions it', async () => {
  const work = { thread: 'work', at: '2026-08-01' };
  const notes = { thread: 'notes', at: '2026-08-02' };
  const { memory, importRecords } = await holding([
    user('Review the pull request.', work),
    ...Array.from({ length: 9 }, (_, n) => agent(`Scarecrow support passes check ${n}.`, work)),
    agent('Committed. The legend is still to do.', { ...work, id: 'work' }),
    user('Write the release notes.', notes),
    ...Array.from({ length: 4 }, (_, n) => agent(`Scarecrow support is in draft ${n}.`, notes)),
  ]);
  const leftOff = (subject) => memory.recall(`where did we leave off on ${subject}`);
  expect((await leftOff('scarecrow support')).results[0].externalId).toBe('work');
  const other = await leftOff('Cassandra scarecrow support');
  expect(other.note).not.toContain('First comes');

  const last = { thread: 'last', at: '2026-08-03' };
  await importRecords([user('Finish scarecrow support.', last), agent('The legend is in.', { ...last, id: 'last' })]);
  expect((await leftOff('scarecrow support')).results[0].externalId).toBe('last');
});

test('a name that is only in a file that was read is not said to be nowhere without a hint', async () => {
  const { memory } = await holding([agent('The limit is ten.'), ran('cat a.ts', 0, 'const maxRetryCount = 3;')]);
  expect((await memory.recall('maxRetryCount')).note).toContain('Files that were only read');
  expect((await memory.recall('maxRetryCount', { exact: true })).matches).toBe(1);
  expect((await memory.recall('zebra limit')).note).not.toContain('Files');
});

test('the words that no record has are named, and the results are kept', async () => {
  const { memory } = await holding([
    agent('The job queue is a table in Postgres.'),
    agent('Kafka was too much for us.', { thread: 'other' }),
  ]);
  const { results, note } = await memory.recall('did we choose Cassandra or MySQL for the Postgres job queue table?');
  expect(results).toHaveLength(1);
  expect(note).toContain('No record has "Cassandra" or "MySQL".');
  expect((await memory.recall('job queue Kafka', { thread: 't1' })).note).toContain('of these threads has "Kafka"');
  expect((await memory.recall('what did we decide about the job-queue')).note).not.toContain('No record');
});

test('of several queries, a note names its own', async () => {
  const { memory } = await holding([agent('The job queue is a table in Postgres.')]);
  const queries = ['job queue', 'Cassandra job queue table'];
  expect(renderAnswers(queries, await memory.recallEach(queries))).toContain('Query 2: No record has "Cassandra".');
});

test('a word that only the question now being answered has is named too', async () => {
  const now = { at: new Date().toISOString() };
  const { memory } = await holding([
    user('We may try Kafka.', now),
    agent('The job queue is a table in Postgres.', now),
    user('Why did we pick Cassandra for the job queue?', now),
  ]);
  expect((await memory.recall('Cassandra Kafka job queue')).note).toContain('No earlier record has "Cassandra".');
});

test('no answer passes its budget', async () => {
  const wide = '移行 zebra 😀 '.repeat(300);
  const { memory } = await holding(
    [1, 2, 3, 4, 5, 6].flatMap((n) => {
      const thread = `${'thread'.repeat(20)}${n}`;
      return [
        agent(`Shall I? ${wide}?`, { thread }),
        user('yes, the zebra', { thread }),
        ran(`echo ${n} ${wide}`, 1, 'a zebra\nb\nc\n'.repeat(200), { thread }),
        agent(`${n} zebra\n- x\n`.repeat(200), { thread }),
      ];
    }),
  );
  for (const budget of [120, 133, 200, 450, 1000, 3000])
    for (const options of [
      {},
      { type: 'command' },
      { type: 'user' },
      { regex: true },
      { limit: 50, sort: 'timeline' },
    ]) {
      const answer = await memory.recall(options.regex ? 'z.bra' : 'zebra 移行', { ...options, budget });
      const printed = `${formatResults(answer).join('\n')}\n`;
      expect(answer.results.length).toBeGreaterThan(0);
      expect(printed.isWellFormed()).toBe(true);
      expect(Buffer.byteLength(printed)).toBeLessThanOrEqual(4 * budget);
    }
});

test('a phrase or a pattern finds every record that has it, newest first', async () => {
  const half = 'one more step has finished\n'.repeat(40_000);
  const { memory, cli } = await holding([
    agent('It is not\nto be retried (ever).', { id: 'phrase', at: '2026-08-01' }),
    agent('To be retried, it is not.', { id: 'words', at: '2026-08-02' }),
    ran('cat a.rs', 0, '// see E0382', { id: 'file', at: '2026-08-03' }),
    ran('make', 0, `${half}note E0499\n${half}`, { id: 'long', at: '2026-08-04' }),
    ran('memoryctl recall E0382', 0, 'E0382', { id: 'own' }),
    ...Array.from({ length: 500 }, (_, n) => agent(`ticket T-${n}`)),
  ]);
  const ids = async (query, options) => (await memory.recall(query, options)).results.map((hit) => hit.externalId);
  expect(await ids('NOT to be retried (', { exact: true })).toEqual(['phrase']);
  expect(await ids('E0\\d{3}$', { regex: true })).toEqual(['long', 'file']);
  expect((await memory.recall('E04..', { regex: true })).results[0].text).toBe('make\n…\nnote E0499\n…');
  expect(cli(['recall', '--regex', 'T-\\d+']).stdout).toContain('5 of 500 matches');
});

test('a pattern sees only masked text, and a bad one is refused', async () => {
  const { memory } = await holding([user(`use ${SECRET}`), ran(`login ${SECRET}`, 0, `token ${SECRET}`)]);
  for (const options of [{ exact: true }, { regex: true }])
    expect(await memory.recall('c3c3', options)).toMatchObject({ results: [], matches: 0 });
  expect((await memory.recall('[secret]', { exact: true })).matches).toBe(2);
  await expect(memory.recall('(a)\\1', { regex: true })).rejects.toThrow(/not valid RE2/);
  await expect(memory.recall('(a', { regex: true })).rejects.toThrow('RE2: missing closing ): `(a`.');
  await expect(memory.recall('a'.repeat(1001), { regex: true })).rejects.toThrow(/over the limit/);
  await expect(memory.recall(' ', { exact: true })).rejects.toThrow(/no phrase/);
  await expect(memory.recall('a', { exact: true, regex: true })).rejects.toThrow(/not both/);
});
