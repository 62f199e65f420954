import fs from 'node:fs';
import { expect, test } from 'vitest';
import { maskStream } from '../../src/core/redact-stream.js';
import { findSecrets, maskLines, maskSecrets } from '../../src/core/redact.js';
import { madeUpKey } from '../support/keys.js';

/** One text a line, with `⏎` for a line break. */
const read = (name) =>
  fs
    .readFileSync(new URL(`../../fixtures/secrets/${name}.txt`, import.meta.url), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => line.replaceAll('⏎', '\n'));
const MADE_UP = {
  word: () => 'vurqzelbaxom',
  password: () => 'Plorvex47',
  lower: () => 'harb0ur2031',
  small: () => 'gxrb0pniy6vapibkrxffn7xm',
  base32: () => '3SLVJWVDZPHFRGWA2TATQMAW',
  hex: (length) => '7c1e9b4f0a6d3852e'.repeat(8).slice(0, length),
  token: (length) => 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7'.repeat(8).slice(0, length),
};

test('a secret is masked in each of its forms', () => {
  const shown = read('forms').filter((form) => {
    const [slot, kind, length] = [...form.matchAll(/\{(word|password|small|base32|lower|hex|token)(\d*)\}/g)][0];
    const secret = MADE_UP[kind](Number(length));
    return maskSecrets(form.replace(slot, secret)).includes(secret.slice(-9));
  });
  expect(shown).toEqual([]);
});

test('code, hashes and talk about secrets are left alone', () => {
  expect(read('plain').map(maskSecrets)).toEqual(read('plain'));
});

const key = madeUpKey();
const keyLines = key.trim().split('\n');
const body = keyLines.slice(1, -1);
const linesShown = (text, lines = body) => lines.filter((line) => text.includes(line.slice(1, 21)) && line.length > 8);
/** Keys whose last lines have every length, and one with a line that reads like a path. */
const keys = [
  ...Array.from({ length: 192 }, (_, seed) => madeUpKey({ seed, bytes: 1160 + (seed % 48) })),
  key.replace(body[10], 'z1DOZvuPTLrAl/+8/HktUGh/GqzTf/GA/tT52RhY/t76AJnk+m8BVe3Bn62jQDYy'),
].map((each) => each.trim().split('\n'));

const logJson = (line) => JSON.stringify({ log: `${line}\n`, stream: 'stdout' });

test.each([
  ['a path', (line) => `deploy/Keys/production/id.pem:${line}`],
  ['a time', (line) => `2026-03-04T05:06:07.1234567Z ${line}`],
  ['a container', (line) => `web-1  | [INFO] ${line}`],
  ['git blame', (line, n) => `^4be19d0 (Ann Lee 2026-03-04 05:06:07 +0100 ${n}) ${line}`],
  ['a JSON log', logJson],
  ['a field after it', (line) => JSON.stringify({ msg: line, level: 'Info' })],
  ['a padded box', (line) => `║ ${line.padEnd(70)} ║`],
  ['the mark of cat -A', (line) => `${line}^M$`],
  ['a table', (line, n) => `│ ${n} │ ${line} │`],
])('a private key is masked with %s on each line', (_, wrap) => {
  for (const pem of keys) {
    const lines = [...pem.map(wrap), 'Done in 3s'];
    expect(linesShown(maskSecrets(lines.join('\n')), pem.slice(1, -1))).toEqual([]);
    const masked = maskLines(lines);
    expect(linesShown(masked.join('\n'), pem.slice(1, -1))).toEqual([]);
    expect([masked.length, masked.at(-1)]).toEqual([lines.length, 'Done in 3s']);
  }
});

test.each([
  ['without its header', (pem) => pem.slice(9).join('\n')],
  ['without its header, in a JSON log', (pem) => pem.slice(9).map(logJson).join('\n')],
  ['without header and footer', (pem) => pem.slice(1, -1).join('\n')],
  ['without its footer, after a path', (pem) => `keys/id:${pem.slice(0, -1).join('\nkeys/id:')}`],
  ['without its header and its end', (pem) => pem.slice(1, -2).join('\n')],
  ['with empty lines between its lines', (pem) => pem.join('\n\n\n')],
  ['on one line', (pem) => pem.join(' ')],
])('a private key is masked %s', (_, write) => {
  expect(keys.flatMap((pem) => linesShown(maskSecrets(write(pem)), pem.slice(1, -1)))).toEqual([]);
});

test('the secrets of a text are given without what announces them', () => {
  // A plus sign at the start of a line may be a diff's.
  const lines = body.map((line) => line.replace(/^\+/, ''));
  expect(findSecrets(`DB_PASSWORD=Plorvex47 make\n${key}`)).toEqual(['Plorvex47', ...lines]);
});

test('a stream is masked wherever its parts end, and other lines pass byte for byte', () => {
  const filler = Buffer.from('\x1b[1mcaf\xe9\x1b[0m\r\n'.repeat(997), 'latin1');
  const whole = Buffer.concat(
    Array(60)
      .fill([filler, Buffer.from(key)])
      .flat(),
  );
  const parts = Array.from({ length: whole.length / 7001 + 1 }, (_, n) => whole.subarray(n * 7001, (n + 1) * 7001));
  const hidden = Buffer.from(`${maskLines(keyLines).join('\n')}\n`);
  expect(Buffer.concat([...maskStream(parts)]).equals(Buffer.concat(Array(60).fill([filler, hidden]).flat()))).toBe(
    true,
  );
});
