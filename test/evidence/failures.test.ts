import { expect, onTestFinished, test } from 'vitest';
import { checkSteps, failingChecks } from '../../src/evidence/failures.js';
import { findRerun } from '../../src/evidence/find-rerun.js';
import { usualCheck } from '../../src/evidence/usual-check.js';
import { readHistory } from '../../src/store/history.js';
import { openStore } from '../../src/store/open.js';
import { findThread } from '../../src/store/threads.js';
import { prompt, tool, writeSession } from '../support/claude.js';
import { newHome } from '../support/home.js';

const HOUR = 3_600_000;
const GO_RED = '--- FAIL: TestFare (0.00s)\nFAIL\nFAIL\tferry/fares\t0.1s\n';
const GO_GREEN = 'ok  \tferry/fares\t0.1s\nok  \tferry/tides\t0.1s\n';
const GO_BROKEN = '# ferry/fares\nfares/fare.go:9:2: undefined: rate\n';
const PY_RED = 'FAILED tests/test_fares.py::test_child - assert 0\n1 failed, 8 passed in 0.1s\n';
const PY_TWO = `FAILED tests/test_tides.py::test_ebb - assert 0\n${PY_RED}`;
const PY_GREEN = '9 passed in 0.1s\n';
const VITEST_RED = ' FAIL  src/fare.test.ts > halves the fare\n Test Files  1 failed (1)\n      Tests  1 failed (1)\n';
const VITEST_GREEN = ' Test Files  3 passed (3)\n      Tests  9 passed (9)\n';
const TSC_RED = 'src/fare.ts(3,4): error TS2339: No such property.\n';
const LINT_RED = 'fares/fare.go:9:2: rate is unused (unused)\n1 issues:\n';

/** Each session is its runs, as [command, exit code, output], and fields for its lines. Gives the first's thread. */
async function importSessions(...sessions) {
  const home = newHome();
  const ids = sessions.map(({ runs, hoursAgo = 9, ...fields }, number) => {
    const id = `c1a0de00-0000-4000-8000-00000000000${number}`;
    const lines = runs.flatMap(([command, code, output = ''], at) =>
      tool(
        `s${number}t${at}`,
        at ? `s${number}t${at - 1}` : `u${number}`,
        'Bash',
        { command },
        code ? `Exit code ${code}\n${output}` : output,
        { error: code !== 0 },
      ),
    );
    const stamped = [prompt(`u${number}`, null, 'mend it'), ...lines].map((line, at) => {
      const timestamp = new Date(Date.now() - hoursAgo * HOUR + at * 100).toISOString();
      return { ...line, ...fields, sessionId: id, timestamp };
    });
    writeSession(home, stamped, id);
    return id;
  });
  await home.memory.import();
  const store = openStore(home.env.MEMORYCTL_HOME);
  onTestFinished(() => store.close());
  const thread = findThread(store, { host: 'claude', id: ids[0] }).key;
  const failing = () => failingChecks(store, thread).map(({ run }) => run.record.command);
  const commands = readHistory(store, thread, { tags: ['command'] });
  const rerun = (index = 0) => findRerun(store, commands[index], { ...commands[index], thread });
  return { home, store, thread, failing, commands, rerun };
}

const red = (command, output) => [command, 1, output];
const green = (command, output = '') => [command, 0, output];

