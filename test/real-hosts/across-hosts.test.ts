import { afterEach, beforeEach, expect, test } from 'vitest';
import { Account } from './rig/account.mjs';
import { Claude } from './rig/claude/host.mjs';
import * as claudeSteps from './rig/claude/steps.mjs';
import { Codex } from './rig/codex/host.mjs';
import { storedOpaqueStates } from './rig/codex/rollout.mjs';
import * as codexSteps from './rig/codex/steps.mjs';
import { surveyThread } from './rig/codex/survey.mjs';
import { knownFacts } from './rig/facts.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { receivedOf } from './rig/model-input.mjs';

let codex, claude, memoryctl;

beforeEach(async () => {
  const account = new Account();
  codex = await Codex.setUp(account);
  claude = await Claude.setUp(account);
  memoryctl = new Memoryctl(account);
});
afterEach(() => codex?.quit());

test('a Codex thread resumes in Claude Code, with a digest in place of its ciphertext', async () => {
  const source = await surveyThread(codex);
  await codex.quit();

  const { clone } = await memoryctl.json('merge', 'n1', 'n3', '--to', 'claude');
  const [{ input, body }] = await claude.thread(clone.id).turn('Go on.', [claudeSteps.say('Going on.')]);

  expect(receivedOf(source.history.userMessages, input)).toEqual(source.history.userMessages);
  expect(knownFacts(input)).toEqual(['FACT-depth', 'FACT-radio', 'FACT-ramp']);
  const ciphertexts = [...storedOpaqueStates(codex.rollouts(source.id)[0]).values()];
  expect(ciphertexts).toHaveLength(2);
  for (const ciphertext of ciphertexts) expect(JSON.stringify(body)).not.toContain(ciphertext.slice(0, 24));
});

test('a Claude Code thread is listed and resumes in Codex', async () => {
  const { say, shell, textState } = claudeSteps;
  const source = claude.startThread();
  await source.turn('Survey the north pier.', [shell('echo 9 m'), say('Done.')]);
  await source.compact(textState('2. Key Technical Concepts:\n   - `data/piers.json` gives 9 metres (FACT-depth).'));
  await source.turn('Survey the ramp.', [say('Done too.')]);
  await source.compact(textState('2. Key Technical Concepts:\n   - `data/ramp.json` gives 40 tonnes (FACT-ramp).'));

  const { clone } = await memoryctl.json('merge', 'n1', 'n2', '--to', 'codex');
  const { data } = await (await codex.server()).request('thread/list');
  expect(data.map(({ id }) => id)).toEqual([clone.id]);

  const thread = codex.thread(clone.id);
  const viaServer = await thread.turn('Go on.', [codexSteps.say('Going on.')]);
  const viaExec = await thread.execTurn('And on.', [codexSteps.say('And on.')]);
  for (const { input } of [...viaServer, ...viaExec]) {
    expect(receivedOf(source.history.userMessages, input)).toEqual(source.history.userMessages);
    expect(knownFacts(input)).toEqual(['FACT-depth', 'FACT-ramp']);
  }
});
