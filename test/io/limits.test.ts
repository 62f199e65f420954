import fs from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { spoolStream } from '../../src/import/spool.js';
import { readJsonLines } from '../../src/io/json-lines.js';
import { readStreamText } from '../../src/io/text.js';
import { jsonl, newHome, user, userTexts } from '../support/home.js';
import { zstd } from '../support/zstd.js';

/** A zstd frame of blocks that each repeat one byte 128 Ki times, with a window of 2 to the power of `windowLog`. */
function repeating(byte, blocks, windowLog = 21) {
  const block = (last) => Buffer.from([2 | Number(last), 0, 0x10, byte]);
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) << 3]);
  return Buffer.concat([header, ...Array.from({ length: blocks }, (_, index) => block(index === blocks - 1))]);
}

function endless(text) {
  const chunk = Buffer.from(text.repeat(1 << 18));
  return Readable.from(
    (function* () {
      for (;;) yield chunk;
    })(),
  );
}

test.each([
  ['a gigabyte of letters', repeating(97, 8192), /input: .* expands past the limit .* zstd -d/],
  ['a gigabyte of line breaks', repeating(10, 8192), /expands past the limit/],
  ['a window of a gigabyte', repeating(97, 8, 30), /window over the limit/],
  ['gzip', gzipSync(jsonl([user('hello')])), /input: .* gunzip/],
])('compressed input with %s is refused by cause', async (_, data, cause) => {
  const home = newHome();
  await expect(home.memory.import([home.write('input', data)])).rejects.toThrow(cause);
});

test('a compressed file of 80 MB that shrank a hundredfold is read whole', () => {
  const lines = Array.from({ length: 20_000 }, (_, index) => ({ index, text: `line ${index * 7919} `.repeat(290) }));
  const packed = zstd(jsonl(lines));
  expect(packed.length).toBeLessThan(800_000);
  let read = 0;
  for (const { value } of readJsonLines(newHome().write('input', packed))) read += Number(value.index === read);
  expect(read).toBe(lines.length);
});

test('an endless stream is given up', async () => {
  expect(await readStreamText(endless('y\n'), 1 << 20)).toBeNull();
  await expect(spoolStream(endless('y\n'), 'stdin', newHome().write('copy', ''))).rejects.toThrow(/stdin .* 64 MiB/);
});

test('a folder is read at any depth and once, whatever links it has, and what is passed over is reported', async () => {
  const home = newHome();
  home.write(`logs/${'down/'.repeat(20)}a.jsonl`, jsonl([user('deep', { thread: 't' })]));
  home.write('elsewhere/b.jsonl', jsonl([user('linked', { thread: 't' })]));
  home.write('beside.jsonl', jsonl([user('not asked for', { thread: 't' })]));
  const packed = home.write('logs/old.jsonl.gz', gzipSync('{}'));
  const logs = path.join(home.root, 'logs');
  const links = { a: '.', b: '.', c: 'down', up: '..', out: '../elsewhere', circle: 'circle' };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, path.join(logs, name));
  fs.symlinkSync('../logs', path.join(home.root, 'elsewhere/back'));
  expect(await home.memory.import([logs])).toMatchObject({ messages: 2, skipped: [{ file: packed }] });
  expect(userTexts(await home.memory.log({ thread: 't' }))).toEqual(['deep', 'linked']);
  expect(home.warnings).toEqual([]);
});

test('a record that nothing tells from one of an earlier file is counted, and moves no other', async () => {
  const home = newHome();
  const part = (name, ...texts) => home.write(name, jsonl(texts.map((text) => user(text, { thread: 't' }))));
  await home.memory.import([part('1.jsonl', 'go on', 'one')]);
  expect(home.warnings).toEqual([]);
  expect(await home.memory.import([part('2.jsonl', 'two', 'go on')])).toMatchObject({ messages: 1 });
  expect(home.warnings).toEqual([expect.stringMatching(/1 record that the thread already has.*2\.jsonl:2/)]);
  expect(await home.memory.import([path.join(home.root, '2.jsonl')])).toMatchObject({ messages: 0 });
  expect(userTexts(await home.memory.log({ thread: 't' }))).toEqual(['go on', 'one', 'two']);
});

test('a file that is imported again, grown or not, gives no warning, unless it was written anew', async () => {
  const home = newHome();
  const load = (...texts) => home.memory.import([home.write('log.jsonl', jsonl(texts.map((text) => user(text))))]);
  await load('go on', 'one');
  await load('go on', 'one');
  await load('go on', 'one', 'two');
  expect(home.warnings).toEqual([]);
  await load('three', 'go on');
  expect(home.warnings).toEqual([expect.stringMatching(/1 record .*log\.jsonl:2/)]);
});

test('the MCP server says why it stops at an overlong line', () => {
  const { status, stderr } = newHome().cli(['mcp'], { input: 'a'.repeat((10 << 20) + 1) });
  expect([status, stderr]).toEqual([2, expect.stringContaining('MCP message on stdin is longer than')]);
});

test('forget says where --text is read from when it is given as an argument', () => {
  const { status, stderr } = newHome().cli(['forget', '--text', 'open sesame', '--yes'], { input: '' });
  expect([status, stderr]).toEqual([2, expect.stringContaining('not from an argument')]);
});

test('an oversized config.toml is named as such, and the command still runs', async () => {
  const home = newHome();
  home.write(path.relative(home.root, path.join(home.env.MEMORYCTL_HOME, 'config.toml')), '#'.repeat(2 << 20));
  expect((await home.memory.filter('hello\n')).text).toContain('hello');
  expect(home.warnings).toEqual([expect.stringMatching(/config\.toml: it is over the size limit of 1 MiB/)]);
});