test.each([
  [red('go test ./fares -run TestFare', GO_RED), green('make test', `go test ./...\n${GO_GREEN}`)],
  [red('go test ./fares', GO_RED), green('mise run test:ci | tail -1', 'ok  \tferry/tides\t0.1s')],
  [red('just test', GO_RED), green('go test ./fares -run Fare', 'ok  \tferry/fares\t0.1s')],
  [red('go test -race ./...', GO_RED), green('env GOCACHE=/tmp/go go test ./... 2>&1 | grep -v ^ok')],
  [red('go test ./...', GO_RED), green('go test ./... >/dev/null && echo FINE; git status', 'FINE\n')],
  [red('go build ./...', GO_BROKEN), green('go test ./fares -run TestFare', 'ok  \tferry/fares\t0.1s')],
  [red('make build', GO_BROKEN), green('go vet ./... 2>&1 | head')],
  [red('mise run lint', `[lint:go] ${LINT_RED}`), green('golangci-lint run ./fares/...', '0 issues.')],
  [red('pytest -q', PY_RED), green('uv run python -m pytest tests/test_fares.py -k child', '1 passed')],
  [red('pytest tests/test_fares.py::test_child -x', PY_RED), green('make test', PY_GREEN)],
  [red('docker compose exec -T api pytest', PY_RED), green("cat > a.py <<'END'\nx = 1\nEND\npytest", PY_GREEN)],
  [red('npx vitest run src/fare.test.ts', VITEST_RED), green('pnpm test 2>&1 | tail -4', VITEST_GREEN)],
  [red('npm run test:e2e', VITEST_RED), green('yarn vitest run fare.test.ts', VITEST_GREEN)],
  [red('npx tsc --noEmit', TSC_RED), green('npm run check', '> check\n> tsc -b && eslint .\n')],
  [red('cargo test -p fares', 'test child ... FAILED\n'), green('cargo nextest run --workspace')],
  [
    red('cargo check', 'error[E0425]: no rate\n --> src/lib.rs:3:1\n'),
    green('cargo test', 'test result: ok. 3 passed;'),
  ],
  [red('./gradlew test --tests FareTest', 'FareTest > child() FAILED\n'), green('./gradlew clean test')],
  [red('mvn -q test -Dtest=FareTest', 'Tests run: 1, Failures: 1, Errors: 0'), green('./mvnw verify')],
  [red('bundle exec rspec spec/fare_spec.rb:12', '1 example, 1 failure'), green('bin/rspec spec/fare_spec.rb')],
  [red('dotnet test --filter Child', '  Failed Fares.Child [2 ms]\nFailed!  - Failed: 1'), green('dotnet test')],
])('%j is settled by %j, for the brief and for freshness', async (failure, pass) => {
  expect((await importSessions({ runs: [failure] })).failing()).toEqual([failure[0]]);
  const { failing, commands, rerun } = await importSessions({ runs: [failure, pass] });
  expect(failing()).toEqual([]);
  expect(rerun()?.rerun.key).toBe(commands[1].key);
});

test.each([
  [red('pytest', PY_RED), green('pytest tests/test_tides.py', PY_GREEN)],
  [red('pytest', PY_RED), green('pytest -k "not child"', PY_GREEN)],
  [red('pytest', PY_RED), green('pytest --ignore tests/test_fares.py', PY_GREEN)],
  [red('pytest', PY_RED), green('pytest', '9 skipped in 0.1s')],
  [red('pytest', PY_RED), green('ruff check .', 'All checks passed!')],
  [red('pytest', PY_RED), green('pytest 2>&1 | tail', 'sh: 1: pytest: not found')],
  [red('pytest', PY_RED), green('git stash && pytest; git stash pop', PY_GREEN)],
  [red('pytest', PY_RED), green('cd .claude/worktrees/b && pytest', PY_GREEN)],
  [red('pytest', PY_RED), green('export FAST=1; pytest', PY_GREEN)],
  [red('GOOS=windows go build ./...', GO_BROKEN), green('GOOS=linux go build ./...')],
  [
    red('go test -run TestFare ./fares', GO_RED),
    green('go test -run TestFare ./fares', 'ok  \tferry/fares\t0.1s [no tests to run]'),
  ],
  [red('go test ./...', GO_RED), green('go test', 'ok  \tferry\t0.1s')],
  [red('go test ./...', GO_RED), green('go test ./... | head -1', 'ok  \tferry/boats\t0.1s')],
  [red('go test ./...', GO_RED), green('make test', 'ok  \tferry/tides\t0.1s')],
  [red('go test -tags e2e ./...', GO_RED), green('go test ./...', GO_GREEN)],
  [red('go vet ./...', 'vet: fares/fare_test.go:3:1: undefined: x'), green('go build ./...')],
  [red('npm run test:e2e', VITEST_RED), green('npm test', VITEST_GREEN)],
  [red('cd api && npm test', VITEST_RED), green('cd web && npm test', VITEST_GREEN)],
  [red('tsc -p api', TSC_RED), green('tsc -p .')],
  [red('node --test', 'not ok 1 - fare'), green('npm run lint || node --test')],
])('%j is not settled by %j', async (failure, pass) => {
  const { failing, rerun } = await importSessions({ runs: [failure, pass] });
  expect(failing()).toEqual([failure[0]]);
  expect(rerun()).toBeUndefined();
});

test.each([
  red('git merge main', 'CONFLICT (content): Merge conflict in a.go'),
  red('gh run view 7 --log-failed', GO_RED),
  red('grep -rn pytest docs'),
  red('go test ./...', `listen tcp 127.0.0.1:0: bind: operation not permitted\n${GO_RED}`),
  red('cd gone && pytest', 'bash: line 1: cd: gone: No such file or directory'),
  red('cd /tmp/probe && go test ./...', GO_RED),
  red('git stash -q && pytest; git stash pop', PY_RED),
  red('go build ./... && ./ferry --fly', 'ferry cannot fly'),
  ['pytest', 127, 'sh: 1: pytest: not found'],
])('%s is not failing', async (...run) => {
  expect((await importSessions({ runs: [run] })).failing()).toEqual([]);
});

