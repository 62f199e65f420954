import fs from 'node:fs';
import { expect, test } from 'vitest';
import { newHome } from '../support/home.js';
import { newThread } from '../support/thread.js';

const TOKEN = `ghp_${'aB3d'.repeat(9)}`;
const FINDINGS = Array.from(
  { length: 30 },
  (_, n) => `${n + 1}. Pier ${n} has a loose plank, which should be screwed down before the season opens.`,
);
const PLAN = '# Piers\n\n1. Close the north pier.\n2. Order oak planks.';
const SUMMARY = '1. Primary Request and Intent:\n- Mend the piers.';

test('a handoff opens with its purpose and the state of play, and holds the plan and earlier findings whole', async () => {
  const home = newHome();
  newThread(home)
    .user('Inspect the piers.')
    .agent(FINDINGS.join('\n'))
    .user('Plan the repair.')
    .tool('ExitPlanMode', { plan: PLAN })
    .compact(SUMMARY)
    .edit('piers.js')
    .run('npm test', '1 failing', 1)
    .agent('The north pier is closed.');
  const { text } = await home.memory.handoff(undefined, { format: 'md', purpose: 'order the planks' });
  expect(text).toMatch(
    /order the planks[^]*^Latest[^]*^Failing .*npm test[^]*Order oak planks[^]*Pier 0 [^]*Mend the piers/m,
  );
  expect(FINDINGS.filter((finding) => !text.includes(finding))).toEqual([]);
});

test.each([undefined, 'latest'])('a thread that was never compacted is cloned as it stands (%s)', async (selector) => {
  const home = newHome();
  newThread(home).user('Start on the tide table.').edit('tides.js').agent('The spring tides are in.');
  const clone = await home.memory.clone(selector, { to: 'codex' });
  expect(fs.readFileSync(clone.path, 'utf8')).toMatch(
    /Start on the tide table[^]*The spring tides are in[^]*tides\.js/,
  );
  expect(await home.memory.clone(selector, { to: 'codex' })).toMatchObject({ id: clone.id, reused: true });
  expect((await home.memory.brief({ thread: clone.id })).brief).toContain('The spring tides are in');
  expect((await home.memory.handoff(undefined, { thread: clone.id, format: 'md' })).text).toContain('spring tides');
});

test('a clone for another host has no secret anywhere in its file, nor has a clone of that clone', async () => {
  const home = newHome();
  const thread = newThread(home)
    .user(`Publish with ${TOKEN}`)
    .agent('Published.')
    .compact(`${SUMMARY}\n- The token is ${TOKEN}`);
  const hasToken = async (options) => {
    const clone = await home.memory.clone(undefined, { thread: thread.id, ...options });
    return [clone.masked, fs.readFileSync(clone.path, 'utf8').includes(TOKEN), clone.id];
  };
  const moved = await hasToken({ to: 'codex' });
  expect(moved.slice(0, 2)).toEqual([true, false]);
  expect((await hasToken({ thread: moved[2] })).slice(0, 2)).toEqual([true, false]);
  expect((await hasToken({ to: 'claude' })).slice(0, 2)).toEqual([false, true]);
  expect((await hasToken({ to: 'pi', unmasked: true })).slice(0, 2)).toEqual([false, true]);
  const [{ ref }] = await home.memory.log({ thread: thread.id, role: 'user' });
  expect(Buffer.from(await home.memory.recover(ref)).toString()).toContain(TOKEN);
});
