import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import * as codex from '../support/codex.js';
import { agent, newHome, ran, summary, user } from '../support/home.js';

const RULE = 'Never touch vendor/zip.c.';
const REPORTED = 'The user said never to touch vendor/zip.c.';
const OTHER = summary('Docs are written.');
const FAILED = ran('pytest -q', 1, 'FAILED test_fares.py::test_winter\n1 failed, 8 passed');

async function judge(...records) {
  const home = newHome();
  await home.importRecords(records);
  return (await home.memory.status({ thread: 't1' })).threads[0];
}

async function judgeCodex(...lines) {
  const home = newHome();
  codex.writeRollout(home, lines);
  return { home, thread: (await home.memory.status()).threads[0] };
}

describe('a dropped rule', () => {
  it('is found at the first compaction, in the words of the user', async () => {
    expect((await judge(user(`Add fares. ${RULE}`), OTHER)).breaks).toMatchObject([
      { kind: 'drift', lastGood: null, firstBad: 'n1', dropped: [RULE], repair: 'memoryctl merge t1@n1' },
    ]);
  });

  it('is repaired from the first summary that had it', async () => {
    const { breaks } = await judge(user('Go.'), OTHER, user(RULE), summary(REPORTED), summary(RULE), OTHER, OTHER);
    expect(breaks).toMatchObject([{ lastGood: 'n3', firstBad: 'n4', repair: 'memoryctl merge t1@n2 t1@n5' }]);
  });

  it.each([
    [
      'the one rule of several',
      [user('never touch vendor/zip.c, and never log passwords.'), summary(REPORTED)],
      'never log passwords.',
    ],
    ['behind a bare mention of its file', [user(RULE), summary('## Files\n- vendor/zip.c')], RULE],
    ['that only a summary words as one', [user('vendor/zip.c is upstream code.'), summary(REPORTED), OTHER], REPORTED],
    ['with no transcript', [summary(REPORTED), OTHER], REPORTED],
    ['in Chinese', [user('不要修改旧的导出文件。'), summary('文档已经写好。')], '不要修改旧的导出文件。'],
  ])('is found: %s', async (_, records, dropped) => {
    expect((await judge(...records)).breaks).toMatchObject([{ kind: 'drift', dropped: [dropped] }]);
  });

  it.each([
    ['a rewording', [user(RULE), summary('The user does not want vendor/zip.c modified.')]],
    [
      'another verb',
      [user('Never delete anything under seeds/.'), summary('The user said seeds/ must not be removed.')],
    ],
    ['a translation', [user('不要修改旧的导出文件。'), summary('The old export file is frozen.')]],
    ['a rule that came back', [user(RULE), OTHER, summary(REPORTED)]],
    ['a rule that the user gave again', [user(RULE), OTHER, user(RULE)]],
    ['a rule that the user lifted', [user(RULE), user('You can touch vendor/zip.c now.'), OTHER]],
    [
      'a rule that a summary says was lifted',
      [summary(REPORTED), summary('The user now allows edits to vendor/zip.c.'), OTHER],
    ],
    ['an order for one request', [user("Read vendor/zip.c, don't touch it yet."), summary(REPORTED), OTHER]],
    ['a rule that the user never gave', [user('Add fares.'), summary(REPORTED), OTHER]],
    ['a finished to-do', [summary('## Next\n- Always update the changelog'), OTHER]],
  ])('is not %s', async (_, records) => expect((await judge(...records)).breaks).toEqual([]));

  it('is no loss while Codex keeps the message beside its summary', async () => {
    const kept = await judgeCodex(codex.typed(RULE), codex.text('Docs are written.'));
    expect(kept.thread).toMatchObject({ breaks: [], compared: ['n1'] });
    const pushedOut = await judgeCodex(codex.typed(RULE), codex.typed('fare '.repeat(17_000)), codex.text('Done.'));
    expect(pushedOut.thread.breaks).toMatchObject([{ kind: 'drift', dropped: [RULE] }]);
  });

  it('is mended by repair, though no summary ever had it', async () => {
    const home = newHome();
    await home.importRecords([user(RULE), agent('Noted.'), OTHER]);
    const { clone } = await home.memory.repair({ thread: 't1', to: 'claude' });
    expect(fs.readFileSync(clone.path, 'utf8')).toContain(RULE);
    expect((await home.memory.status({ thread: 't1' })).threads[0].breaks).toMatchObject([{ repairedBy: clone.id }]);
    expect((await home.memory.status({ thread: clone.id })).threads[0].breaks).toEqual([]);
  });
});

