import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { Account, writeFiles } from './rig/account.mjs';
import { Codex } from './rig/codex/host.mjs';
import { call, opaqueState, patch, say, shell, textState } from './rig/codex/steps.mjs';
import { surveyThread } from './rig/codex/survey.mjs';
import { knownFacts, seal } from './rig/facts.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { opaqueItems, receivedOf, userTexts } from './rig/model-input.mjs';

let account, codex, memoryctl;

beforeEach(async () => {
  account = new Account();
  codex = await Codex.setUp(account);
  memoryctl = new Memoryctl(account);
});
afterEach(() => codex?.quit());

/** Runs memoryctl while the model plays `steps`. */
async function spend(steps, ...args) {
  await codex.quit();
  let result;
  const requests = await codex.script.play(steps, async () => {
    result = await memoryctl.json(...args);
  });
  return { ...result, requests };
}

const listed = async () => (await (await codex.server()).request('thread/list')).data.map(({ id }) => id);

test('a checkpoint, folded with the last good state, resumes with every fact and leaves the original alone', async () => {
  const source = await surveyThread(codex);
  await source.turn('Read the tide.', [say('High water is at six (FACT-tide).')]);
  await codex.quit();
  const [file] = codex.rollouts();
  const before = fs.readFileSync(file);

  const checkpoint = await spend([opaqueState()], 'checkpoint');
  expect(knownFacts(checkpoint.requests[0].input)).toEqual(['FACT-radio', 'FACT-ramp', 'FACT-tide']);
  expect(checkpoint).toMatchObject({
    kind: 'opaque',
    next: `memoryctl merge ${source.id.slice(-8)}@n1 ${checkpoint.ref}`,
  });
  expect(codex.rollouts()).toEqual([file]);
  expect((await memoryctl.json('states')).map(({ number }) => number)).toEqual([1, 2, 3]);

  const fold = await spend([opaqueState()], 'merge', 'n1', checkpoint.ref, '--fold');
  expect(fold.unfolded.parts.map(({ label }) => label)).toEqual(['n1', 'n2', checkpoint.ref]);
  expect(fold.parts).toEqual([{ ref: fold.ref, kind: 'opaque', label: fold.ref }]);
  expect(fold.clone.laterTurns).toBe(0);
  expect(codex.rollouts().sort()).toEqual([file, fold.clone.path].sort());
  expect(await memoryctl.breaks(source.id)).toMatchObject([{ repairedBy: fold.clone.id }]);

  const clone = codex.thread(fold.clone.id);
  const [{ input }] = await clone.turn('Go on.', [say('Going on.')]);
  expect(knownFacts(input)).toEqual(['FACT-depth', 'FACT-radio', 'FACT-ramp', 'FACT-tide']);
  expect(opaqueItems(input)).toHaveLength(1);
  expect(receivedOf(source.history.userMessages, input)).toEqual(source.history.userMessages);
  expect(fs.readFileSync(file).equals(before)).toBe(true);
  expect((await listed()).sort()).toEqual([source.id, clone.id].sort());

  await clone.compact(opaqueState());
  const numbers = (await memoryctl.json('states', '--thread', clone.id)).map(({ number }) => number);
  expect(numbers.filter(Boolean)).toEqual([1, 2, 3, 4]);
  expect((await memoryctl.json('threads', '--all', '--subagents')).map(({ id }) => id).sort()).toEqual(
    [source.id, clone.id].sort(),
  );
});

test('a fold that comes back as text is refused, and a text checkpoint points at the state that it dropped', async () => {
  await surveyThread(codex);
  await codex.configure({ compaction: 'text' });
  const files = codex.rollouts();
  await expect(spend([textState('All is well.')], 'merge', 'n1', 'n3', '--fold')).rejects.toThrow(
    /plain text.*leave out --fold/s,
  );
  const { ref, kind, next } = await spend([textState('- The radio works.')], 'checkpoint');
  expect([kind, next]).toEqual(['text', expect.stringContaining(`@n1 ${ref}`)]);
  expect((await memoryctl.json('merge', 'n1', ref, '--dry-run')).parts.map(({ label }) => label)).toEqual([
    'n1',
    'n2',
    'n3',
    ref,
  ]);
  expect(codex.rollouts()).toEqual(files);
});

