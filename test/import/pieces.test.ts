import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as claude from '../support/claude.js';
import * as codex from '../support/codex.js';
import { fixtureFiles, jsonl, newHome, ROOT } from '../support/home.js';
import { visible } from '../support/store.js';

async function importWhole(files) {
  const home = newHome();
  for (const [name, data] of files) home.write(name, data);
  const seen = await visible(home);
  expect(seen.length).toBeGreaterThan(0);
  home.remove();
  return seen;
}

/** Lets the files grow by arbitrary bytes, in an arbitrary order, with an import after each step. */
async function expectPiecesEqualWhole(files, steps, whole = importWhole(files)) {
  const expected = await whole;
  const pieces = newHome();
  const growing = files.filter(([name]) => name.endsWith('.jsonl'));
  for (const [name, data] of files.filter((file) => !growing.includes(file))) pieces.write(name, data);
  const written = growing.map(() => 0);
  for (const [choice, permille] of steps) {
    const index = choice % growing.length;
    const [name, data] = growing[index];
    written[index] += Math.ceil(((data.length - written[index]) * permille) / 1000);
    pieces.write(name, data.subarray(0, written[index]));
    await pieces.memory.import();
  }
  for (const [name, data] of growing) pieces.write(name, data);
  expect(await visible(pieces)).toEqual(expected);
  pieces.remove();
}

const steps = fc.array(fc.tuple(fc.nat(20), fc.integer({ min: 1, max: 500 })), { minLength: 4, maxLength: 25 });

test.each(['demo', 'codex', 'claude'])(
  'importing the %s fixture in any pieces equals importing it at once',
  async (fixture) => {
    const host = fixture === 'claude' ? 'claude' : 'codex';
    const files = fixtureFiles(fixture).map((name) => [
      path.join(host, name),
      fs.readFileSync(path.join(ROOT, 'fixtures', fixture, name)),
    ]);
    const whole = await importWhole(files);
    await fc.assert(
      fc.asyncProperty(steps, (chosen) => expectPiecesEqualWhole(files, chosen, whole)),
      { seed: 2, numRuns: 12, endOnFailure: true },
    );
  },
);

test('so does any legacy Codex history of repeats, polls, rollbacks, states and damage', async () => {
  const polled = (status) => `Wall time: 1 seconds\nProcess ${status}\nOutput:\nsome\n`;
  const makers = [
    () => codex.typed('go on'),
    () => codex.replied('done ✓'),
    (n) => codex.exec(`c${n}`, 'make', n % 2),
    (n) => codex.call(`c${n}`, 'exec_command', { cmd: 'serve' }, polled('running with session ID 1')),
    (n) =>
      codex.call(
        `c${n}`,
        'write_stdin',
        { session_id: 1 },
        polled(n % 2 ? 'exited with code 1' : 'running with session ID 1'),
      ),
    () => codex.opaque('same'),
    () => codex.text('- notes'),
    (n) => codex.event('thread_rolled_back', { num_turns: 1 + (n % 2) }),
    () => '{"torn',
  ];
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...makers), { minLength: 8, maxLength: 30 }),
    steps,
    (chosen, cuts) => {
      const lines = [codex.meta('/home/dev/shop'), codex.typed('start'), ...chosen.flatMap((make, n) => make(n))];
      return expectPiecesEqualWhole([[codex.rolloutName(), Buffer.from(jsonl(lines))]], cuts);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 30, endOnFailure: true });
});

test('so does any Claude Code tree of rewinds, compactions and background commands', async () => {
  const notice =
    '<task-notification><task-id>b1</task-id><summary>failed with exit code 2</summary></task-notification>';
  const makers = [
    (id, parent) => claude.prompt(id, parent, `request ${id}`),
    (id, parent) => claude.reply(id, parent, 'größe'),
    (id, parent) => claude.tool(id, parent, 'Bash', { command: 'make' }, 'Command running in background with ID: b1.'),
    (id, parent) => claude.prompt(id, parent, notice),
    (id, parent) => claude.compaction(id, parent, `- notes ${id}`),
    (id, parent) => ({ type: 'last-prompt', leafUuid: parent }),
  ];
  const history = fc.array(fc.tuple(fc.constantFrom(...makers), fc.constantFrom(0, 0, 0, 1, 3, 6)), {
    minLength: 8,
    maxLength: 30,
  });
  const property = fc.asyncProperty(history, steps, (chosen, cuts) => {
    const lines = [
      claude.prompt('r0', null, 'start'),
      ...chosen.map(([make, back], n) => make(`r${n + 1}`, `r${Math.max(0, n - back)}`)),
    ];
    return expectPiecesEqualWhole(
      [[claude.sessionName(), Buffer.from(claude.sessionText({ cwd: '/home/dev/api' }, lines))]],
      cuts,
    );
  });
  await fc.assert(property, { seed: 4, numRuns: 30, endOnFailure: true });
});
