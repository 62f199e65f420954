import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { stripControls } from '../../src/core/frame.js';
import { isCheck } from '../../src/filters/checks/steps.js';
import { decideVerdict } from '../../src/filters/verdict.js';

const judge = (command, exitCode, output) =>
  decideVerdict({ type: 'command', id: '', at: null, command, exitCode }, output);

test.each([
  ['vitest run', ' Test Files  1 failed | 2 passed (3)\n      Tests  8 passed (8)', 'failed'],
  ['vitest run', '      Tests  8 passed (8)\n     Errors  1 error', 'failed'],
  ['jest', 'Test Suites: 1 failed, 2 passed, 3 total\nTests:       8 passed, 8 total', 'failed'],
  ['pytest', '== 8 passed, 1 error in 0.1s ==', 'failed'],
  ['rspec', 'Finished in 1 second\n8 examples, 0 failures, 1 error occurred outside of examples', 'failed'],
  ['rake test', '8 runs, 9 assertions, 0 failures, 1 errors, 0 skips', 'failed'],
  ['mix test', '1 doctest, 8 tests, 2 failures', 'failed'],
  ['deno test', 'FAILED | 7 passed | 1 failed (9ms)', 'failed'],
  ['pest', '  Tests:    1 failed, 7 passed (9 assertions)', 'failed'],
  ['sbt test', '[error] Failed: Total 8, Failed 1, Errors 0, Passed 7', 'failed'],
  ['turbo run test', 'api:test: Tests:       1 failed, 7 passed, 8 total', 'failed'],
  ['./checks', '8 specs, 1 failure', 'failed'],
  ['npm run typecheck', '> tsc --noEmit\n\nsh: 1: tsc: not found', 'unknown'],
  ['npx tsc', 'This is something else', 'unknown'],
  ['pytest', '', 'unknown'],
  ['pytest', 'Killed', 'unknown'],
  ['pytest', 'no tests ran in 0.01s', 'unknown'],
  ['rspec', 'Finished in 1 second', 'unknown'],
  ['cargo test', '    Finished `test` profile target(s) in 1s\ntest result: ok. 0 passed; 0 failed', 'unknown'],
  ['./deploy', 'done', 'unknown'],
  ['npm run typecheck', '> tsc --noEmit\n', 'passed'],
  ['rspec', '8 examples, 0 failures', 'passed'],
  ['deno test', 'ok | 8 passed | 0 failed (9ms)', 'passed'],
  ['mvn verify', '[INFO] BUILD SUCCESS', 'passed'],
  ['cargo clippy', '    Finished `dev` profile target(s) in 1s', 'passed'],
])('%s behind a pipe, with %j: %s', (command, output, verdict) => {
  expect(judge(`${command} 2>&1 | tail`, 0, output)).toBe(verdict);
});

test.each([
  ["bash -o pipefail -c 'pytest | tail -1'", '', 'passed'],
  ['pytest > log; echo "exit $?"', 'exit 1', 'failed'],
  ['pytest > log; echo "exit $?"', 'exit 0', 'passed'],
  ['pytest 2>&1 | grep passed', ' Tests 8 passed', 'unknown'],
  ['pytest 2>&1 | grep FAILED || true', '', 'unknown'],
  ['go test -run TestNone ./...', 'ok  \tferry\t0.1s [no tests to run]', 'unknown'],
])('%s with exit 0 and %j: %s', (command, output, verdict) => {
  expect(judge(command, 0, output)).toBe(verdict);
});

const OUTPUTS = path.join(import.meta.dirname, '../../fixtures/outputs');
const recorded = fs
  .readdirSync(OUTPUTS, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => ({ name, ...JSON.parse(fs.readFileSync(path.join(OUTPUTS, name, 'case.json'), 'utf8')) }))
  .filter(({ command }) => isCheck(command));

test.each(recorded)('the recorded output $name tells what its exit code does', ({ name, command, exitCode }) => {
  const output = stripControls(fs.readFileSync(path.join(OUTPUTS, name, 'output.txt'), 'utf8'));
  expect(judge(`${command} 2>&1 | cat`, 0, output)).toBe(exitCode === 0 ? 'passed' : 'failed');
});

test('after `set +e`, the exit code of the script says nothing about a check', () => {
  const output = "src/a.ts(1,1): error TS2304: Cannot find name 'x'.\ndone";
  expect(judge('set -e\nset +e\ntsc\necho done', 0, output)).toBe('failed');
  expect(judge('set -e\nset +e\npytest > log\necho done', 0, 'done')).toBe('unknown');
  expect(judge('set -e\npytest > log\necho done', 0, 'done')).toBe('passed');
});

test('after `set +o pipefail`, the exit code of a pipe says nothing about a check', () => {
  expect(judge('set -euo pipefail\nset +o pipefail\npytest | tee log', 0, 'done')).toBe('unknown');
  expect(judge('set -euo pipefail\npytest | tee log', 0, 'done')).toBe('passed');
});
