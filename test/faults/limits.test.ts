import fs from 'node:fs';
import { expect, test } from 'vitest';
import { exec, item, meta, rolloutName, typed, writeRollout } from '../support/codex.js';
import { jsonl, newHome, textOf, user, userTexts } from '../support/home.js';
import { noise } from '../support/store.js';

const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

test('a line of 5 MB is read; one over 64 MiB is reported by name, wherever it stands', async () => {
  const home = newHome();
  const [output, huge] = [noise(1, 5e6), JSON.stringify(typed('x'.repeat(64 << 20)))];
  const file = writeRollout(home, [exec('c1', 'cat big', 0, output), huge, typed('after')]);
  fs.appendFileSync(file, huge);
  const reason = expect.stringContaining('limit of 64 MiB');
  expect((await home.memory.import()).skipped).toMatchObject([4, 6].map((line) => ({ line, reason })));
  const log = await home.memory.log();
  expect([textOf(await home.memory.recover(log[0].ref)) === output, userTexts(log)]).toEqual([true, ['after']]);
});

test('JSON may be nested 256 deep, and deeper is refused by name', async () => {
  const home = newHome();
  const record = (depth) => `${JSON.stringify(user(`depth ${depth}`)).slice(0, -1)},"extra":${nested(depth - 1)}}`;
  const { skipped } = await home.importRecords([record(256), record(257), record(3e6)]);
  expect(skipped).toMatchObject([2, 3].map((line) => ({ line, reason: expect.stringContaining('256 levels') })));
  expect(userTexts(await home.memory.log())).toEqual(['depth 256']);
  const bundle = `{"schemaVersion":1,"kind":"memoryctl.bundle","parts":${nested(1e5)}}`;
  for (const text of [nested(1e6), `[${record(1e5)}]`, `{"type":"compaction","extra":${nested(1e5)}}`, bundle])
    await expect(home.memory.import([home.write('deep.json', text)])).rejects.toThrow(/limit of 256 levels/);
});

test('deep JSON or JavaScript inside a string does not stop an import', async () => {
  const home = newHome();
  const call = item('function_call', { call_id: 'c1', name: 'mcp__a__b', arguments: `{"a":${nested(1e5)}}` });
  const cell = item('custom_tool_call', { call_id: 'c2', name: 'exec', input: `tools.exec_command(${nested(1e5)})` });
  const outputs = ['c1', 'c2'].map((call_id) => item('function_call_output', { call_id, output: nested(1e5) }));
  writeRollout(home, [call, cell, outputs, typed('after')]);
  expect(userTexts(await home.memory.log())).toEqual(['after']);
});

test('a query may be 32 KiB long, and a longer one is refused by name', async () => {
  const home = newHome();
  await home.importRecords([user('never touch migrations')]);
  expect((await home.memory.recall('migrations '.repeat(2978))).results).toHaveLength(1);
  await expect(home.memory.recall('migrations '.repeat(2980))).rejects.toThrow(/limit of 32 KiB/);
});

test('a device is refused', async () => {
  await expect(newHome().memory.import(['/dev/zero'])).rejects.toThrow('/dev/zero is a device');
});

test('a rollout is imported in a heap of a quarter of its size', () => {
  const home = newHome();
  const file = home.write(rolloutName(), jsonl([meta(home.cwd)]));
  const output = 'a line of a source file\n'.repeat(8000);
  for (let n = 0; n < 1000; n++)
    fs.appendFileSync(file, jsonl([typed(`ask ${n}`), ...exec(`c${n}`, `cat f${n}.ts`, 0, n + output)]));
  const env = { ...home.env, NODE_OPTIONS: '--max-old-space-size=48' };
  expect(fs.statSync(file).size).toBeGreaterThan(4 * 48e6);
  expect(JSON.parse(home.cli(['import', '--json'], { env }).stdout)).toMatchObject({ messages: 1000, commands: 1000 });
});
