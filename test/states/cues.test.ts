import { expect, it } from 'vitest';
import { cueWeight } from '../../src/states/cues.js';

it.each([
  'no mocks for the database please, use the test container',
  'The mobile app has to keep working.',
  'Don’t touch the vendored code',
  'from now on run the linter first',
  'hold on, I push myself',
  'I prefer tabs',
  '不要修改旧文件',
])('finds a rule in %j', (said) => expect(cueWeight(said)).toBeGreaterThan(1));

it.each([
  'continue',
  "I don't know",
  'never mind',
  'it never worked',
  'see `must_not_fail`',
  '```\nnever do this\n```',
  '',
])('finds none in %j', (said) => expect(cueWeight(said)).toBe(0));

it('ranks a rule over a preference over a question', () => {
  expect(cueWeight('Never push.')).toBeGreaterThan(cueWeight('I prefer rebasing.'));
  expect(cueWeight('I prefer rebasing.')).toBeGreaterThan(cueWeight('Must we always rebase?'));
});
