import { expect, test } from 'vitest';
import { newMachine } from '../support/projects.js';

function withWorktree(folder) {
  const machine = newMachine();
  machine.init('ferry');
  machine.git('ferry', 'worktree', 'add', '-b', 'fares', machine.at(folder));
  const brief = (name, options = {}) => machine.run(name, async (memory) => (await memory.brief(options)).brief);
  return { ...machine, brief };
}

test.each(['fares', 'ferry/.claude/worktrees/fares'])(
  "the default is this worktree's thread, beside one in %s",
  async (folder) => {
    const { say, brief, run, move, home } = withWorktree(folder);
    const own = say('ferry', 'Paint the hull.');
    say(folder, 'Raise the fares.', 'fares');
    expect(await brief('ferry')).toMatch(/Paint the hull[^]*branch main/);
    expect(await brief(folder)).toMatch(/Raise the fares[^]*branch fares/);
    expect(home.warnings).toEqual([]);
    expect((await run('ferry', (memory) => memory.clone(undefined, { to: 'claude' }))).continues.id).toBe(own);
    move('ferry', 'boat');
    expect(await brief('boat')).toMatch(/Paint the hull[^]*branch main/);
  },
);

test("another worktree's thread is offered and not chosen, and once that is removed it is not shown on this branch", async () => {
  const { say, brief, git, home } = withWorktree('fares');
  say('fares', 'Raise the fares.', 'fares');
  await expect(brief('ferry')).rejects.toThrow(/No thread was started in this worktree[^]*Raise the fares/);
  git('ferry', 'worktree', 'remove', '../fares');
  const text = await brief('ferry');
  expect(text).toContain('Raise the fares');
  expect(text).not.toContain('branch main');
  expect(home.warnings).toEqual([expect.stringMatching(/which ran in \S+fares on fares/)]);

  say('elsewhere', 'Not ours.');
  git('ferry', 'checkout', 'fares');
  expect(await brief('ferry')).toMatch(/Raise the fares[^]*branch fares at/);
});
