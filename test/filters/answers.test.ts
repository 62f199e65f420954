import { describe, expect, it } from 'vitest';
import { filterOutput } from '../../src/filters/filter.js';
import { sampleOutput } from '../../src/filters/sample.js';

const filter = (output, command, exitCode = 0, more = {}) =>
  filterOutput(sampleOutput(output), { command, exitCode, ...more });
const numbers = (count) => Array.from({ length: count }, (_, at) => at);
const rows = (count, row) => numbers(count).map(row).join('\n');
const berth = (at) => ({ id: at, name: `berth ${at}`, depth: at % 9, open: true });
const patch = (hunks) =>
  `diff --git a/fares.py b/fares.py\nindex 1a2b3c4..5d6e7f8 100644\n--- a/fares.py\n+++ b/fares.py\n${rows(hunks, (at) => `@@ -${at}0,7 +${at}0,7 @@\n${rows(6, (line) => `     unchanged_${line} = lookup_fare(route, ${at})`)}\n-    fare_${at} = 1\n+    fare_${at} = 2`)}`;

describe('what was asked for passes whole', () => {
  it.each([
    [
      'a table',
      './berths',
      `NAME          STATE     DEPTH\n${rows(200, (at) => `berth-${at}     ${at === 7 ? 'FAILED' : 'free'}      9`)}`,
    ],
    [
      'a query',
      'psql -c "table berths"',
      ` id | name\n----+------\n${rows(300, (at) => ` ${at} | north berth ${at}`)}\n(300 rows)`,
    ],
    ['CSV', './export', rows(300, (at) => `${at},"berth, north",free`)],
    ['a search in one file', 'grep -n fare fares.py', rows(150, (at) => `${at}:    fare_${at} = base_fare * ${at}`)],
    ['JSON', 'curl -s localhost/berths', JSON.stringify(numbers(80).map(berth), null, 2)],
    ['JSON on one line', 'curl -s localhost/berths', JSON.stringify(numbers(120).map(berth))],
    ['a patch', 'git diff', patch(24)],
    ['the modest output of any script', './report.sh', rows(100, (at) => `berth ${at} is free all week`)],
  ])('%s', (_, command, output) => {
    expect(output.length).toBeGreaterThan(2000);
    expect(filter(output, command)).toMatchObject({ text: output, cuts: [] });
  });

  it('unless a budget or a focus asks for less', () => {
    const table = rows(100, (at) => `berth-${at}     ${at === 50 ? 'dredging' : 'free'}      9`);
    expect(filter(table, './berths', 0, { budget: 50 }).text.length).toBeLessThanOrEqual(200);
    expect(filter(table, './berths', 0, { focus: 'dredging' }).keptLines).toBeLessThan(20);
  });

  it('and a larger patch keeps every changed line that fits', () => {
    const { text } = filter(patch(80), 'git diff');
    expect(text.match(/^[-+] +fare_/gm)).toHaveLength(160);
  });
});

describe('a JSON test report', () => {
  const message = 'expected 12 seats, got 11';
  const tests = (passed, failed) => numbers(60).map((at) => (at === 31 ? failed : passed)(`books trip ${at}`));
  const REPORTS = {
    jest: {
      testResults: [
        {
          name: 'trips.test.js',
          status: 'failed',
          assertionResults: tests(
            (fullName) => ({ fullName, status: 'passed', failureMessages: [] }),
            (fullName) => ({ fullName, status: 'failed', failureMessages: [message] }),
          ),
        },
      ],
    },
    playwright: {
      suites: [
        {
          title: 'trips',
          specs: tests(
            (title) => ({ title, tests: [{ results: [{ status: 'passed' }] }] }),
            (title) => ({
              title,
              tests: [{ status: 'unexpected', results: [{ status: 'failed', errors: [{ message }] }] }],
            }),
          ),
        },
      ],
    },
    mocha: {
      tests: tests(
        (fullTitle) => ({ fullTitle, err: {} }),
        (fullTitle) => ({ fullTitle, err: { message } }),
      ),
    },
    rspec: {
      examples: tests(
        (full_description) => ({ full_description, status: 'passed' }),
        (full_description) => ({ full_description, status: 'failed', exception: { message } }),
      ),
    },
  };

  it.each(Object.entries(REPORTS))('of %s keeps the name and the message of what failed', (_, report) => {
    for (const indent of [0, 2]) {
      const { text, failures } = filter(
        `> ferry@1.0.0 test\n\n${JSON.stringify(report, null, indent)}\n`,
        'npm test',
        1,
      );
      expect(text).toContain(`[failed: books trip 31: ${message}]`);
      expect(failures).toEqual(['books trip 31']);
    }
  });

  it('names as many failures as its rule allows, and counts the rest', () => {
    const report = JSON.stringify(
      numbers(60).map((at) => ({ title: `books trip ${at}`, status: 'failed' })),
      null,
      2,
    );
    expect(filter(report, 'npm test', 1).text).toMatch(/books trip 19\]\n\[\+40 more failed\]$/);
  });

  it('of go test names the test, though a pipe hid the status', () => {
    const events = rows(200, (at) =>
      JSON.stringify({ Action: at === 90 ? 'fail' : 'pass', Package: 'ferry', Test: `TestTrip${at}` }),
    );
    expect(filter(events, 'go test -json ./... | tail -200').failures).toEqual(['TestTrip90']);
  });
});

it('text in a code page is shown with replacement characters, and not called binary', () => {
  const russian = Buffer.from('cef8e8e1eae020eaeeece8ebfff6e8e80d0a', 'hex');
  const result = filter(Buffer.concat([Buffer.from('a.cs(4,1): '), russian, russian]), 'msbuild', 1);
  expect(result.text).toMatch(/^a\.cs\(4,1\): \ufffd[^]*not UTF-8/);
});
