import fs from 'node:fs';
import { expect, test } from 'vitest';
import { newHome, summary } from '../support/home.js';

const COMMANDS = [
  [['checkpoint'], 'memoryctl handoff'],
  [['merge', 'n3', 'n7', '--fold'], 'leave out --fold'],
  [['consult', 'n3', '--ask', 'why?'], 'memoryctl recall'],
  [['consult', 'n3', 'n7'], 'memoryctl diff'],
];

function withProgram(script) {
  const home = newHome().place('demo');
  home.env.CODEX_BIN = `${home.root}/program`;
  if (script) fs.chmodSync(home.write('program', `#!/bin/sh\n${script}\n`), 0o755);
  return home;
}

test.for(COMMANDS)('without Codex, %j says so and names the offline alternative', ([args, offline]) => {
  const home = withProgram();
  const { status, stderr } = home.cli(args);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(`^memoryctl: Codex was not found.*\nWithout Codex: ${offline}`),
  ]);
  expect(fs.readdirSync(home.env.TMPDIR)).toEqual([]);
});

test('a Codex that fails at once is quoted, masked', () => {
  const { stderr } = withProgram(`printf 'bad config: password=hunter2hunter2\\033[2J' >&2; exit 7`).cli([
    'checkpoint',
  ]);
  expect(stderr).toMatch(/Codex ended early \(exit 7\): bad config: password=\[secret\]\nWithout Codex/);
});

test('what cannot work is refused before Codex is started', async () => {
  const home = withProgram('touch "$HOME/started"');
  for (const args of [
    ['merge', 'n3', 'n7', '--fold', '--to', 'claude'],
    ['merge', 'n3', 'n7', '--fold', '--timeout', '0'],
    ['consult', 'n1..n3'],
    ['consult', 'n1', '--ask', ' '],
  ])
    expect(home.cli(args).status).toBe(2);
  expect(home.cli(['merge', 'n3', 'n7', '--fold', '--dry-run']).status).toBe(0);
  await home.importRecords([summary('- a note')]);
  await expect(home.memory.checkpoint({ thread: 't1' })).rejects.toThrow('Only a Codex thread');
  expect(fs.existsSync(`${home.root}/started`)).toBe(false);
});

test('the help marks the commands that spend quota', () => {
  const { cli } = newHome();
  const help = (...args) => cli([...args, '--help']).stdout.replace(/\s+/g, ' ');
  expect(help().match(/spends Codex quota/g)).toHaveLength(2);
  expect(help('merge')).toMatch(/--fold [^-]*spends Codex quota/);
});
