import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commandsIn, expectedOf, HOST_HOMES, newHome, textOf, userTexts } from '../support/home.js';

test.each(['demo', ...Object.keys(HOST_HOMES)])(
  'the %s fixture imports as its script says, once, and outlives its files',
  async (fixture) => {
    const home = newHome().place(fixture);
    expect((await home.memory.import()).skipped).toEqual([]);
    expect(await home.memory.import()).toEqual({
      threads: 0,
      states: 0,
      messages: 0,
      commands: 0,
      notes: 0,
      skipped: [],
    });
    for (const host of Object.values(HOST_HOMES)) fs.rmSync(`${home.root}/${host}`, { recursive: true, force: true });

    const answered = expectedOf(fixture).flatMap(({ answers = [] }) => answers.map(({ answer }) => answer));
    for (const { id: thread, states, userMessages, commands, answers = [] } of expectedOf(fixture)) {
      const log = await home.memory.log({ thread });
      const said = userTexts(log);
      expect(said.filter((text) => !answered.includes(text))).toEqual(userMessages);
      expect(said).toEqual(expect.arrayContaining(answers.map(({ answer }) => answer)));
      expect(commandsIn(log)).toEqual(commands.map(({ command, exitCode }) => [command, exitCode]));
      expect((await home.memory.states({ thread })).map(({ kind, number }) => [kind, number])).toEqual(
        states.map((kind, index) => [kind, index + 1]),
      );
    }
  },
);

test('Codex: edits, MCP results and a subagent report are notes, and a subagent is searched with its parent', async () => {
  const { memory } = newHome().place('codex');
  const id = (name) => expectedOf('codex').find((each) => each.name === name).id;
  const kinds = async (name) =>
    (await memory.log({ thread: id(name) })).flatMap((each) => (each.type === 'note' ? each.kind : []));
  expect(await kinds('direct')).toEqual(expect.arrayContaining(['edit', 'tool']));
  expect(await kinds('parent')).toEqual(['report']);
  expect((await memory.threads()).map((each) => each.id)).not.toContain(id('subagent'));
  const { results } = await memory.recall('berth', { thread: id('parent'), limit: 10 });
  expect(new Set(results.map((each) => each.thread))).toEqual(new Set([id('parent'), id('subagent')]));
});

test('Claude Code: an oversized output comes from its side file, and a fork shares its records', async () => {
  const { memory } = newHome().place('claude');
  const [parent, fork] = await Promise.all(expectedOf('claude').map(({ id }) => memory.log({ thread: id })));
  const outputs = await Promise.all(
    parent.filter((each) => each.type === 'command').map((each) => memory.recover(each.ref)),
  );
  expect(Math.max(...outputs.map((each) => textOf(each).length))).toBeGreaterThan(40_000);
  expect(fork.slice(0, 10).map((each) => each.ref)).toEqual(parent.slice(0, 10).map((each) => each.ref));
});
