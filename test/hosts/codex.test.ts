import fs from 'node:fs';
import { expect, test } from 'vitest';
import {
  call,
  cell,
  cellOutput,
  event,
  exec,
  item,
  line,
  meta,
  opaque,
  replied,
  rolloutName,
  text,
  THREAD,
  typed,
  writeRollout,
} from '../support/codex.js';
import { commandsIn, jsonl, newHome, textOf, userTexts } from '../support/home.js';
import { zstd } from '../support/zstd.js';

async function read(lines, more = {}) {
  const home = newHome();
  writeRollout(home, lines, THREAD, more);
  const { skipped } = await home.memory.import();
  const log = await home.memory.log();
  const outputs = await Promise.all(
    log.filter((each) => each.type === 'command').map(async ({ ref }) => textOf(await home.memory.recover(ref))),
  );
  return { home, log, skipped, outputs };
}
const result = (fields) => JSON.stringify({ chunk_id: 'a', ...fields });

test("only events count as the user's words, without an editor's context", async () => {
  const context = item('message', { role: 'user', content: [{ type: 'input_text', text: '<environment_context>…' }] });
  const fromEditor = typed(
    '# Context from my IDE setup:\n\n## Open tabs:\n- a.ts\n\n## My request for Codex:\nrename it\n',
  );
  const { log } = await read([
    context,
    typed('go on'),
    typed('go on'),
    fromEditor,
    event('user_message', { message: '', images: ['data:'] }),
  ]);
  expect(userTexts(log)).toEqual(['go on', 'go on', 'rename it', '[image]']);
});

test('a rollback undoes turns, which stay searchable', async () => {
  const { home, log } = await read([
    typed('keep'),
    typed('try graphql'),
    exec('c1', 'make', 2),
    opaque('A'),
    event('thread_rolled_back', { num_turns: 1 }),
    typed('rest'),
  ]);
  expect(log.map((each) => each.text)).toEqual(['keep', 'rest']);
  expect((await home.memory.recall('graphql')).results).toMatchObject([{ text: 'try graphql', undone: true }]);
});

test('the shell tools of every version are paired with their outputs', async () => {
  const { log, outputs } = await read([
    call(
      'c1',
      'shell',
      { command: ['bash', '-lc', 'make a'] },
      JSON.stringify({ output: 'A', metadata: { exit_code: 3 } }),
    ),
    call(
      'c2',
      'shell',
      { command: ['git', 'commit', '-m', 'two words'] },
      'Exit code: 0\nWall time: 0 seconds\nOutput:\nExit code: 9\n',
    ),
    call('c3', 'shell_command', { command: 'make c' }, 'aborted by user'),
    exec('c1', 'make again, under a reused call id', -1),
  ]);
  expect(commandsIn(log)).toEqual([
    ['make a', 3],
    ["git commit -m 'two words'", 0],
    ['make c', null],
    ['make again, under a reused call id', null],
  ]);
  expect(outputs.slice(0, 3)).toEqual(['A', 'Exit code: 9\n', 'aborted by user']);
});

test('a polled command is one record, completed by a later import', async () => {
  const home = newHome();
  const file = writeRollout(home, [
    typed('go'),
    call(
      'c1',
      'exec_command',
      { cmd: 'make' },
      'Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\none\n',
    ),
  ]);
  const [, running] = await home.memory.log();
  expect(running).toMatchObject({ exitCode: null, status: 'not seen to end' });
  fs.appendFileSync(
    file,
    jsonl(
      call(
        'c2',
        'write_stdin',
        { session_id: 7 },
        'Wall time: 1 seconds\nProcess exited with code 2\nOutput:\nE_SKEW\n',
      ),
    ),
  );
  expect((await home.memory.log()).slice(1)).toMatchObject([{ ref: running.ref, exitCode: 2 }]);
  expect(textOf(await home.memory.recover(running.ref))).toBe('one\nE_SKEW\n');
  expect((await home.memory.recall('E_SKEW')).results).toMatchObject([{ ref: running.ref }]);
});

test('commands in code cells are found without running the script', async () => {
  const { log, outputs } = await read([
    cell('c1', 'const pkg = "./cart"; const r = await tools.exec_command({ cmd: `go vet ${pkg}` }); text(r.output)', [
      'vet says',
    ]),
    cell('c2', 'for (const r of await Promise.all(["a", "b"].map((cmd) => tools.exec_command({ cmd })))) text(r)', [
      result({ exit_code: 0, output: 'A' }),
      result({ exit_code: 1, output: 'B' }),
    ]),
    cell('c3', '// tools.exec_command({ cmd: "no" })\ntext("tools.exec_command({cmd: \'no\'})")', ['x']),
    cell('c4', 'tools.exec_command({ cmd: "does not parse"', ['SyntaxError'], 'failed'),
    cell('c5', 'text(await tools.exec_command({ cmd: "slow" }))', [], 'running with cell ID 4'),
    call('c6', 'wait', { cell_id: '4' }, cellOutput([result({ exit_code: 5, output: 'late' })])),
  ]);
  expect(commandsIn(log)).toEqual([
    ['go vet ./cart', null],
    ['a', 0],
    ['b', 1],
    ['slow', 5],
  ]);
  expect(outputs).toEqual(['vet says', 'A', 'B', 'late']);
});