test('each problem is listed once, with the tests that still fail', async () => {
  const runs = [
    red('pytest', PY_TWO),
    green('pytest -k ebb', '1 passed'),
    red('make lint && go build ./...', LINT_RED),
    red('golangci-lint run', LINT_RED),
  ];
  const { store, thread } = await importSessions({ runs });
  expect(failingChecks(store, thread).map(({ run, tests }) => [run.record.command, tests])).toEqual([
    ['pytest', ['test_child']],
    ['golangci-lint run', []],
  ]);
});

test('a test that failed stays failing while the code does not compile', async () => {
  const runs = [red('go test ./...', GO_RED), red('go test ./...', GO_BROKEN), green('go build ./...')];
  const { store, thread } = await importSessions({ runs });
  expect(failingChecks(store, thread).map(({ tests }) => tests)).toEqual([['TestFare']]);
});

test('a pass between a stash and its pop settles nothing', async () => {
  const runs = [red('pytest', PY_RED), green('git stash'), green('pytest -q', PY_GREEN), green('git stash pop')];
  const { failing, rerun } = await importSessions({ runs });
  expect([failing(), rerun()]).toEqual([['pytest'], undefined]);
});

test('a failure that passed is fixed though another followed, and is not if it came back', async () => {
  const other = 'FAILED tests/test_tides.py::test_ebb - assert 0\n1 failed in 0.1s';
  const afterPass = (output) =>
    importSessions({ runs: [red('pytest', PY_RED), green('pytest', PY_GREEN), red('pytest -q', output)] });
  const fixed = await afterPass(other);
  expect(fixed.failing()).toEqual(['pytest -q']);
  expect(fixed.rerun()).toMatchObject({ rerun: { passed: true }, laterFailure: { key: fixed.commands[2].key } });
  const back = await afterPass(PY_RED);
  expect(back.rerun()).toEqual({ rerun: expect.objectContaining({ key: back.commands[2].key }) });
});

test.each([
  ['a later thread', { hoursAgo: 1 }, true],
  ['an earlier thread', { hoursAgo: 20 }, false],
  ['the future', { hoursAgo: -20 }, false],
  ['another branch', { hoursAgo: 1, gitBranch: 'tides' }, false],
])('a pass in %s', async (_, fields, settles) => {
  const { failing, rerun } = await importSessions(
    { runs: [red('pytest', PY_RED)], gitBranch: 'main' },
    { runs: [green('pytest', PY_GREEN)], gitBranch: 'main', ...fields },
  );
  expect([failing().length === 0, rerun() !== undefined]).toEqual([settles, settles]);
});

test('no number of later commands hides a failure or a rerun', async () => {
  const fails = (n) => `FAILED tests/test_${n}.py::test_${n} - assert 0\n1 failed`;
  const many = Array.from({ length: 600 }, (_, n) => [
    red(`pytest tests/test_${n}.py`, fails(n)),
    green(`pytest -k test_${n}`, '1 passed'),
  ]);
  const first = [red('./deploy', 'refused'), green('./deploy'), red('pytest -x', PY_RED)];
  const { failing, rerun, commands } = await importSessions({
    runs: [...first, ...many.map(([failure]) => failure), ...many.map(([, pass]) => pass)],
  });
  expect(failing()).toEqual(['pytest -x']);
  expect([rerun(0).rerun.key, rerun(3).rerun.key]).toEqual([commands[1].key, commands[603].key]);
});

test('the usual check is the one that ran most, from its folder, without the steps that change files', async () => {
  const usual = green('rm -rf out && cd api && eslint --fix . && CI=1 pytest -m "not slow" 2>&1 | tail', PY_GREEN);
  const narrow = green('pytest -k child', '1 passed');
  const { store, thread, commands } = await importSessions({ runs: [usual, usual, narrow, narrow, narrow] });
  expect(usualCheck(store, thread)).toMatchObject({
    command: "cd api && CI=1 pytest -m 'not slow'",
    passed: { key: commands[1].key },
  });
});

test.each([
  ['cd api && git pull && make lint && timeout 60 pytest -q 2>&1 | tail -5', 'make lint && pytest -q'],
  ['npm ci && npm run build', 'npm run build'],
  ['.\\gradlew.bat test', './gradlew.bat test'],
  ['go test $(go list ./... | grep -v e2e) # all', 'go test "$(go list ./... | grep -v e2e)"'],
  ['git commit -m "$(cat <<END\ngo test ./...\nEND\n)"', undefined],
  ['pytest --version; npm run test:watch; cargo fmt; ls tests/', undefined],
])('the checks in %j are %j', (command, checks) => {
  expect(checkSteps(command)).toBe(checks);
});
