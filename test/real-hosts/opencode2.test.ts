import fs from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { FERRY } from './recording/ferry.mjs';
import { recordOpenCode } from './recording/others.mjs';
import { Account } from './rig/account.mjs';
import { knownFacts } from './rig/facts.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { OpenCode2 } from './rig/opencode/host2.mjs';
import { say, shell, textState, tool } from './rig/steps.mjs';

const PATIENT = { timeout: 30_000, interval: 100 };

let opencode;
afterEach(() => opencode?.quit());

function begin() {
  const account = new Account({ files: FERRY });
  const memoryctl = new Memoryctl(account);
  return { account, memoryctl, log: (id) => memoryctl.json('log', '--thread', id) };
}

/** The first of the things that the agent is waiting for: `permission` or `form`. */
const asked = (thread, kind) =>
  vi.waitUntil(async () => (await thread.get(kind))[0], PATIENT).then(({ id }) => `${kind}/${id}/reply`);

test('an upgrade in place doubles nothing, and its sessions go on, fork and undo', async () => {
  const { account, memoryctl, log } = begin();
  const [old, { id, history }] = await recordOpenCode(account);
  const before = await log(id);

  opencode = await OpenCode2.setUp(account);
  await vi.waitUntil(async () => (await opencode.call('GET', '/session')).length === 2, PATIENT);
  expect(await log(id)).toEqual(before);
  expect((await memoryctl.json('threads')).map((each) => each.id).sort()).toEqual([old.id, id].sort());

  const main = opencode.resume(id, history);
  await main.turn('Carry on in the new version.', [shell('exit 4', 4), say('Carried on.')]);
  const fork = await main.fork();
  await fork.turn('Only in the fork.', [say('Yes.')]);
  await main.compact(textState('## Objective\n- Carry on.'));
  await main.turn('A mistake.', [say('Oh.')]);
  await log(id);
  await main.undo();
  await main.turn('Instead of the mistake.', [say('Better.')]);

  const expectThreads = async () => {
    for (const thread of [main, fork]) {
      expect(await memoryctl.history(thread.id)).toEqual({ ...thread.history });
      const refs = (await log(thread.id)).map(({ ref }) => ref);
      expect(refs.slice(0, before.length)).toEqual(before.map(({ ref }) => ref));
    }
  };
  await expectThreads();
  account.env.MEMORYCTL_HOME += '-new';
  await expectThreads();

  const exported = await account.run('opencode', ['session', 'export', '--standalone', id]);
  fs.writeFileSync(`${account.home}/export.json`, exported);
  Object.assign(account.env, { MEMORYCTL_HOME: `${account.home}/third`, XDG_DATA_HOME: `${account.home}/none` });
  await memoryctl.text('import', `${account.home}/export.json`);
  expect(await memoryctl.history(id)).toEqual({ ...main.history });
});

test('subagents, commands in the background, refusals, answers and goals are imported', async () => {
  const { account, memoryctl, log } = begin();
  opencode = await OpenCode2.setUp(account, { permission: { bash: { 'rm *': 'ask', 'curl *': 'deny' } } });
  const thread = await opencode.startThread();
  await thread.turn('Survey the piers.', [
    tool('subagent', { agent: 'general', description: 'Count', prompt: 'Count the piers.' }),
    say('There are two.'),
    tool('shell', { command: 'until [ -e go ]; do sleep 0.1; done; echo sounded; exit 4', background: true }),
    shell('curl localhost'),
    say('Sounding.'),
  ]);
  const sounding = async () => (await log(thread.id)).find(({ type }) => type === 'command');
  expect(await sounding()).toMatchObject({ exitCode: null });
  await opencode.script.play([say('Sounded.')], async () => {
    fs.writeFileSync(`${account.project}/go`, '');
    await vi.waitUntil(async () => (await sounding()).exitCode === 4, PATIENT);
    await thread.wait();
  });
  expect((await memoryctl.text('recover', (await sounding()).ref)).trim()).toBe('sounded');

  await thread.turn('Tidy up.', [shell('rm go'), say('Left.')], async () =>
    thread.post(await asked(thread, 'permission'), { decision: 'reject', message: 'Keep it.' }),
  );
  const questions = [{ question: 'Which pier?', header: 'Pier', options: [{ label: 'North', description: '' }] }];
  await thread.turn('Ask me.', [tool('question', { questions }), say('South.')], async () =>
    thread.post(await asked(thread, 'form'), { answer: { q0: 'The south one' } }),
  );
  expect((await memoryctl.history(thread.id)).userMessages).toEqual([
    'Survey the piers.',
    'Tidy up.',
    'Keep it.',
    'Ask me.',
    'The south one',
  ]);
  expect(await log(thread.id)).toContainEqual(expect.objectContaining({ kind: 'report', text: 'There are two.' }));
  const child = (await opencode.call('GET', '/session')).find(({ parentID }) => parentID === thread.id);
  expect(await log(child.id)).toMatchObject([{ kind: 'task', text: 'Count the piers.' }, { role: 'assistant' }]);

  const verdict = say(JSON.stringify({ verdict: 'done', reason: 'It is.' }));
  const goals = async () => (await log(thread.id)).filter(({ kind }) => kind === 'goal').map(({ text }) => text);
  await opencode.script.play([say('Dredged.'), verdict], async () => {
    await thread.post('command', { name: 'goal', text: 'Dredge to <9 m>' });
    await vi.waitUntil(async () => (await goals()).length === 2, PATIENT);
  });
  expect(await goals()).toEqual(['Dredge to <9 m>', 'Dredge to <9 m>']);
});

test('after setup the agent searches memory over MCP, and its commands know their thread', async () => {
  const { account, memoryctl } = begin();
  opencode = await OpenCode2.setUp(account);
  await memoryctl.text('setup', 'opencode');
  const [first, second] = [await opencode.startThread(), await opencode.startThread()];
  await first.turn('Remember that the pier is nine metres deep (FACT-depth).', [say('Noted.')]);

  const callTool = async (thread, code) =>
    (await thread.turn('Look it up.', [tool('execute', { code }), say('Done.')]))[1].input;
  // OpenCode starts the server while it works, and offers its tools some time later.
  const search = 'return await tools.memoryctl.ctx_search({ queries: ["pier"] })';
  await vi.waitFor(async () => expect(knownFacts(await callTool(second, search))).toEqual(['FACT-depth']), PATIENT);
  const brief = (await callTool(first, 'return await tools.memoryctl.ctx_brief({})')).findLast(
    ({ role }) => role === 'tool',
  );
  expect(brief.content).toContain('FACT-depth');

  const [, told] = await second.turn('Which thread?', [shell('echo $OPENCODE_SESSION_ID'), say('This.')]);
  expect(told.input.at(-1).content).toContain(second.id);

  await opencode.quit();
  await memoryctl.text('setup', 'opencode', '--remove');
  expect(await opencode.call('GET', '/mcp')).toEqual([]);
});
