import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket, { WebSocketServer } from 'ws';
import { Account } from './rig/account.mjs';
import { Claude } from './rig/claude/host.mjs';
import { say as claudeSay } from './rig/claude/steps.mjs';
import { Codex } from './rig/codex/host.mjs';
import { agentRuns, opaqueState, say, shell, tool } from './rig/codex/steps.mjs';
import { Copilot } from './rig/copilot/host.mjs';
import { knownFacts } from './rig/facts.mjs';
import { Gemini } from './rig/gemini/host.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { OpenCode } from './rig/opencode/host.mjs';
import { OpenCode2 } from './rig/opencode/host2.mjs';
import { Pi } from './rig/pi/host.mjs';
import { say as plainSay } from './rig/steps.mjs';

let account, codex, memoryctl, donor;
afterEach(() => codex?.quit());

async function setUp(settings) {
  account = new Account();
  memoryctl = new Memoryctl(account);
  codex = await Codex.setUp(account, { daemon: true, settings });
  donor = await startCompacted('When do the keys rotate?', 'On Fridays (FACT-donor).');
}

async function startCompacted(request, answer) {
  const thread = await codex.startThread();
  await thread.turn(request, [say(answer)]);
  await thread.compact(opaqueState());
  return thread;
}

const inject = (into, ...args) => memoryctl.json('inject', `${donor.id}@n1`, '--into', into.id, ...args);
const donorItems = (input) =>
  input.filter((item) => item.type === 'compaction' && knownFacts([item]).includes('FACT-donor'));
const nextInput = async (thread) => (await thread.turn('Go on.', [say('Going on.')]))[0].input;
const lastOutput = (requests) => JSON.stringify(requests.at(-1).input.findLast(({ type }) => type.endsWith('_output')));

describe('into Codex', () => {
  test('an idle thread gets a state once, framed, and it is no compaction of that thread', async () => {
    await setUp();
    const receiver = await startCompacted('I work on refunds.', 'They take a week (FACT-own).');
    const [{ ref }] = await memoryctl.json('states', '--thread', donor.id);
    const [own] = await memoryctl.json('states', '--thread', receiver.id);
    const results = await Promise.all([1, 2].map(() => inject(receiver, '--purpose', 'check the rotation')));
    expect(results.flatMap(({ injected }) => injected)).toEqual([ref]);
    expect(await inject(receiver)).toMatchObject({ thread: receiver.id, injected: [], skipped: [ref] });
    expect(await memoryctl.json('inject', own.ref, '--into', receiver.id)).toMatchObject({ skipped: [own.ref] });
    codex.script.assertNoSurprises();

    const input = await nextInput(receiver);
    const [given, ...more] = donorItems(input);
    expect(more).toEqual([]);
    const at = input.indexOf(given);
    expect(JSON.stringify(input[at - 1])).toMatch(new RegExp(`codex ${donor.id.slice(-8)} n1.*\\d{4}-\\d\\d-\\d\\d`));
    expect(JSON.stringify(input.slice(at + 1))).toMatch(
      new RegExp(`check the rotation.*You are still codex ${receiver.id.slice(-8)}.*later knowledge wins.*Go on`),
    );

    // Nothing of the frame outlasts the state, to be read as the frame of the thread's own next one.
    await receiver.compact(opaqueState());
    const compacted = await nextInput(receiver);
    expect(JSON.stringify(compacted)).not.toContain('<memory from');
    expect(knownFacts(compacted)).toEqual(['FACT-donor', 'FACT-own']);
    expect(await memoryctl.json('states', '--thread', receiver.id)).toMatchObject([
      { number: 1, ref: own.ref },
      { number: null, ref, visibility: 'compacted', successor: 'n2' },
      { number: 2, visibility: 'visible' },
    ]);
    expect((await memoryctl.history(receiver.id)).userMessages).toEqual(receiver.history.userMessages);
    expect((await inject(receiver)).injected).toEqual([]);
  });

  test('in the middle of a turn it is in the next request, once; after an interruption it can be sent again', async () => {
    await setUp();
    const command = `memoryctl inject ${donor.id}@n1`;
    const receiver = await codex.startThread();
    const requests = await receiver.turn('Fetch it.', [shell(`${command}; ${command}`), say('Fetched.')]);
    expect(lastOutput(requests)).toMatch(/Injected s_\w+ into.*Skipped s_/);
    expect(requests.map(({ input }) => donorItems(input).length)).toEqual([0, 1]);

    const interrupted = await codex.startThread();
    const waiting = tool('exec_command', { cmd: `${command} && touch sent && sleep 60`, yield_time_ms: 30_000 });
    await codex.script.play([waiting], async () => {
      const { turn } = await interrupted.request('turn/start', { input: [{ type: 'text', text: 'Fetch it.' }] });
      await vi.waitUntil(() => fs.existsSync(`${account.project}/sent`), 30_000);
      await interrupted.request('turn/interrupt', { turnId: turn.id });
      await vi.waitUntil(async () => (await interrupted.request('thread/read')).thread.status.type === 'idle', 30_000);
    });
    expect((await inject(interrupted)).injected).toHaveLength(1);
    expect(donorItems(await nextInput(interrupted))).toHaveLength(1);
  });

  test('a thread before its first turn gets a bundle, masked and once', async () => {
    await setUp();
    await donor.turn('Log in with password=hunter2hunter2 (FACT-login).', [say('Logged in.')]);
    await memoryctl.text('handoff', '--thread', donor.id, '-o', 'bundle.json');
    const receiver = await codex.startThread();
    const args = ['inject', 'bundle.json', '--into', receiver.id.slice(-8)];
    const { injected } = await memoryctl.json(...args);
    expect(await memoryctl.json(...args)).toMatchObject({ injected: [], skipped: injected });
    expect((await inject(receiver)).injected).toEqual([]);
    const input = await nextInput(receiver);
    expect([knownFacts(input), donorItems(input).length]).toEqual([['FACT-donor', 'FACT-login'], 1]);
    expect(JSON.stringify(input)).not.toContain('hunter2');
  });

  test('a sandboxed agent is sent to ctx_inject, which Codex runs only if the user agrees', async () => {
    await setUp({ sandbox_mode: 'workspace-write', approval_policy: 'on-request' });
    await memoryctl.text('setup', 'codex');
    await codex.quit();
    const receiver = await codex.startThread();
    expect((await agentRuns(receiver, `memoryctl inject ${donor.id}@n1`)).output).toContain('ctx_inject');

    const server = await codex.server();
    const call = async (action) => {
      const asked = [];
      server.onRequest = ({ params }) => asked.push(params.message) && { action, content: {} };
      const steps = [tool('mcp__memoryctl__ctx_inject', { state: `${donor.id}@n1` }), say('Done.')];
      const requests = await receiver.turn('Fetch it.', steps);
      expect(asked).toEqual([expect.stringContaining('ctx_inject')]);
      return donorItems(requests.at(-1).input).length;
    };
    expect([await call('decline'), await call('accept')]).toEqual([0, 1]);
  });

  test("another provider's state, a thread that is not loaded, and a missing daemon are each refused by name", async () => {
    const other = { 'model_providers.other.name': 'Other', 'model_providers.other.base_url': 'http://127.0.0.1:1' };
    await setUp(other);
    const elsewhere = await codex.startThread({ modelProvider: 'other' });
    await expect(inject(elsewhere)).rejects.toThrow(/encrypted by the provider "scripted".*uses "other"/);

    const receiver = await startCompacted('I work on refunds.', 'They take a week.');
    const [file] = codex.rollouts(receiver.id);
    await codex.quit();
    const before = fs.readFileSync(file, 'utf8');
    await expect(inject(receiver)).rejects.toThrow(/No Codex daemon is running[^]*memoryctl clone s_\w+ --as/);
    await codex.server();
    await expect(inject(receiver)).rejects.toThrow(/is not loaded[^]*memoryctl clone s_\w+ --as/);
    expect(fs.readFileSync(file, 'utf8')).toBe(before);
  });

  test('when the connection breaks after the write, it says so and does not write again', async () => {
    await setUp();
    const receiver = await startCompacted('I work on refunds.', 'They take a week.');
    const writes = await breakAtWrite(`${account.env.CODEX_HOME}/app-server-control/app-server-control.sock`);
    await expect(inject(receiver)).rejects.toThrow(
      /connection to Codex's daemon broke.*may have arrived[^]*memoryctl clone/,
    );
    expect((await inject(receiver)).injected).toEqual([]);
    expect([writes.length, donorItems(await nextInput(receiver)).length]).toEqual([1, 1]);
  });
});

