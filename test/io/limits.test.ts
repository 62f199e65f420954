import path from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { spoolStream } from '../../src/import/spool.js';
import { readJsonLines } from '../../src/io/json-lines.js';
import { readStreamText } from '../../src/io/text.js';
import { jsonl, newHome, user } from '../support/home.js';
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