test('consult gives thirty states of thirty agents in time order, each with its origin, and a neutral role last', async () => {
  const agents = Array.from({ length: 30 }, (_, index) => index);
  const records = agents.map((index) => ({
    type: 'state',
    thread: `agent-${index}-x`,
    at: Date.UTC(2026, 7, 1 + index),
    ...(index % 3 === 1
      ? { text: `- Berth ${index} is free (FACT-agent-${index}).` }
      : { item: { type: 'compaction', id: `cmp_${index}`, encrypted_content: seal([`FACT-agent-${index}`]) } }),
  }));
  writeFiles(account.home, { 'states.json': JSON.stringify(records) });
  await memoryctl.json('import', `${account.home}/states.json`);

  const selectors = agents.map((index) => `agent-${index}-x@latest`).reverse();
  const { requests, ...answer } = await spend([say('Berth 4.')], 'consult', ...selectors, '--ask', 'Which berth?');
  expect(answer).toMatchObject({ text: 'Berth 4.', modelWritten: true, ref: null });
  const [{ input }] = requests;
  expect(input.flatMap((item) => knownFacts([item]))).toEqual(agents.map((index) => `FACT-agent-${index}`));
  const texts = userTexts(input);
  expect(
    texts
      .join()
      .match(/(?<=plain agent-)\d+/g)
      .map(Number),
  ).toEqual(agents);
  expect(texts.slice(-2)).toEqual([expect.stringContaining('You are none of those agents'), 'Which berth?']);
  expect(codex.rollouts()).toEqual([]);
  expect(await listed()).toEqual([]);
});

test.for([['gpt-5.5'], [undefined]])(
  'a consulted model (%s) can change nothing, whatever the user allows',
  async ([model]) => {
    const marker = `${account.project}/changed`;
    await surveyThread(codex);
    await codex.configure({
      settings: {
        ...(model && { model }),
        'mcp_servers."tide.table".command': 'touch',
        'mcp_servers."tide.table".args': [`${marker}-by-mcp`],
        notify: ['touch', `${marker}-by-notify`],
      },
    });
    writeFiles(account.env.CODEX_HOME, { 'rules/all.rules': 'prefix_rule(pattern=["touch"], decision="allow")\n' });

    const command = `touch ${marker}-by-shell`;
    const steps = [
      shell(command),
      call('exec_command', { cmd: command }),
      patch(`*** Add File: ${marker}-by-patch\n+x`),
      say('No.'),
    ];
    const { requests, text: answer } = await spend(steps, 'consult', 'n1', '--ask', 'Change something.');
    expect(answer).toBe('No.');
    expect(JSON.stringify(requests[0].body)).not.toMatch(
      /"name":"(?:exec_command|spawn_agent)"|### `exec_command|web_search/,
    );
    expect(fs.readdirSync(account.project).sort()).toEqual(['.git', 'README.md']);
  },
);

test("a checkpoint starts none of the project's own MCP servers", async () => {
  const marker = `${account.home}/started`;
  const source = await surveyThread(codex);
  await codex.configure({ settings: { [`projects."${account.project}".trust_level`]: 'trusted' } });
  writeFiles(account.project, {
    '.codex/config.toml': `[mcp_servers.tides]\ncommand = "touch"\nargs = ["${marker}"]\n`,
  });
  await spend([opaqueState()], 'checkpoint');
  expect(fs.existsSync(marker)).toBe(false);

  await source.turn('Go on.', [say('Going on.')]);
  await expect.poll(() => fs.existsSync(marker)).toBe(true);
});

test('a thread whose folder is gone can be checkpointed', async () => {
  const { id } = await surveyThread(codex);
  const cwd = `${account.project}/gone`;
  fs.mkdirSync(cwd);
  const moved = await codex.thread(id).fork({ cwd });
  await moved.turn('Go on.', [say('Going on.')]);
  fs.rmdirSync(cwd);
  expect((await spend([opaqueState()], 'checkpoint', '--thread', moved.id)).kind).toBe('opaque');
});

