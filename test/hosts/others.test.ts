import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  agent,
  expectedOf,
  fixtureFiles,
  HOST_HOMES,
  jsonl,
  newHome,
  ran,
  summary,
  user,
  userTexts,
} from '../support/home.js';

describe.each(['pi', 'opencode', 'gemini', 'copilot'])('%s', (host) => {
  const [main, fork] = expectedOf(host);

  test('its threads are found with no import, and a dropped rule is noticed and restored', async () => {
    const { memory, warnings } = newHome().place(host);
    const { threads } = await memory.status({ thread: main.id });
    expect(threads[0].breaks).toMatchObject([{ kind: 'drift', lastGood: 'n1', firstBad: 'n2' }]);
    expect((await memory.threads()).map(({ id }) => id).sort()).toEqual([main.id, fork?.id].filter(Boolean).sort());

    const { dropped } = await memory.diff(['n1', 'n2'], { thread: main.id });
    expect(dropped[0]).toMatchObject({ kind: 'user', text: 'Never edit files in `migrations/` by hand.' });
    const { text } = await memory.merge(['n1', 'n2'], { thread: main.id, clone: false });
    expect(text).toMatch(/Never edit files[^]*FACT-rounding[^]*Newest summary[^]*FACT-berths/);
    expect(text).not.toMatch(/^- (?:\[TODO\] )?Run `node scripts\/migrate/m);
    expect((await memory.log({ thread: main.id })).filter(({ kind }) => kind === 'edit')).toHaveLength(1);
    expect(warnings).toEqual([]);
  });

  test('a clone is reused, doubles nothing in a new store, and marks the break as repaired', async () => {
    const home = newHome().place(host);
    const { clone } = await home.memory.merge(['n1', 'n2'], { thread: main.id });
    const again = await home.memory.merge(['n1', 'n2'], { thread: main.id });
    expect(again.clone).toEqual({ ...clone, reused: true });
    const { threads } = await home.memory.status({ thread: main.id });
    expect(threads[0].breaks[0].repairedBy).toBe(clone.id);

    const elsewhere = newHome();
    await elsewhere.memory.import([clone.path]);
    expect(userTexts(await elsewhere.memory.log({ thread: clone.id }))).toEqual(main.userMessages);
    expect(await elsewhere.memory.states({ thread: clone.id })).toMatchObject([{ kind: 'merged' }]);
  });

  test('a clone of a thread from another folder is resumed in that folder', async () => {
    const home = newHome();
    const cwd = path.join(home.root, "it's here");
    fs.mkdirSync(cwd);
    await home.importRecords([
      user('/etc is off limits', { cwd }),
      summary('- a'),
      ran('ls', 0),
      agent('ok'),
      summary('- b'),
    ]);
    const { clone } = await home.memory.merge(['n1', 'n2'], { thread: 't1', to: host });
    expect(clone.resume).toMatch(new RegExp(`^cd "${cwd}" && ${host} .*${clone.id}$`));
    expect(clone.path.startsWith(path.join(home.root, HOST_HOMES[host]))).toBe(true);
    expect(userTexts(await home.memory.log({ thread: clone.id }))).toEqual(['/etc is off limits']);
  });

  test('its home can be named to import', async () => {
    const [source, home] = [newHome().place(host), newHome()];
    const { threads, skipped } = await home.memory.import([path.join(source.root, HOST_HOMES[host])]);
    expect([threads, skipped]).toEqual([expectedOf(host).length, []]);
  });
});

test.each(['pi', 'opencode', 'copilot'])('%s: a fork shares its records', async (host) => {
  const { memory } = newHome().place(host);
  const [main, fork] = await Promise.all(expectedOf(host).map(({ id }) => memory.log({ thread: id })));
  expect(fork.slice(0, 7).map(({ ref }) => ref)).toEqual(main.slice(0, 7).map(({ ref }) => ref));
});

test.each(['pi', 'gemini', 'copilot'])('%s: a transcript read as it grows gives what it gives whole', async (host) => {
  const [whole, growing] = [newHome().place(host), newHome().place(host)];
  const name = fixtureFiles(host).find((file) => file.endsWith('.jsonl') && !file.includes(expectedOf(host)[1]?.id));
  const file = path.join(growing.root, HOST_HOMES[host], name);
  const lines = fs.readFileSync(file, 'utf8').trimEnd().split('\n');
  fs.writeFileSync(file, '');
  for (const line of lines) {
    fs.appendFileSync(file, jsonl([line]));
    expect((await growing.memory.import([file])).skipped).toEqual([]);
  }
  const outline = async ({ memory }) =>
    (await memory.log({ thread: expectedOf(host)[0].id })).map(({ type, role, command, kind }) => [
      type,
      role,
      command,
      kind,
    ]);
  expect(await outline(growing)).toEqual(await outline(whole));
});
