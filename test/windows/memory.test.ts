import { describe, expect, test } from 'vitest';
import * as codex from '../support/codex.js';
import { jsonl } from '../support/home.js';
import { WindowsUser } from './user.mjs';

/** Stands in for `codex app-server`: it answers a question, and compacts a fork to one line. */
const APP_SERVER = `
  const fs = require('fs');
  const fork = process.env.CODEX_HOME + '\\\\fork.jsonl';
  const send = (message) => console.log(JSON.stringify(message));
  require('readline').createInterface(process.stdin).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    if (id === undefined) return;
    send({ id, result: { thread: { id: 'fork', path: fork } } });
    if (method === 'turn/start')
      send({ method: 'item/completed', params: { item: { type: 'agentMessage', text: 'It was ' + process.argv[2] } } });
    if (method === 'thread/compact/start')
      fs.writeFileSync(fork, JSON.stringify({ type: 'compacted', payload: { message: 'Fares are done.' } }) + '\\n');
    if (method.endsWith('/start') && method !== 'thread/start')
      send({ method: 'turn/completed', params: { threadId: 'fork', turn: { status: 'completed' } } });
  });`;

/** A Codex thread that lost its encrypted memory at its second compaction. */
function userWithThread() {
  const user = new WindowsUser();
  const lines = [
    codex.meta(user.project),
    codex.typed('Never edit the timetable by hand.'),
    ...codex.exec('call_1', 'npm test', 1, 'Error: sonar offline'),
    codex.opaque('c2VhbGVk'),
    codex.typed('Go on with the fares.'),
    codex.text('Working on winter fares.'),
  ];
  user.write(`.${codex.rolloutName()}`, jsonl(lines));
  return user;
}

test('the main job: import, find the loss, recall, merge, and resume the clone from cmd.exe', () => {
  const user = userWithThread();
  expect(user.json(['import'])).toMatchObject({ threads: 1, states: 2, commands: 1, skipped: [] });
  expect(user.json(['status']).threads[0].breaks).toMatchObject([{ kind: 'opaque-dropped', lastGood: 'n1' }]);
  expect(user.json(['recall', 'sonar']).results[0].text).toContain('sonar offline');
  const { ref, clone } = user.json(['merge', 'n1', 'n2']);
  expect(user.read(clone.path)).toMatch(/timetable by hand[^]*c2VhbGVk/);
  expect(clone.resume).toBe(`codex resume ${clone.id}`);

  const elsewhere = { cwd: user.home };
  const { id, path, resume } = user.json(['clone', ref, '--to', 'claude'], elsewhere);
  expect(path).toBe(`${user.home}\\.claude\\projects\\${user.project.replace(/[^A-Za-z0-9]/g, '-')}\\${id}.jsonl`);
  user.installShim('claude', 'console.log(process.cwd(), ...process.argv.slice(2))');
  expect(user.typeIntoCmd(resume, elsewhere).stdout).toBe(`${user.project} --resume ${id}\n`);
});

describe('with codex.cmd on the PATH', () => {
  test('checkpoint and consult start it', () => {
    const user = userWithThread();
    user.installShim('codex', APP_SERVER);
    expect(user.cli(['recover', user.json(['checkpoint']).ref]).stdout).toContain('Fares are done.');
    expect(user.json(['consult', 'n1', '--ask', 'Who?']).text).toContain('It was app-server');
  });

  test('one that never answers is ended at the timeout', () => {
    const user = userWithThread();
    user.installShim('codex', 'setTimeout(() => {}, 600_000)');
    expect(user.cli(['checkpoint', '--timeout', '1'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('did not finish within 1 second'),
    });
  });
});
