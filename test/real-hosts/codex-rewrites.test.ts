import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { Account } from './rig/account.mjs';
import { Codex } from './rig/codex/host.mjs';
import { opaqueState, patch, polledShell, say, shell } from './rig/codex/steps.mjs';
import { surveyThread } from './rig/codex/survey.mjs';
import { knownFacts } from './rig/facts.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { opaqueItems, receivedOf } from './rig/model-input.mjs';

// Codex rewrites a legacy rollout when it migrates it and copies it when it forks it. A clone is such a rollout.

let account, codex, memoryctl;

beforeEach(async () => {
  account = new Account();
  codex = await Codex.setUp(account);
  memoryctl = new Memoryctl(account);
});
afterEach(() => codex?.quit());

const migrate = () => codex.cli('migrate-rollouts', '--apply');

test('a legacy thread has the same records before and after its migration', async () => {
  const thread = await codex.startThread({ historyMode: 'legacy' });
  const check = () => [shell('echo no berth; exit 2', 2), say('Still no berth.')];
  await thread.turn('go on', [polledShell('sleep 1; echo docked'), patch('*** Add File: NOTES.md\n+Docked.'), check()]);
  await thread.compact(opaqueState());
  await thread.turn('go on', check());
  const refs = async () =>
    (await memoryctl.json('log', '--thread', thread.id)).map(({ type, ref }) => `${type} ${ref}`);
  const before = await refs();

  await migrate();
  expect(await memoryctl.history(thread.id)).toEqual({ ...thread.history });
  expect(await refs()).toEqual(before);
});

describe('a clone', () => {
  let source, clone;

  beforeEach(async () => {
    source = await surveyThread(codex);

    clone = codex.thread((await memoryctl.json('merge', 'n1', 'n3')).clone.id, source.history.copy());
    await clone.turn('Count the crew.', [shell('echo 12'), say('Twelve.')]);
    await memoryctl.text('import');
  });

  async function expectWholeMemory(thread) {
    const [{ input }] = await thread.turn('What do you remember?', [say('Everything.')]);
    expect(knownFacts(input)).toEqual(['FACT-depth', 'FACT-radio', 'FACT-ramp']);
    expect(receivedOf(thread.history.userMessages, input)).toEqual(thread.history.userMessages);
    expect(opaqueItems(input)).toHaveLength(2);
  }

  async function expectWholeHistory(thread) {
    expect(await memoryctl.history(thread.id)).toEqual({ ...thread.history });
    expect(await memoryctl.breaks(thread.id)).toEqual([]);
    expect(await memoryctl.breaks(source.id)).toMatchObject([{ repairedBy: expect.any(String) }]);
  }

  test('keeps its memory and its history when migrated', async () => {
    await migrate();
    await expectWholeMemory(clone);
    await expectWholeHistory(clone);
  });

  test('is still known as a clone by a store that first sees it migrated', async () => {
    await migrate();
    account.env.MEMORYCTL_HOME += '-new';
    await expectWholeHistory(clone);
  });

  test('passes its memory and its history on to a fork', async () => {
    const fork = await clone.fork();
    await expectWholeMemory(fork);
    await expectWholeHistory(fork);
  });
});
