import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { Account } from './rig/account.mjs';
import { Codex } from './rig/codex/host.mjs';
import { agentRuns, opaqueState, say } from './rig/codex/steps.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';

describe("memoryctl recall, run by Codex in Codex's read-only sandbox", () => {
  let codex, memoryctl, caller;

  beforeEach(async () => {
    const account = new Account();
    memoryctl = new Memoryctl(account);
    codex = await Codex.setUp(account, { settings: { sandbox_mode: 'read-only' } });
    caller = await codex.startThread();
    await caller.turn('Survey the north pier.', [say('The north pier is nine metres deep.')]);
    await caller.compact(opaqueState());
  });
  afterEach(() => codex?.quit());

  async function agentRecalls(...words) {
    const result = await agentRuns(caller, `memoryctl --json recall ${words.join(' ')}`);
    expect(result.exit_code, result.output).toBe(0);
    // Codex mixes stderr into the output, so a warning may stand beside the JSON.
    return JSON.parse(result.output.match(/^\{[^]*\}$/m)[0]);
  }

  test('the sandbox is in force', async () => {
    expect((await agentRuns(caller, 'mkdir "$MEMORYCTL_HOME"')).output).toContain('Read-only file system');
  });

  test('answers before there is any store', async () => {
    const { results } = await agentRecalls('pier', 'deep');
    expect(results[0].text).toContain('nine metres');
  });

  test('answers from the store and from what the caller did since the last import', async () => {
    const other = await codex.startThread();
    await other.turn('Paint the funnel.', [say('The funnel is red now.')]);
    await memoryctl.text('import');
    await caller.turn('Survey the ramp.', [say('The ramp takes forty tonnes.')]);

    expect((await agentRecalls('ramp', 'tonnes')).results[0].text).toContain('forty tonnes');
    expect((await agentRecalls('funnel', 'red', '--all')).results[0].text).toContain('funnel is red');

    const { brief } = await agentRecalls();
    expect(brief).toContain('Survey the north pier.');
    expect(brief).toContain('Survey the ramp.');
    expect(brief).not.toContain('Paint the funnel.');
  });
});