/** Puts a relay before the daemon that hangs up instead of passing on the answer to an injection. Returns those. */
async function breakAtWrite(link) {
  const [real, writes] = [fs.realpathSync(link), []];
  const relay = http.createServer();
  new WebSocketServer({ server: relay }).on('connection', (client) => {
    const daemon = new WebSocket(`ws+unix://${real}:/`, { perMessageDeflate: false });
    const opened = once(daemon, 'open');
    let write;
    client.on('message', async (data) => {
      const message = JSON.parse(data);
      if (message.method === 'thread/inject_items') write = message;
      await opened;
      daemon.send(String(data));
    });
    daemon.on('message', (data) => {
      if (!write || JSON.parse(data).id !== write.id) return client.send(String(data));
      writes.push(write);
      client.terminate();
    });
    client.on('close', () => daemon.close());
  });
  fs.rmSync(link);
  await once(relay.listen(link), 'listening');
  onTestFinished(() => void relay.close());
  return writes;
}

test.for([
  ['Claude Code', 'claude', Claude, claudeSay],
  ['pi', 'pi', Pi, plainSay],
  ['OpenCode 1', 'opencode', OpenCode, plainSay],
  ['OpenCode 2', 'opencode', OpenCode2, plainSay],
  ['Gemini CLI', 'gemini', Gemini, plainSay],
  ['Copilot CLI', 'copilot', Copilot, plainSay],
])('%s gets a summary from its next hook, once, and keeps it, as does a later fork', async ([, host, driver, say]) => {
  account = new Account({ files: { 'notes.md': '## Notes\n- The keys rotate on Fridays (FACT-donor).\n' } });
  memoryctl = new Memoryctl(account);
  const program = await driver.setUp(account);
  onTestFinished(() => program.quit?.());
  await memoryctl.text('setup', host);
  const receiver = await program.startThread();
  const turn = async (text, thread = receiver) => JSON.stringify((await thread.turn(text, [say('Done.')]))[0].input);
  await turn('I work on refunds.');
  await memoryctl.text('import', 'notes.md', '--thread', 'notes');
  const { injected } = await memoryctl.json('inject', 'notes@latest', '--into', receiver.id);
  expect(await turn('Go on.')).toMatch(new RegExp(`FACT-donor.*You are still ${host}`));
  expect((await turn('And now?')).match(/FACT-donor/g)).toHaveLength(1);
  expect(await memoryctl.json('states', '--thread', receiver.id)).toMatchObject([{ ref: injected[0], number: null }]);
  expect((await memoryctl.history(receiver.id)).userMessages).toEqual(receiver.history.userMessages);

  const fork = await receiver.fork();
  expect((await turn('Try another way.', fork)).match(/FACT-donor/g)).toHaveLength(1);
  expect(await memoryctl.json('inject', 'notes@latest', '--into', fork.id)).toMatchObject({ skipped: injected });
});