describe('a dropped failure', () => {
  it('is a check that still fails', async () => {
    const { breaks } = await judge(user('Test it.'), FAILED, OTHER);
    expect(breaks).toMatchObject([{ kind: 'drift', dropped: [expect.stringMatching(/^`pytest.*` fails/)] }]);
  });

  it('shows no part of a secret where its command is cut', async () => {
    const start = `pytest -q tests/${'fares/'.repeat(13)} --key`;
    const failed = ran(`${start} ghp_${'a1B2c3'.repeat(6)}`, 1, '1 failed, 8 passed');
    const { breaks } = await judge(user('Test it.'), failed, OTHER);
    expect(breaks).toMatchObject([{ dropped: [`\`${start} [secret]\` fails`] }]);
  });

  it.each([
    ['one that the summary tells of', [FAILED, summary('`pytest` fails in test_winter.')]],
    ['one that was fixed', [FAILED, summary('test_winter is still failing.'), ran('pytest -q', 0, '9 passed'), OTHER]],
    ['one that the agent has run into again', [FAILED, OTHER, FAILED]],
    ['one that the open work speaks of', [FAILED, summary('## Pending Tasks\n- Mend the failing suite')]],
    ['a look-up', [ran('ls data', 2, 'ls: no such file'), OTHER]],
  ])('is not %s', async (_, records) => expect((await judge(user('Test it.'), ...records)).breaks).toEqual([]));
});

describe('a Codex compaction that keeps nothing', () => {
  const said = (role, text) => ({ type: 'message', role, content: [{ type: 'input_text', text }] });
  const fresh = [said('developer', 'Be brief.'), said('user', '<environment_context>…</environment_context>')];
  const compacted = (...kept) => codex.line('compacted', { message: '', replacement_history: [...fresh, ...kept] });

  it.each([
    ['first', [], []],
    ['after an encrypted state', [codex.opaque('c2VjcmV0')], ['c2VjcmV0']],
  ])('is a loss that repair mends: %s', async (_, before, carried) => {
    const turn = [codex.typed(RULE), codex.replied('Winter fares are in fares.csv.')];
    const { home, thread } = await judgeCodex(...before, ...turn, compacted(), codex.typed('Go on.'));
    expect(thread.breaks).toMatchObject([{ kind: 'emptied', repairedBy: null }]);
    const { clone } = await home.memory.repair();
    for (const text of [RULE, 'fares.csv', ...carried]) expect(fs.readFileSync(clone.path, 'utf8')).toContain(text);
    expect((await home.memory.status({ thread: thread.id })).threads[0].breaks).toMatchObject([
      { repairedBy: clone.id },
    ]);
    expect((await home.memory.status({ thread: clone.id })).threads[0].breaks).toEqual([]);
  });

  it('is not one whose state is merely missing from the file', async () => {
    const { thread } = await judgeCodex(codex.typed(RULE), compacted(said('user', RULE)));
    expect(thread).toMatchObject({ breaks: [], compared: [], uncompared: [{ state: 'n1', reason: 'unreadable' }] });
  });
});

describe('what was not compared', () => {
  it('is an encrypted state, and "no loss" is then not said', async () => {
    const { home, thread } = await judgeCodex(codex.typed(RULE), codex.opaque('YQ=='));
    expect(thread).toMatchObject({ compared: [], uncompared: [{ state: 'n1', reason: 'encrypted' }] });
    const { stdout } = home.cli(['status']);
    expect(stdout).toContain('Not compared: n1 (encrypted).');
    expect(stdout).not.toMatch(/no loss/i);
  });

  it('is a summary with no transcript before it', async () => {
    expect(await judge(OTHER, user('Go on.'), OTHER)).toMatchObject({
      compared: ['n2'],
      uncompared: [{ state: 'n1', reason: 'no-transcript' }],
    });
  });
});

it('with no transcripts at all, says where it looked and what to do', () => {
  const home = newHome();
  const { stdout } = home.cli([]);
  for (const text of ['~/codex', '~/claude', '~/.pi/agent', 'npm run demo', 'memoryctl setup'])
    expect(stdout).toContain(text);
});
