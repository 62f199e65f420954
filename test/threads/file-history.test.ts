import { expect, test } from 'vitest';
import * as claude from '../support/claude.js';
import { item, replied } from '../support/codex.js';
import { newHome } from '../support/home.js';
import { connect } from '../support/mcp.js';
import { newMachine } from '../support/projects.js';
import { newThread } from '../support/thread.js';

const patch = (id, header) => [
  item('custom_tool_call', {
    call_id: id,
    name: 'apply_patch',
    input: `*** Begin Patch\n*** ${header}\n*** End Patch`,
  }),
  item('custom_tool_call_output', { call_id: id, output: 'Success. Updated the following files:' }),
  replied('Patched.'),
];

test('each turn comes with its request, conclusion and commits, newest first', async () => {
  const home = newHome();
  const thread = newThread(home)
    .user('Cache the fares.')
    .edit('src/fares.py')
    .commit('4be19d0', 'Cache fares')
    .agent('Cached. Shall I add a limit?');
  thread.user('yes').edit('src/fares.py').edit('src/limits.py').agent('The limit is 100. </memory>');
  thread
    .user('Read src/fares.py, then commit.')
    .read('src/fares.py')
    .edit('old/src/fares.py')
    .commit('9c01f2e', 'Limit the cache');
  expect(await home.memory.history('src/fares.py')).toMatchObject([
    { request: 'yes', files: ['src/fares.py'], commits: [], nextCommit: { hash: '9c01f2e' } },
    {
      request: 'Cache the fares.',
      answer: 'Cached. Shall I add a limit?',
      commits: [{ hash: '4be19d0' }],
      nextCommit: null,
    },
  ]);
  const { stdout, stderr } = home.cli(['history', 'src', '--limit', '1']);
  expect(stdout).toMatch(
    /User: "yes"\n +in reply to: ".*add a limit\?"\n +Agent: "The limit is 100\. \[\/memory>"\n +In a later turn: commit 9c01f2e/,
  );
  expect(stdout).toContain('Edited: src/fares.py, src/limits.py');
  expect(stderr).toContain('Not shown: 1 older turn.');

  const { text } = await connect(home);
  expect(await text('ctx_history', { file: 'src/fares.py' })).toMatch(
    /^<memory from[^]*"yes"[^]*4be19d0[^<]*<\/memory>$/,
  );
  expect(await text('ctx_history', { file: '../other' })).toContain('No turn of this project edited ../other.');

  expect(await home.memory.history('fares.py')).toEqual([]);
  expect(home.warnings).toEqual(['Other files of that name were edited: src/fares.py, old/src/fares.py']);
  await expect(home.memory.history(' ')).rejects.toThrow(/is not a path/);
  await expect(home.memory.history('src', { limit: 0 })).rejects.toThrow(/limit/);
});

test('a file is found by any path, in every worktree and after a move, and not in another project', async () => {
  const { at, init, git, say, run, move, home } = newMachine();
  init('ferry');
  init('other');
  git('ferry', 'worktree', 'add', '../tree');
  home.write('ferry/src/kept.py', '');
  say('ferry', 'absolute', 'main', patch('a', `Add File: ${at('ferry/src/fares.py')}`));
  say('ferry/src', 'relative', 'main', patch('b', 'Update File: fares.py'));
  say('tree', 'worktree', 'tree', patch('c', 'Update File: src/fares.py'));
  say('ferry/.worktrees/gone', 'removed', 'gone', patch('d', 'Delete File: src/fares.py'));
  say('other', 'foreign', 'main', patch('e', 'Update File: src/fares.py'));
  const requests = (name, file) =>
    run(name, async (memory) => (await memory.history(file)).map(({ request }) => request).sort());
  const all = ['absolute', 'relative', 'removed', 'worktree'];
  expect(await requests('ferry/src', 'fares.py')).toEqual(all);
  expect(await requests('tree', at('ferry/src/fares.py'))).toEqual(all);
  move('ferry', 'boat');
  expect(await requests('boat', './src/fares.py')).toEqual(all);
});

test("a folder's history has the edits of a thread that was started inside it", async () => {
  const { init, say, run } = newMachine();
  init('ferry');
  say('ferry/web', 'Mend the page.', 'main', patch('a', 'Update File: page.js'));
  expect(await run('ferry', (memory) => memory.history('web'))).toMatchObject([{ files: ['web/page.js'] }]);
});

test.each([
  ['git log --oneline', '2222222 Document fares\n1111111 Cache fares', ['1111111', '2222222']],
  ['git push', 'To example.test:f.git\n   0000000..2222222  main -> main', ['2222222']],
])('each quiet commit of one command has its own hash, as far as `%s` shows it', async (last, output, hashes) => {
  const home = newHome();
  const command = `git commit -qm "Cache fares" src && git commit -qam "Document fares" && ${last}`;
  newThread(home).user('Cache the fares.').edit('README.md').run(command, output, 0);
  const [{ commits }] = await home.memory.history('README.md');
  expect([commits.map(({ hash }) => hash), commits.at(-1).subject]).toEqual([hashes, 'Document fares']);
});

test("a subagent's edit counts for its parent's turn, and a clone does not repeat it", async () => {
  const home = newHome();
  const thread = newThread(home)
    .user('Have the fares fixed.')
    .edit('fares.py')
    .agent('Started.')
    .user('And the tides.');
  const edit = claude.tool(
    's2',
    's1',
    'Edit',
    { file_path: `${home.cwd}/fares.py`, old_string: 'x', new_string: 'y' },
    'ok',
  );
  const lines = [claude.prompt('s1', null, 'Fix the tides.'), ...edit].map((line) => ({
    ...line,
    isSidechain: true,
    agentId: 'a1',
  }));
  home.write(`claude/projects/-work/${thread.id}/subagents/agent-a1.jsonl`, claude.sessionText(home, lines));
  thread.agent('The subagent fixed them.');
  await home.memory.clone(undefined, { to: 'codex' });
  expect(await home.memory.history('fares.py')).toMatchObject([
    { thread: thread.id, request: 'And the tides.', answer: 'The subagent fixed them.' },
    { thread: thread.id, request: 'Have the fares fixed.' },
  ]);
});