test('in a paginated file, a cell whose command ends later is not listed twice', async () => {
  const ended = event('item_completed', {
    item: {
      type: 'CommandExecution',
      id: 'exec-1',
      command: ['bash', '-lc', 'make'],
      exit_code: 2,
      aggregated_output: 'all',
    },
  });
  const { log, outputs } = await read(
    [cell('c1', 'text((await tools.exec_command({ cmd: "make" })).output)', ['so far']), ended],
    { history_mode: 'paginated' },
  );
  expect([commandsIn(log), outputs]).toEqual([[['make', 2]], ['all']]);
});

test("states keep the host's numbers, and equal content does not make two states one", async () => {
  const { home } = await read([
    opaque('A'),
    opaque('A'),
    opaque(''),
    text('notes'),
    opaque('B', { window_number: 40 }),
    text('more'),
  ]);
  expect((await home.memory.states()).map(({ number, kind }) => `${number} ${kind}`)).toEqual([
    '1 opaque',
    '2 opaque',
    '3 unreadable',
    '4 text',
    '40 opaque',
    '41 text',
  ]);
});

test('a broken line is reported with file and line, and the rest imports', async () => {
  const { log, skipped } = await read([
    typed('one'),
    '{"timestamp":"2026',
    line('compacted', null),
    line('from_the_future', {}),
    typed('two'),
  ]);
  expect(userTexts(log)).toEqual(['one', 'two']);
  expect(skipped).toMatchObject([
    { file: expect.stringContaining(THREAD), line: 3 },
    { line: 4, reason: 'the compacted record has no payload' },
  ]);
});

test('a legacy fork shares the records that it copied, though their times were restamped', async () => {
  const home = newHome();
  const history = () => [typed('one'), replied('done'), opaque('A')];
  writeRollout(home, history());
  writeRollout(home, [meta(home.cwd), ...history(), typed('two')], THREAD.replace(/c0$/, 'f0'));
  expect(await home.memory.import()).toMatchObject({ threads: 2, messages: 3, states: 1 });
});

test('archiving and compressing a rollout adds nothing', async () => {
  const home = newHome();
  const file = writeRollout(home, [typed('one'), opaque('A')]);
  await home.memory.import();
  home.write(`codex/archived_sessions/${file.split('/').at(-1)}.zst`, zstd(fs.readFileSync(file)));
  fs.rmSync(file);
  expect(await home.memory.import()).toMatchObject({ threads: 0, messages: 0, states: 0, skipped: [] });
  const other = newHome({ env: { CODEX_HOME: home.env.CODEX_HOME } });
  expect(await other.memory.log({ thread: THREAD })).toEqual(await home.memory.log());
});

test('call ids that a provider repeats do not join different commands', async () => {
  const home = newHome();
  const id = 'functions.exec_command:0';
  writeRollout(home, [exec(id, 'one', 0), exec(id, 'two', 1)]);
  writeRollout(home, [meta(home.cwd), exec(id, 'three', 2)], THREAD.replace(/c0$/, 'f0'));
  expect(commandsIn(await home.memory.log({ thread: 'c0' }))).toEqual([
    ['one', 0],
    ['two', 1],
  ]);
  expect(commandsIn(await home.memory.log({ thread: 'f0' }))).toEqual([['three', 2]]);
});

test('a status is read past a repeated command, and never out of what a script printed', async () => {
  const { log } = await read([
    call(
      'c1',
      'exec_command',
      { cmd: 'a\nb' },
      "Command: sh -c 'a\nb'\nChunk ID: 1\nProcess exited with code 2\nOutput:\n",
    ),
    call('c2', 'exec_command', { cmd: 'git push' }, 'exec command rejected by user'),
    cell('c3', 'text((await tools.exec_command({ cmd: "cat result.json" })).output)', [
      result({ exit_code: 3, output: '' }),
    ]),
  ]);
  expect(commandsIn(log)).toEqual([
    ['a\nb', 2],
    ['cat result.json', null],
  ]);
});

test('the first rollouts, with bare lines and no events, are read too', async () => {
  const home = newHome();
  const message = (role, text) => ({ type: 'message', role, content: [{ type: 'input_text', text }] });
  const header = { id: THREAD, timestamp: '2025-08-19T00:00:00Z', instructions: null };
  const context = message('user', `<environment_context>\n<cwd>${home.cwd}</cwd>`);
  home.write(
    rolloutName(),
    jsonl([
      header,
      { record_type: 'state' },
      context,
      message('user', 'build it'),
      ...exec('c1', 'make', 2).map((each) => each.payload),
      message('assistant', 'it fails'),
    ]),
  );
  expect((await home.memory.log()).map((each) => each.text ?? each.exitCode)).toEqual(['build it', 2, 'it fails']);
});
