// What comes first when several records have the query's words, and how other wordings change that.
import { expect, test } from 'vitest';
import { agent, newHome, ran, user } from '../support/home.js';

async function searching(records, options) {
  const home = newHome(options);
  await home.importRecords(records);
  const ids = async (query, given) => (await home.memory.recall(query, given)).results.map((each) => each.externalId);
  return { home, ids };
}

/** Each record in a thread of its own, so that none gains from another. */
const apart = (records) => records.map((record, at) => ({ ...record, thread: `t${at}` }));
const FILLER = 'Nothing else was touched in this step. '.repeat(15);

test('a text with the words close together outranks one that has them scattered, and more often', async () => {
  const { ids } = await searching(
    apart([
      agent(`${FILLER.repeat(5)} The upload has a retry timeout of 30 s.`, { id: 'close' }),
      agent(['Upload', 'retry', 'timeout'].map((word) => `${word} ${word}. ${FILLER}`).join(''), { id: 'scattered' }),
    ]),
  );
  expect(await ids('upload retry timeout')).toEqual(['close', 'scattered']);
});

test('a conclusion outranks the same words said on the way in another turn', async () => {
  const text = 'The export fails because the disk is full.';
  const { ids } = await searching([
    user('Have a look.', { thread: 'a' }),
    agent(text, { id: 'concluded', thread: 'a' }),
    user('Have another look.', { thread: 'b' }),
    agent(text, { id: 'guessed', thread: 'b' }),
    ran('df -h', 0, '12%', { thread: 'b' }),
  ]);
  expect(await ids('why does the export fail')).toEqual(['concluded', 'guessed']);
});

test("a speaker's cue is a preference, which a much better match overcomes", async () => {
  const { ids } = await searching(
    apart([
      user('Keep the release notes short.', { id: 'asked' }),
      agent('I kept the release notes short, and the release is tagged.', { id: 'did' }),
      agent('Signing keys for a release rotate every quarter.', { id: 'keys' }),
    ]),
  );
  expect((await ids('what did I say about release notes'))[0]).toBe('asked');
  expect((await ids('what did you say about release notes'))[0]).toBe('did');
  expect((await ids('what did I say about how release signing keys rotate'))[0]).toBe('keys');
});

const LOGINS = apart([
  agent(`${FILLER}\n\nThe token store takes no file lock on Windows.\n\n${FILLER.repeat(9)}`, { id: 'lock' }),
  agent('Windows builds are green.', { id: 'builds' }),
  agent('The token is read from the environment.', { id: 'token' }),
  user('Saved logins are listed on the settings page.', { id: 'page' }),
]);

test.each([false, true])('other wordings give one list, with what they agree on first (model: %s)', async (embed) => {
  const { home, ids } = await searching(LOGINS, { embed });
  const query = 'can saved logins get clobbered';
  const also = ['token store file lock', 'no lock on Windows', ' '];
  expect((await ids(query))[0]).toBe('page');
  const { results, note } = await home.memory.recall(query, { also });
  const found = results.map((each) => each.externalId);
  expect(found.slice(0, 2)).toEqual(['lock', 'page']);
  expect(new Set(found).size).toBe(found.length);
  expect(results[0].text).toContain('takes no file lock');
  expect(note).toContain('"clobbered"');
  expect(await ids(query, { also, type: 'user' })).toEqual(['page']);
});

test('a wording that is repeated counts once, and "latest" holds for every wording', async () => {
  const { ids } = await searching(
    apart([
      ran('make deploy', 1, 'error: deploy refused', { id: 'old', at: '2026-08-01' }),
      ran('make rollout', 1, 'error: rollout timed out', { id: 'new', at: '2026-08-02' }),
    ]),
  );
  expect(await ids('latest deploy failure', { also: ['rollout'] })).toEqual(['new', 'old']);
  expect(await ids('deploy refused', { also: Array(9).fill('rollout zebra') })).toEqual(
    await ids('deploy refused', { also: ['rollout zebra'] }),
  );
});

test('--also takes one wording or several, and keeps to the budget', async () => {
  const { home } = await searching(LOGINS);
  const recall = (...args) => home.cli(['recall', 'clobbered', ...args]).stdout;
  const repeated = recall('--also', 'file lock', '--also', 'settings page');
  expect(repeated).toMatch(/takes no file lock/);
  expect(repeated).toMatch(/Saved logins/);
  const budgeted = recall('--also', 'file lock', 'settings page', 'token', '--budget', '150');
  expect(budgeted).toMatch(/file lock|Saved logins/);
  expect(Buffer.byteLength(budgeted)).toBeLessThanOrEqual(600);
});

test('wordings keep to the limits of a query, and need exactly one', async () => {
  const { home } = await searching(LOGINS);
  const { memory } = home;
  const half = 'lock '.repeat(3300);
  await expect(memory.recall(half, { also: [half] })).rejects.toThrow(/--also.*limit of 32 KiB/);
  await expect(memory.recall('lock', { also: Array(21).fill('token') })).rejects.toThrow(/21 wordings.*limit of 20/);
  await expect(memory.recallEach(['lock', 'page'], { also: ['token'] })).rejects.toThrow(/one query/);
  await expect(memory.recall('lock', { also: ['token'], exact: true })).rejects.toThrow(/--also or --exact/);
  expect(home.cli(['recall', '--also', 'token'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Put the query before it'),
  });
  expect((await memory.recall('lock', { also: ['" OR * NEAR(', '\0', '?'] })).results[0].externalId).toBe('lock');
});
