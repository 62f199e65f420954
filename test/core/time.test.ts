import { expect, test } from 'vitest';
import { parseTime, parseTimeOrAge } from '../../src/core/time.js';

const TEN = Date.UTC(2026, 7, 19, 10);

test.each([
  '2026-08-19T10:00:00Z',
  '2026-08-19 10:00',
  ' 2026/8/19 10:00:00.000000 ',
  '2026-08-19T12:00:00+02:00',
  '2026-08-19 05:00 -0500',
  '20260819T100000Z',
  '19.08.2026 10:00',
  '8/19/2026 10:00 AM',
  'Wed, 19 Aug 2026 10:00:00 GMT',
  'August 19th, 2026 at 10:00',
  TEN,
  TEN / 1000,
  String(TEN / 1000),
])('reads %s', (value) => {
  expect(parseTime(value)).toBe(TEN);
});

test.each(['01/02/2026', '2026-02-30', '2026-13-01', 'soon', 'build 2026', '', null])('refuses %s', (value) => {
  expect(parseTime(value)).toBeNull();
});

test('an age counts back from now', () => {
  expect(['90m', '1.5 hours ago', '2026-08-19T08:30Z'].map((text) => parseTimeOrAge(text, TEN))).toEqual(
    Array(3).fill(TEN - 90 * 60_000),
  );
});