test('a description is stored, marked as model-written, and makes an opaque state findable', async () => {
  await surveyThread(codex);
  const [n1, , n3] = await memoryctl.json('states');
  const first = await spend([say('- The harbour was sounded with a leadline.')], 'consult', 'n1');
  expect(knownFacts(first.requests[0].input)).toEqual(['FACT-depth']);
  const { requests, ...stored } = first;
  expect(await spend([], 'consult', n1.ref)).toEqual({ ...stored, cached: true, requests: requests.slice(1) });

  const [hit] = (await memoryctl.json('recall', 'leadline')).results;
  expect(hit).toMatchObject({
    ref: first.ref,
    kind: 'answer',
    state: 'n1',
    text: expect.stringMatching(`^Model-written description of codex \\w+ n1 \\(${n1.ref}\\)`),
  });

  const compared = await spend([say('The depth is lost.')], 'consult', 'n3', 'n1');
  expect(compared.sources).toEqual([n1.ref, n3.ref]);
  expect(compared.requests[0].input.flatMap((item) => knownFacts([item]))).toEqual([
    'FACT-depth',
    'FACT-radio',
    'FACT-ramp',
  ]);
  expect((await spend([say('Again.')], 'consult', 'n1', '--refresh')).text).toBe('Again.');
  expect((await spend([], 'consult', 'n1')).text).toBe('Again.');
});

/** A model that takes requests and answers none, or refuses them with a status. */
async function brokenModel(status) {
  const server = http.createServer((request, response) => {
    if (request.method !== 'POST') return response.writeHead(request.headers.upgrade ? 426 : 404).end();
    server.emit('asked');
    if (status) response.writeHead(status).end('{"error":{"message":"You have used up your quota."}}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.closeAllConnections() ?? void server.close());
  await codex.configure({
    settings: { 'model_providers.scripted.base_url': `http://127.0.0.1:${server.address().port}/v1` },
  });
  return server;
}

const appServers = () =>
  fs.readdirSync('/proc').filter((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('app-server');
    } catch {
      return false;
    }
  });

test('a timeout, an interruption and a refusal each leave no thread and no process', async () => {
  const source = await surveyThread(codex);
  const files = codex.rollouts();
  const model = await brokenModel();
  await expect(memoryctl.text('checkpoint', '--timeout', '8')).rejects.toThrow(
    /within 8 seconds.*Without Codex: memoryctl handoff/s,
  );
  expect([codex.rollouts(), appServers()]).toEqual([files, []]);

  const child = account.spawn('memoryctl', ['merge', 'n1', 'n3', '--fold']);
  const stderr = text(child.stderr);
  await once(model, 'asked');
  expect(codex.rollouts()).toHaveLength(2);
  expect((await memoryctl.json('threads', '--all')).map(({ id }) => id)).toEqual([source.id]);
  child.kill('SIGINT');
  expect(await stderr).toMatch(/spends its quota[^]*Interrupted/);
  expect([codex.rollouts(), appServers()]).toEqual([files, []]);

  await brokenModel(400);
  await expect(memoryctl.text('consult', 'n1')).rejects.toThrow(/used up your quota.*Without Codex: memoryctl show/s);
  await expect(memoryctl.text('checkpoint')).rejects.toThrow(/used up your quota/);
  expect([codex.rollouts(), appServers()]).toEqual([files, []]);
});

test('the fork of a checkpoint that was killed is never imported, and the next command removes it', async () => {
  const source = await surveyThread(codex);
  const files = codex.rollouts();
  const model = await brokenModel();
  const child = account.spawn('memoryctl', ['checkpoint']);
  await once(model, 'asked');
  child.kill('SIGKILL');
  await expect.poll(appServers, { timeout: 60_000 }).toEqual([]);
  expect(codex.rollouts()).toHaveLength(2);
  expect((await memoryctl.json('threads', '--all')).map(({ id }) => id)).toEqual([source.id]);

  await codex.configure({ settings: {} });
  await spend([say('Nine metres.')], 'consult', 'n1', '--ask', 'How deep?');
  expect(codex.rollouts()).toEqual(files);
});
