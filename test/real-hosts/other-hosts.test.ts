import { afterEach, describe, expect, test } from 'vitest';
import { FERRY } from './recording/ferry.mjs';
import { STORIES } from './recording/stories.mjs';
import { Account } from './rig/account.mjs';
import { Claude } from './rig/claude/host.mjs';
import * as claudeSteps from './rig/claude/steps.mjs';
import { Codex } from './rig/codex/host.mjs';
import { surveyThread } from './rig/codex/survey.mjs';
import { Copilot } from './rig/copilot/host.mjs';
import { knownFacts } from './rig/facts.mjs';
import { Gemini } from './rig/gemini/host.mjs';
import { COPILOT_VERSION } from './rig/install-copilot.mjs';
import { OPENCODE_2_VERSION } from './rig/install-opencode2.mjs';
import { VERSIONS } from './rig/install-others.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { receivedOf } from './rig/model-input.mjs';
import { OpenCode } from './rig/opencode/host.mjs';
import { OpenCode2 } from './rig/opencode/host2.mjs';
import { Pi } from './rig/pi/host.mjs';
import { say, shell, tool } from './rig/steps.mjs';

const CURRENT = [
  { program: 'pi', host: 'pi', setUp: (account) => Pi.setUp(account), search: 'mcp__memoryctl__ctx_search' },
  {
    program: 'opencode',
    host: 'opencode',
    setUp: (account) => OpenCode.setUp(account),
    search: 'memoryctl_ctx_search',
  },
  {
    name: 'opencode2',
    program: 'opencode',
    version: OPENCODE_2_VERSION,
    host: 'opencode',
    setUp: (account) => OpenCode2.setUp(account),
  },
  { program: 'gemini', host: 'gemini', setUp: (account) => Gemini.setUp(account), search: 'mcp_memoryctl_ctx_search' },
  {
    program: 'copilot',
    version: COPILOT_VERSION,
    host: 'copilot',
    setUp: (account) => Copilot.setUp(account),
    search: 'memoryctl-ctx_search',
    deletesOutputs: true,
  },
].map((each) => ({ name: each.program, ...each }));
const OLD_PI = { name: 'pi-0.73', program: 'pi-0.73', host: 'pi', setUp: (account) => Pi.setUp(account, 'pi-0.73') };

let codex;
afterEach(() => codex?.quit());

function begin() {
  const account = new Account({ files: FERRY });
  return { account, memoryctl: new Memoryctl(account) };
}

describe.each([...CURRENT, OLD_PI])('$name', ({ program, version = VERSIONS[program], host, setUp }) => {
  /** Resumes by the printed command, twice, and checks what the model gets and what memoryctl makes of it. */
  async function expectResumed({ account, memoryctl }, clone, userMessages, facts) {
    const target = await setUp(account);
    const said = [...userMessages];
    for (const prompt of ['Onwards', 'Further']) {
      const [{ input }] = await target.send(clone.resume, prompt, [say('Going on.')]);
      said.push(prompt);
      expect(receivedOf(said, input)).toEqual(said);
      expect(knownFacts(input)).toEqual(facts);
      expect(JSON.stringify(input)).not.toContain('"copied');
      expect((await memoryctl.history(clone.id)).userMessages).toEqual(said);
    }
  }

  test('is the pinned version', async () => {
    const { account } = begin();
    await setUp(account);
    expect(await account.run('sh', ['-c', `${program} --version 2>&1`])).toContain(version);
  });

  test('resumes a Codex thread, with a digest in place of its ciphertext', async () => {
    const user = begin();
    codex = await Codex.setUp(user.account);
    const source = await surveyThread(codex);
    await codex.quit();
    await setUp(user.account);

    const { clone } = await user.memoryctl.json('merge', 'n1', 'n3', '--to', host);
    await expectResumed(user, clone, source.history.userMessages, ['FACT-depth', 'FACT-radio', 'FACT-ramp']);
    const [lost] = await user.memoryctl.breaks(source.id);
    expect(lost.repairedBy).toBe(clone.id);
  });

  test('resumes a Claude Code thread, with the messages that start like commands', async () => {
    const user = begin();
    const source = (await Claude.setUp(user.account)).startThread();
    const state = (item) => claudeSteps.textState(`2. Key Technical Concepts:\n   - ${item}`);
    await source.turn('/srv/piers.json has the depths. Survey the north pier.', [claudeSteps.say('Done.')]);
    await source.compact(state('`data/piers.json` gives 9 metres (FACT-depth).'));
    await source.turn('? And the ramp', [claudeSteps.say('Done too.')]);
    await source.compact(state('`data/ramp.json` gives 40 tonnes (FACT-ramp).'));
    await setUp(user.account);

    const { clone } = await user.memoryctl.json('merge', 'n1', 'n2', '--to', host);
    await expectResumed(user, clone, source.history.userMessages, ['FACT-depth', 'FACT-ramp']);
  });
});

describe.each(CURRENT)('$name', ({ name, host, setUp, deletesOutputs }) => {
  test('has its own threads imported, and a dropped rule found and given back', async () => {
    const { account, memoryctl } = begin();
    const threads = await STORIES[name].play(account);
    for (const { id, history } of threads) expect(await memoryctl.history(id)).toEqual({ ...history });

    const [{ id }] = threads;
    expect(await memoryctl.breaks(id)).toMatchObject([{ kind: 'drift', lastGood: 'n1', firstBad: 'n2' }]);

    const { clone } = await memoryctl.json('merge', 'n1', 'n2', '--thread', id);
    const steps = [shell('seq -f "berth %g is free on every day of the week" 1300; exit 3', 3), say('All free.')];
    const [{ input }] = await (await setUp(account)).send(clone.resume, 'Onwards', steps);
    expect(clone.host).toBe(host);
    expect(knownFacts(input)).toEqual(['FACT-berths', 'FACT-rounding']);
    expect(JSON.stringify(input)).toContain('Never edit files in `migrations/` by hand.');

    // The host keeps only a part of so long an output in its transcript, and the whole in a file.
    const long = (await memoryctl.json('log', '--thread', clone.id)).findLast(({ type }) => type === 'command');
    expect(long.exitCode).toBe(3);
    if (deletesOutputs) expect(await memoryctl.text('show', long.ref)).toContain('the host had cut this output');
    else expect((await memoryctl.text('recover', long.ref)).trim().split('\n')).toHaveLength(1300);
  });
});

// OpenCode 2 calls MCP tools from a script, which opencode2.test.ts covers.
describe.each(CURRENT.filter(({ search }) => search))('$name', ({ program, host, setUp, search }) => {
  test('searches memory over MCP after setup, and not after --remove', async () => {
    const { account, memoryctl } = begin();
    const target = await setUp(account);
    await memoryctl.text('setup', host);
    await target.send(program, 'Remember that the pier is nine metres deep (FACT-depth).', [say('Noted.')]);

    const [, answered] = await target.send(program, 'How deep?', [tool(search, { queries: ['pier'] }), say('Nine.')]);
    // The project brief has the fact too, so only the result counts.
    expect(knownFacts(answered.input.slice(-1))).toEqual(['FACT-depth']);

    await memoryctl.text('setup', host, '--remove');
    const [{ tools }] = await target.send(program, 'And now?', [say('No tools.')]);
    expect(tools.filter((name) => name.includes('memoryctl'))).toEqual([]);
  });
});
