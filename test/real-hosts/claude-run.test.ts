import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Account, writeFiles } from './rig/account.mjs';
import { Claude } from './rig/claude/host.mjs';
import { say, shell, textState } from './rig/claude/steps.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';

const FILES = {
  'noisy.sh': 'seq 1500; echo "Error: berth taken"; seq 1500; exit 3\n',
  'hangs.sh': 'echo "hangs in test_upsert"; sleep 100\n',
};

async function sandboxed() {
  const account = new Account({ files: FILES });
  const memoryctl = new Memoryctl(account);
  await memoryctl.text('import');
  const sandbox = { enabled: true, failIfUnavailable: true };
  writeFiles(account.env.CLAUDE_CONFIG_DIR, { 'settings.json': JSON.stringify({ sandbox }) });
  const thread = (await Claude.setUp(account)).startThread();
  const run = async (command) => {
    const requests = await thread.turn('Run it.', [shell(command), say('Ran it.')]);
    const blocks = requests.at(-1).input.flatMap(({ content }) => content);
    return blocks.findLast(({ type }) => type === 'tool_result').content;
  };
  return { memoryctl, run };
}

test("in Claude Code's sandbox the output is cut, and its original is there inside and outside", async () => {
  const { memoryctl, run } = await sandboxed();
  expect(await run('touch "$MEMORYCTL_HOME/probe"')).toContain('Read-only file system');
  const [, ref] = /Error: berth taken[^]*memoryctl recover (\w+)\]/.exec(await run('memoryctl run -- sh noisy.sh'));
  expect(await run(`memoryctl recover ${ref} --lines 1000`)).toBe('1000');
  expect(await memoryctl.text('recover', ref, '--lines', '1000')).toBe('1000\n');
});

test('a run that is killed there keeps its output', async () => {
  const { memoryctl, run } = await sandboxed();
  await run('timeout --signal KILL 5 memoryctl run -- sh hangs.sh');
  const [{ ref }] = (await memoryctl.json('ledger')).rows;
  expect(await memoryctl.text('recover', ref)).toBe('hangs in test_upsert\n');
});

test.each(['ferry', 'not a name'])(
  'with CLAUDE_CODE_PROJECT_DIR_NAME=%j, a clone lies beside its source',
  async (name) => {
    const account = new Account();
    account.env.CLAUDE_CODE_PROJECT_DIR_NAME = name;
    const claude = await Claude.setUp(account);
    const thread = claude.startThread();
    await thread.turn('Add winter fares.', [say('Added.')]);
    await thread.compact(textState('1. Primary Request and Intent:\n- Add winter fares.'));
    const { id } = await new Memoryctl(account).json('clone', 'latest');
    expect(fs.readdirSync(path.dirname(claude.transcript(thread.id)))).toContain(`${id}.jsonl`);
  },
);
