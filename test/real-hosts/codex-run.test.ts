import fs from 'node:fs';
import { afterEach, expect, test } from 'vitest';
import { Account } from './rig/account.mjs';
import { Codex } from './rig/codex/host.mjs';
import { agentRuns } from './rig/codex/steps.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';

// A Node child, because the sandbox leaves Node's own pipes from one empty.
const NOISY = `node -e 'for (let n = 0; n < 3000; n++) console.log(n === 1500 ? "Error: berth taken" : "step " + n); process.exitCode = 3'`;

let codex;
afterEach(() => codex?.quit());

async function sandboxed(sandbox_mode) {
  const account = new Account();
  const memoryctl = new Memoryctl(account);
  await memoryctl.text('import');
  codex = await Codex.setUp(account, { settings: { sandbox_mode } });
  const thread = await codex.startThread();
  return { account, memoryctl, run: (command) => agentRuns(thread, command) };
}

test('in the read-only sandbox nothing can be saved, so the agent gets all the output, masked, and the status', async () => {
  const { run } = await sandboxed('read-only');
  const { exit_code, output } = await run(`memoryctl run -- ${NOISY}`);
  expect([exit_code, output.match(/^step \d+$/gm).length, output.includes('none of it was cut')]).toEqual([
    3,
    2999,
    true,
  ]);
  const secret = await run(`memoryctl run -- node -e 'console.error("DB_PASSWORD=Plorvex" + 47)'`);
  expect(secret.output).toContain('DB_PASSWORD=[secret]\n');
});

test('in workspace-write the output is cut, and its original and freshness are there inside and outside', async () => {
  const { account, memoryctl, run } = await sandboxed('workspace-write');
  expect((await run('touch "$MEMORYCTL_HOME/probe"')).output).toContain('Read-only file system');
  fs.writeFileSync(`${account.project}/notes.txt`, 'uncommitted');
  const { exit_code, output } = await run(`memoryctl run -- ${NOISY}`);
  expect([exit_code, output.length < 1500]).toEqual([3, true]);
  const [, ref] = /Error: berth taken[^]*memoryctl recover (\w+)\]/.exec(output);

  expect((await run(`memoryctl recover ${ref} --lines 1000`)).output).toBe('step 999\n');
  expect((await run('memoryctl recall berth taken')).output).toMatch(new RegExp(`${ref}[^]*fresh: `));
  expect(await memoryctl.text('recover', ref, '--lines', '1000')).toBe('step 999\n');
  expect((await memoryctl.json('ledger')).rows).toMatchObject([{ ref, exitCode: 3 }]);
  expect(
    (await memoryctl.json('recall', 'berth taken')).results.filter((each) => each.type === 'command'),
  ).toMatchObject([{ ref, freshness: { verdict: 'fresh' } }]);
});
