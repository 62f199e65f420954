// Work that grows faster than the input would run into the test's time limit.
import { describe, expect, test } from 'vitest';
import { maskSecrets } from '../../src/core/redact.js';
import { findLostItems } from '../../src/merge/lost.js';
import { diffStates } from '../../src/merge/diff.js';
import { filler, mergeAll, placed, summary, text } from '../merge/build.js';

const LAST = 'Docs are written.';

test.each([
  'a',
  ' ',
  'token=',
  'token="',
  'password: ',
  'sk-',
  'eyJ',
  'x://a:',
  'mysql ',
  'curl -u ',
  'cookie: a=',
  'cookie: a=b; ',
  'password a1 ',
  'key=a1|',
  ' -u a -p ',
  'echo ',
  'sk-ant-1',
  'a:b@',
  'password,x1\n',
  '-----END PRIVATE KEY-----',
  'MHcCAQEEI',
  `-----BEGIN PRIVATE KEY-----${' '.repeat(90)}`,
])('masking copes with one line of %j', (unit) => {
  const line = unit.repeat(1e6 / unit.length);
  expect(maskSecrets(line).length).toBeLessThanOrEqual(line.length);
});

describe('merging', () => {
  test('copes with 500 summaries', () => {
    const steps = Array.from({ length: 500 }, (_, at) =>
      summary({ Constraints: [`Never edit src/frozen${at}.ts`], Notes: filler(`topic${at}`, 100) }),
    );
    expect(mergeAll(steps).bytes).toBeLessThanOrEqual(32_000);
  });

  test.each(['a', 'a ', 'a/', '`', ' ', '*', 'removed aB, ', 'user said no '])('copes with one line of %j', (unit) => {
    const line = `x ${unit.repeat(1.5e6 / unit.length)} y`;
    expect(mergeAll([line, LAST]).bytes).toBeLessThanOrEqual(32_000);
    expect(() => [findLostItems(placed(line, LAST)), diffStates(text(line), text(LAST))]).not.toThrow();
  });
});
