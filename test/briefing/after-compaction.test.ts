import fs from 'node:fs';
import { expect, test } from 'vitest';
import * as claude from '../support/claude.js';
import * as codex from '../support/codex.js';
import { newHome } from '../support/home.js';
import { newThread } from '../support/thread.js';

const KEPT = 'Tickets are stored in Postgres because the kiosks write concurrently.';
const DROPPED = 'Redis was given up, since the workers saw stale keys after a restart.';
const summary = (more = '') =>
  `1. Primary Request and Intent:\n- Store the tickets.\n\n5. Problem Solving:\n- ${KEPT}\n${more}`;

function startHook(home, host, session_id) {
  const input = JSON.stringify({ session_id, cwd: home.cwd, hook_event_name: 'SessionStart', source: 'compact' });
  return JSON.parse(home.cli(['hook', host], { input }).stdout).hookSpecificOutput.additionalContext;
}

test('Claude Code gets the names at once, and then what its summary lacks, each only once', () => {
  const thread = newThread(newHome())
    .user('Store the tickets.')
    .read('src/kiosk.js')
    .tool('Grep', { pattern: 'reserveSeat' })
    .edit('src/tickets.js')
    .commit('7ea5ca1', 'Store tickets')
    .agent(`${KEPT} ${DROPPED}`);
  const [first, second] = thread.compactWithHooks(summary());
  for (const name of ['src/kiosk.js', 'reserveSeat', 'src/tickets.js', '7ea5ca1']) expect(first).toContain(name);
  expect(second).toContain(DROPPED);
  for (const known of ['kiosks write', 'reserveSeat', 'kiosk.js']) expect(second).not.toContain(known);
});

test("an earlier summary's to-dos do not come back", () => {
  const thread = newThread(newHome())
    .user('Store the tickets.')
    .compact(summary('\n7. Pending Tasks:\n- Drop the old seats table'));
  expect(thread.compactWithHooks(summary()).join()).not.toContain('old seats table');
});

test('all that follows one compaction of a long thread stays within 9,600 bytes, and has every commit', () => {
  const thread = newThread(newHome());
  const hashes = Array.from({ length: 40 }, (_, turn) => `c0ffe${turn + 10}`);
  for (const [turn, hash] of hashes.entries()) {
    thread.user(`Now refit cabin ${turn}, größer.`).edit(`cabins/cabin${turn}.js`).commit(hash, `Refit cabin ${turn}`);
    thread.agent(`Cabin ${turn} has a new berth. ${'The porthole was sealed again after it leaked. '.repeat(20)}`);
  }
  const given = thread.compactWithHooks(summary()).join('');
  expect(Buffer.byteLength(given)).toBeLessThanOrEqual(9600);
  expect(hashes.filter((hash) => !given.includes(hash))).toEqual([]);
});

test('Codex, which keeps the messages of the user, gets only their first words beside what was done', () => {
  const home = newHome();
  const request = 'Please work out why the night ferry is always sold out before the morning one opens';
  codex.writeRollout(home, [codex.typed(request), codex.replied(DROPPED), codex.opaque('sealed')]);
  const given = startHook(home, 'codex', codex.THREAD);
  expect(given).toContain(DROPPED);
  expect(given).toContain('"Please work out why the night ferry…"');
});

test('a Codex that kept the answers too is given what led up to them instead', () => {
  const home = newHome();
  const finding = `${DROPPED} ${'The logs of both workers show it. '.repeat(8)}`;
  const answer = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: KEPT }] };
  const replacement_history = [answer, { type: 'compaction', encrypted_content: 'sealed' }];
  const said = [codex.typed('Store them.'), codex.replied(finding), codex.replied(KEPT)];
  codex.writeRollout(home, [...said, codex.opaque('sealed', { replacement_history })]);
  const given = startHook(home, 'codex', codex.THREAD);
  expect([given.includes(DROPPED), given.includes(KEPT)]).toEqual([true, false]);
});

test("the receiver of a handoff has the sender's rule, plan and purpose after its own compaction", async () => {
  const home = newHome();
  newThread(home)
    .user('Never rename the gangway table. Add boarding passes.')
    .tool('ExitPlanMode', { plan: '# Passes\n\n1. Print a barcode on each pass.' })
    .agent('Half done.');
  await home.memory.handoff(undefined, { purpose: 'finish the passes', output: 'bundle.json' });
  const { id, path } = await home.memory.clone('bundle.json', { to: 'claude' });
  const last = JSON.parse(fs.readFileSync(path, 'utf8').trim().split('\n').at(-2)).uuid;
  fs.appendFileSync(path, claude.sessionText(home, [claude.prompt('next', last, 'Take over.', { sessionId: id })]));
  expect(startHook(home, 'claude', id)).toMatch(/finish the passes[^]*Never rename the gangway table/);
  expect((await home.memory.brief({ thread: id })).brief).toContain('Print a barcode on each pass');
});
