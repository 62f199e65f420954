// A store that release 0.2.0 made from the transcripts beside it, in which a message and a plan file's edit were forgotten.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { newHome } from '../support/home.js';
import { storeOfFormat } from '../support/released-store.js';

const { folder, answers, place } = storeOfFormat('4-reread');
const [SESSION, FORK, CODEX] = Object.keys(answers.refs);
const outline = async ({ memory }, thread) =>
  (await memory.log({ thread })).map((each) => `${each.role ?? each.kind}: ${each.text?.split('\n')[0] ?? ''}`);
const listNotes = async ({ memory }, type, thread) =>
  (await memory.recall('', { type, thread })).results.map((each) => each.text);

function withTranscripts() {
  const home = newHome();
  place(home);
  for (const host of ['claude', 'codex'])
    fs.cpSync(path.join(folder, host), path.join(home.root, host), { recursive: true });
  return home;
}

async function expectRefsKept({ memory }) {
  for (const [thread, refs] of Object.entries(answers.refs)) {
    const now = (await memory.log({ thread })).map((each) => each.ref);
    expect(now.filter((ref) => refs.includes(ref))).toEqual(refs);
  }
}

test.each(['store', 'backup'])(
  'without its transcripts, the messages of such a %s are corrected by their text',
  async (kind) => {
    const home = newHome();
    if (kind === 'store') place(home);
    else await home.memory.import([place(home, 'backup.db')]);
    expect((await outline(home, SESSION)).slice(0, 4)).toEqual([
      'plan: # Fares',
      'edit: Edited /home/dev/ferry/fares.js',
      'assistant: Rounded.',
      'notice: Operation stopped by hook: the gate is shut.',
    ]);
    expect(await outline(home, CODEX)).toEqual([
      'user: show the tides',
      'notice: <codex_delegation>',
      'user: Yes, metres',
      'user: Dover',
      'assistant: Charted.',
    ]);
    await expectRefsKept(home);
    const { results } = await home.memory.recall('dredge', { all: true });
    expect(results.map((each) => each.kind)).toEqual(['notice']);
  },
);

test('with them, it gains the new notes in their places, and what was forgotten stays out in every form', async () => {
  const home = withTranscripts();
  await home.memory.import();
  expect(await outline(home, SESSION)).toEqual([
    'plan: # Fares',
    'edit: Edited /home/dev/ferry/fares.js',
    'assistant: Rounded.',
    'notice: Operation stopped by hook: the gate is shut.',
    'notice: Sent by the harbour bot.',
    'assistant: Opened.',
    'user: Plan the office move.',
    'plan: # Stay',
    'plan: # Stay',
    'text: ',
  ]);
  expect((await outline(home, CODEX)).slice(0, 3)).toEqual([
    'user: show the tides',
    'goal: Chart every tide',
    'notice: <codex_delegation>',
  ]);
  expect(await listNotes(home, 'read', SESSION)).toEqual(['Read /home/dev/ferry/fares.js']);
  await expectRefsKept(home);
  expect(await home.memory.import()).toMatchObject({ messages: 0, notes: 0 });
  home.memory.close();
  expect(fs.readFileSync(path.join(home.env.MEMORYCTL_HOME, 'memory.db'), 'latin1')).not.toMatch(/bollard|4-1-7/);
});

test("a fork whose own transcript is gone gains its source's new notes", async () => {
  const home = withTranscripts();
  fs.rmSync(path.join(home.root, 'claude/projects/-home-dev-ferry', `${FORK}.jsonl`));
  await home.memory.import();
  expect(await outline(home, FORK)).toEqual([...(await outline(home, SESSION)), 'user: Try pounds here.']);
  expect(await listNotes(home, 'search', FORK)).toEqual(['roundFare']);
});
