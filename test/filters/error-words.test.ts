import { expect, test } from 'vitest';
import { createErrorFinder } from '../../src/filters/error-words.js';

test.each(['Error', 'FAIL', 'warn', 'ERR!', 'no such', 'timed out', '" 502 '])(
  '%s is found at every offset',
  (word) => {
    for (let at = 0; at < 5; at++) {
      const text = `${'.'.repeat(at)}${word}`;
      expect([0, at, at + 1].map(createErrorFinder(text))).toEqual([at, at, -1]);
    }
  },
);

test('a count of none is no trouble, nor is a word that only begins alike', () => {
  expect(createErrorFinder('errors=0 failed: 0 "error":null nothing war " 200 trace')(0)).toBe(-1);
});
