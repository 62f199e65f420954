import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskSecrets } from '../../src/core/redact.js';

// Put together here, so that no scanner takes this file for a leak.
const filler = (length) => 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7'.repeat(8).slice(0, length);

test.each([
  ['token ', `ghp_${filler(36)}`, ' refused'],
  ['', `sk-ant-api03-${filler(60)}`, ''],
  ['key=', `sk-proj-${filler(40)}`, '&x=1'],
  ['', `AKIA${filler(16).toUpperCase()}`, '\n'],
  ['', `eyJ${filler(20)}.eyJ${filler(30)}.${filler(30)}`, ''],
  ['postgres://app:', 'hunter2!', '@db/shop'],
  ['curl -H "Authorization: Bearer ', filler(24), '"'],
  ['export DB_PASSWORD=', 'correcthorse', '\n'],
  ['{"api_key": "', filler(20), '"}'],
  ['mysql --password ', 'letmein', ' shop'],
  ['the password is ', 'Tr0ub4dor', ' for now'],
  ['-----BEGIN RSA PRIVATE KEY-----', `\n${filler(64)}\n${filler(64)}\nAB==`, '\n-----END RSA PRIVATE KEY-----'],
  ['-----BEGIN PRIVATE KEY-----', `\\n${filler(64)}`, ''],
])('masks %s…', (before, secret, after) => {
  expect(maskSecrets(before + secret + after).replace(/\[secret\]|\*\*\*/, '#')).toBe(`${before}#${after}`);
});

test.each([
  'const token = readToken(request);',
  'token: expired',
  'API_KEY=$API_KEY',
  'password = process.env.PASSWORD',
  'max_tokens: 100000',
  'commit 4be19d0c2f7a8b1e3d5f60718293a4b5c6d7e8f9',
  'see task-management-and-scheduling-service',
  'secret: src/auth/secret2.ts:12',
  'the token is refreshed every 15 minutes',
])('leaves alone: %s', (text) => {
  expect(maskSecrets(text)).toBe(text);
});

test('never lengthens a text', () => {
  const piece = fc.constantFrom(
    'password=',
    'x://a:',
    'abc1',
    '@',
    ' ',
    '"',
    'Bearer ',
    'TOKEN=',
    `ghp_${filler(36)}`,
    'é',
  );
  const property = fc.property(
    fc.array(piece, { maxLength: 12 }),
    (pieces) => Buffer.byteLength(maskSecrets(pieces.join(''))) <= Buffer.byteLength(pieces.join('')),
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
