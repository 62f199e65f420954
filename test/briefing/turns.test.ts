import { expect, test } from 'vitest';
import { splitTurns } from '../../src/briefing/turns.js';
import { newHome } from '../support/home.js';
import { newThread } from '../support/thread.js';

test('a turn has its request, answer, edits, commits, pull request and how its checks ended', async () => {
  const home = newHome();
  newThread(home, undefined, { gitBranch: 'main' })
    .user('Make the fare search faster.')
    .agent('I will look at the index first.')
    .run('npm test', '1 failing', 1)
    .edit('src/fares.js')
    .run('npm test 2>&1', '9 passing')
    .commit('5e1f00d', 'Index the fares')
    .run('gh pr create --fill', 'https://example.test/ferry/ferry/pull/4')
    .agent(`The search uses an index now, in [fares.js](${home.cwd}/src/fares.js#L3).`)
    .user('And the timetable?')
    .read('src/timetable.js');
  expect(await home.memory.turns()).toMatchObject([
    {
      request: 'Make the fare search faster.',
      answer: 'The search uses an index now, in fares.js.',
      files: ['src/fares.js'],
      commits: [{ hash: '5e1f00d', subject: 'Index the fares' }],
      pullRequests: ['https://example.test/ferry/ferry/pull/4'],
      checks: ['`npm test` passed'],
    },
    { request: 'And the timetable?', answer: null, files: [] },
  ]);
  expect(home.cli(['log', '--turns']).stdout).toMatch(/User: "Make the fare[^]*Did: commit 5e1f00d Index the fares/);
  expect(home.cli(['threads']).stdout).toMatch(
    /branch main; 2 turns, 1 file, 1 commit, pull request 4\n +Stopped at: "The search uses an index/,
  );
});

test.each([
  ['git commit -m "Add piers"', 'fatal: Unable to create index.lock', 128, []],
  ['git log -1 --format=%B', '[main 1111111] quoted in a message', 0, []],
  ['cd /tmp/try && git commit -m "Probe"', '[main 2222222] Probe', 0, []],
  ['git commit -q -m "Add piers" && git log --oneline -2', '3333333 Add piers\n4444444 Older', 0, ['3333333']],
  ["git commit -q -F - <<'EOF'\nAdd piers\n\nWhy.\nEOF", '', 0, [null]],
  ['git commit -q -m "Add piers" | tail -1', 'nothing to commit', 0, []],
  [
    'git commit -qm "Add piers" && git push',
    'To example.test:f.git\n   4444444..6666666  main -> main',
    0,
    ['6666666'],
  ],
  ['git commit -m "Start"', '[main (root-commit) 5555555] Start', 0, ['5555555']],
])('commits of `%s`', async (command, output, code, hashes) => {
  const home = newHome();
  newThread(home).user('Commit.').run(command, output, code);
  expect((await home.memory.turns())[0].commits.map(({ hash }) => hash)).toEqual(hashes);
});

test('a commit subject that comes from the command line is masked', async () => {
  const home = newHome();
  newThread(home)
    .user('Commit.')
    .run(`git commit -q -m "Revoke ghp_${'a1B2c3'.repeat(6)}"`, '', 0);
  expect((await home.memory.turns())[0].commits).toEqual([{ hash: null, subject: 'Revoke [secret]' }]);
});

test.each([
  ['b', 'Where?\n\nA. in a file\nB. in Postgres', 'picked: "B. in Postgres"'],
  ['2', 'Pick one:\n1. CSV\n2. SQLite\n\nAfterwards:\n1. tidy up\n2. write docs\n\nWhich?', /^answered: .*SQLite/],
  ["let's do 2", 'Start with (1), and leave (2) for later.', /^answered: /],
  ['yes', 'The cache is cold. I can warm it at start. Shall I?', /^answered: ".*warm it at start/],
  ['ok, now the docs please', 'The cache is warm.', undefined],
])('the reply "%s" is tied to what it can be shown to mean', async (reply, proposal, expected) => {
  const home = newHome();
  newThread(home).user('Decide.').agent(proposal).user(reply);
  const { repliedTo } = (await home.memory.log({ role: 'user' })).at(-1);
  expect(repliedTo).toEqual(expected instanceof RegExp ? expect.stringMatching(expected) : expected);
});

test("a thread's cached overview follows new turns and what is forgotten", async () => {
  const home = newHome();
  const thread = newThread(home).user('Paint the hull.').agent('The hull is blue now.');
  expect(await home.memory.threads()).toMatchObject([{ turns: 1, ending: 'The hull is blue now.', finished: true }]);
  thread.user('And the mast.').edit('mast.js').agent('The mast is white now.');
  expect(await home.memory.threads()).toMatchObject([{ turns: 2, files: 1, ending: 'The mast is white now.' }]);
  await home.memory.forget([(await home.memory.log()).at(-1).ref]);
  expect(await home.memory.threads()).toMatchObject([{ ending: 'The hull is blue now.', finished: false }]);
});

test("a program's one-prompt run is the default thread only where there is no other", async () => {
  const home = newHome();
  const plugin = 'c1a0de00-0000-4000-8000-0000000000b2';
  newThread(home).user('Move the tickets to the queue.');
  newThread(home, plugin, { entrypoint: 'sdk-py' }).user('Name this conversation.');
  expect((await home.memory.brief()).brief).toContain('Move the tickets');
});

test("the branch of the last commit is given, where the host recorded only the one at the thread's start", async () => {
  const home = newHome();
  const thread = newThread(home, undefined, { gitBranch: 'main' }).user('Branch off.');
  const { brief } = await thread.run('git commit -m Moor', '[dev/moor 1234567] Moor').brief();
  expect(brief).toMatch(/^Now .*last committed or branched on dev\/moor/m);
  expect(home.cli(['threads']).stdout).toContain('branch dev/moor;');
});

test('a turn says that its plan was not approved', async () => {
  const thread = newThread(newHome()).user('Plan it.');
  thread.tool('ExitPlanMode', { plan: '# Moor' }, "The user doesn't want to proceed with this tool use.", {
    error: true,
  });
  expect((await thread.brief()).brief).toContain('who did not approve it');
});

test("a command that the user types after the agent's answer leaves that answer the closing one", () => {
  const history = [
    { type: 'message', role: 'user', text: 'Round the fares.' },
    { type: 'message', role: 'assistant', text: 'Rounded.' },
    { type: 'command', command: 'ls', exitCode: 0, byUser: true },
  ].map((record, position) => ({ record, position }));
  expect(splitTurns(history, () => '')[0].answer.record.text).toBe('Rounded.');
});
