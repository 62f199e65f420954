import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { exec, opaque, text, THREAD, typed, writeRollout } from '../support/codex.js';
import { jsonl, newHome, ran, textOf, user, userTexts } from '../support/home.js';
import { expectSound, filesHolding, noise, storeFile, visible, withDatabase } from '../support/store.js';

const OLD = { at: '2020-01-01T00:00:00Z' };

test('gc alone changes nothing that can be seen', async () => {
  const home = newHome().place('demo').place('claude');
  const { ref } = await home.memory.merge(['3c10ec1c@n4', '3c10ec1c@n6'], { clone: false });
  const before = await visible(home);
  expect(await home.memory.gc()).toMatchObject({ expired: 0, unplaced: 0, wiped: true });
  expect([await visible(home), (await home.memory.show(ref)).ref]).toEqual([before, ref]);
});

test('old originals expire, their refs say so, and an import does not bring them back', async () => {
  const home = newHome();
  const records = [
    user('keep my words', OLD),
    ran('pytest -q', 0, `zanzibarquokkax\n${noise(1, 400_000)}\n1 failed, 2 passed in 0.1s\n`, OLD),
    ran('make old', 0, 'the same output', OLD),
    ran('make new', 0, 'the same output', { at: new Date().toISOString() }),
    ran('make undated', 0, 'no time'),
  ];
  await home.importRecords(records);
  const log = await home.memory.log();
  expect(await home.memory.gc({ olderThan: '30d', dryRun: true })).toMatchObject({ expired: 2 });
  expect(textOf(await home.memory.recover(log[2].ref))).toBe('the same output');

  const { expired, bytesBefore, bytesAfter } = await home.memory.gc({ olderThan: '30d' });
  expect([expired, bytesBefore - bytesAfter > 200_000, filesHolding(home, 'barquokk')]).toEqual([2, true, []]);
  await home.importRecords(records);
  await home.memory.doctor({ rebuild: true });
  await expect(home.memory.recover(log[1].ref)).rejects.toThrow(/has expired/);
  expect((await home.memory.show(log[1].ref)).text).toMatch(/expired/);
  expect((await home.memory.recall('pytest')).results[0].ref).toBe(log[1].ref);
  expect(await home.memory.log()).toEqual(log);
  const kept = await Promise.all([0, 3, 4].map(async (n) => textOf(await home.memory.recover(log[n].ref))));
  expect(kept).toEqual(['keep my words', 'the same output', 'no time']);
  expect((await home.memory.gc({ olderThan: '30d' })).expired).toBe(0);
  await expectSound(home);
});

test('an opaque state never expires', async () => {
  const home = newHome();
  writeRollout(home, [typed('go'), exec('c1', 'make', 1, 'error: no rule'), opaque('gAAAA'), text('- notes')]);
  expect((await home.memory.gc({ olderThan: '1s' })).expired).toBe(1);
  expect(fs.readFileSync((await home.memory.repair()).clone.path, 'utf8')).toContain('gAAAA');
});

test.each(['30', 'soon', '2999-01-01', '6m', '6M'])('--older-than %s is refused', async (olderThan) => {
  await expect(newHome().memory.gc({ olderThan })).rejects.toThrow(`--older-than "${olderThan}"`);
});

test("what an interrupted command left is removed, and a live process's draft is not", async () => {
  const home = newHome();
  await home.importRecords([user('placed'), user('never placed')]);
  withDatabase(storeFile(home), (db) => db.exec('DELETE FROM entries WHERE position = 1'));
  const { pid } = home.cli(['--version']);
  const [dead, alive] = [pid, process.pid].map((n) => home.write(`codex/sessions/2026/08/19/.memoryctl-${n}.tmp`, '{'));
  expect(await home.memory.gc()).toMatchObject({ unplaced: 1, leftovers: [dead] });
  expect([fs.existsSync(dead), fs.existsSync(alive)]).toEqual([false, true]);
});

test('an excluded folder, its subfolders and its worktrees are not imported, by any route', async () => {
  const home = newHome();
  home.git('init');
  home.git('commit', '--allow-empty', '-m', 'start');
  home.git('worktree', 'add', '../tree');
  const file = writeRollout(home, [typed('before')]);
  await home.memory.import();
  expect(await home.memory.exclude(['.'])).toEqual({
    excluded: [{ folder: home.cwd, stored: [{ host: 'codex', id: THREAD }] }],
  });
  fs.appendFileSync(file, jsonl([typed('zanzibarquokkax')]));
  const files = ['work/sub', 'tree', 'workshop'].map((folder, n) =>
    writeRollout(home, [typed(n < 2 ? 'zanzibarquokkax' : 'next door')], THREAD.replace(/c0$/, `e${n}`), {
      cwd: path.join(home.root, folder),
    }),
  );
  expect(await home.memory.import()).toMatchObject({ threads: 1, messages: 1, keptOut: { excludedThreads: 3 } });
  expect(await home.memory.import([files[0]])).toMatchObject({ messages: 0, keptOut: { excludedThreads: 1 } });
  expect((await home.importRecords([ran('zanzibarquokkax', 0, '', { cwd: home.cwd })])).commands).toBe(0);
  expect(filesHolding(home, 'barquokk')).toEqual([]);

  await expect(home.memory.exclude(['sub'], { remove: true })).rejects.toThrow(/is not excluded. Nearest/);
  await home.memory.exclude([home.cwd], { remove: true });
  expect(userTexts(await home.memory.log({ thread: THREAD }))).toEqual(['before', 'zanzibarquokkax']);
  expect(await home.memory.threads()).toHaveLength(3);
});
