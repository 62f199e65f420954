import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Account } from './rig/account.mjs';
import { Claude } from './rig/claude/host.mjs';
import * as claudeSteps from './rig/claude/steps.mjs';
import { Codex } from './rig/codex/host.mjs';
import * as codexSteps from './rig/codex/steps.mjs';
import { CHECKOUT } from './rig/install.mjs';
import { receivedOf } from './rig/model-input.mjs';

// The fixtures are stripped after recording. That the hosts still resume them shows that they are still transcripts.

test.each(['direct', 'fork', 'parent', 'questions', 'legacy'])('Codex resumes the recorded thread %s', async (name) => {
  const account = new Account();
  const { id, userMessages } = copyFixture('codex', account.env.CODEX_HOME, name);
  const model = ['direct', 'fork'].includes(name) ? { model: 'gpt-5.5' } : {};
  const codex = await Codex.setUp(account, { settings: model });
  const [{ input }] = await codex.thread(id).execTurn('Go on.', [codexSteps.say('Going on.')]);
  expect(receivedOf(userMessages, input)).toEqual(userMessages);
});

test.each(['main', 'fork'])('Claude Code resumes the recorded thread %s', async (name) => {
  const account = new Account();
  const { id, userMessages } = copyFixture('claude', account.env.CLAUDE_CONFIG_DIR, name);
  const claude = await Claude.setUp(account);
  const [{ input }] = await claude.thread(id).turn('Go on.', [claudeSteps.say('Going on.')]);
  expect(receivedOf(userMessages, input).at(-1)).toBe(userMessages.at(-1));
});

/** Copies a fixture into a host's home, and returns what is expected of one of its threads. */
function copyFixture(fixture, home, threadName) {
  fs.cpSync(path.join(CHECKOUT, 'fixtures', fixture), home, { recursive: true });
  const { threads } = JSON.parse(fs.readFileSync(path.join(home, 'expected.json'), 'utf8'));
  return threads.find(({ name }) => name === threadName);
}
