import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { expect, test } from 'vitest';
import { Account } from './rig/account.mjs';
import { PINNED } from './rig/install.mjs';

test('there is only loopback, and no process from outside', () => {
  expect(Object.keys(os.networkInterfaces())).toEqual(['lo']);
  expect(fs.readFileSync('/proc/1/cmdline', 'utf8')).toContain('enter.sh');
});

test('no account, and so no host, can be set up without the mark of the rig', () => {
  const account = new URL('rig/account.mjs', import.meta.url).href;
  const code = `import('${account}').then(({ Account }) => new Account())`;
  const { status, stderr } = spawnSync(process.execPath, ['-e', code], { env: {}, encoding: 'utf8' });
  expect(stderr).toContain('Refusing to start a host outside the rig');
  expect(status).toBe(1);
});

test('the hosts are the pinned versions', async () => {
  const account = new Account();
  expect(await account.run('codex', ['--version'])).toContain(PINNED['@openai/codex']);
  expect(await account.run('claude', ['--version'])).toContain(PINNED['@anthropic-ai/claude-code']);
});
