import fs from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { Account } from './rig/account.mjs';
import { Claude } from './rig/claude/host.mjs';
import { say, shell, textState } from './rig/claude/steps.mjs';
import { knownFacts } from './rig/facts.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { receivedOf, userTexts } from './rig/model-input.mjs';

// Worded unlike the user's own message, so that it can only come back from the first summary.
const RULE = 'The user said never to edit files in `migrations/` by hand (FACT-rule).';

const summary = (intent, work) =>
  textState(
    `1. Primary Request and Intent:\n${intent.map((line) => `   - ${line}\n`).join('')}\n8. Current Work:\n   - ${work}`,
  );

// One story: each test goes on from the one before.
describe('a Claude Code thread whose summaries dropped a rule', () => {
  let claude, memoryctl, source, sourceBytes, clone;

  beforeAll(async () => {
    const account = new Account();
    memoryctl = new Memoryctl(account);
    claude = await Claude.setUp(account);
    source = claude.startThread();
    await source.turn('Add winter fares. Leave the migrations to the generator.', [
      shell('ls data', 2),
      say('There is no data folder yet.'),
    ]);
    await source.turn('Make one.', [shell('mkdir data'), say('Made.')]);
    await source.compact(summary(['Add winter fares.', RULE], 'Creating `data/winter.csv`.'));
    await source.turn('Children travel at half price.', [say('Noted.')]);
    await source.compact(summary(['Add winter fares, with half price for children.'], 'Writing `src/fares.js`.'));
    await source.turn('Dogs travel free.', [say('Noted too.')]);
    await source.compact(summary(['Add winter fares; dogs travel free (FACT-newest).'], 'Testing `src/fares.js`.'));
    await source.turn('Count the fares.', [shell('echo 14'), say('Fourteen (FACT-after-the-last-state).')]);
  });

  test('the model has lost the rule', async () => {
    const [{ input }] = await source.turn('What do you remember?', [say('Little.')]);
    expect(knownFacts(input)).toEqual(['FACT-after-the-last-state', 'FACT-newest']);
    expect(JSON.stringify(input)).not.toContain('Leave the migrations');
    sourceBytes = fs.readFileSync(claude.transcript(source.id));
  });

  test('status shows the drift', async () => {
    expect(await memoryctl.text('status')).toMatch(/memoryctl repair --thread \w+/);
    expect(await memoryctl.breaks(source.id)).toMatchObject([{ kind: 'drift', lastGood: 'n1', firstBad: 'n2' }]);
  });

  test('the repaired clone sends every user message in order, and the rule', async () => {
    const repair = await memoryctl.json('repair');
    expect(repair.clone.host).toBe('claude');
    expect(repair.clone.resume).toContain(`claude --resume ${repair.clone.id}`);
    clone = claude.thread(repair.clone.id, source.history.copy());

    const [{ input }] = await clone.turn('And now?', [shell('ls data/winter.csv', 2), say('Everything.')]);
    expect(receivedOf(clone.history.userMessages, input)).toEqual(clone.history.userMessages);
    expect(JSON.stringify(input)).toContain(RULE);
    expect(knownFacts(input)).toEqual(['FACT-after-the-last-state', 'FACT-newest', 'FACT-rule']);
  });

  test('a compaction in the clone sees the rule, and is n4', async () => {
    const [{ input }] = await clone.compact(summary(['Add winter fares.', RULE], 'Testing `src/fares.js`.'));
    expect(JSON.stringify(input)).toContain(RULE);
    const states = await memoryctl.json('states', '--thread', clone.id);
    expect(states.at(-1)).toMatchObject({ number: 4, kind: 'text' });
  });

  test('status shows the source as repaired and the clone as whole', async () => {
    expect(await memoryctl.breaks(source.id)).toMatchObject([{ repairedBy: clone.id }]);
    expect(await memoryctl.breaks(clone.id)).toEqual([]);
  });

  test('no message or command is doubled', async () => {
    expect(await memoryctl.history(clone.id)).toEqual({ ...clone.history });
    expect(await memoryctl.history(source.id)).toEqual({ ...source.history });
  });

  test('the original is byte for byte what it was', () => {
    expect(fs.readFileSync(claude.transcript(source.id)).equals(sourceBytes)).toBe(true);
  });
});

test('a clone over its budget resumes with the first and newest messages, and a receipt', async () => {
  const budgetTokens = 1500;
  const account = new Account();
  const claude = await Claude.setUp(account);
  const source = claude.startThread();
  for (let stop = 1; stop <= 10; stop++) {
    const sights = Array.from({ length: 25 }, (_, index) => `Sight ${index} of stop ${stop} is by the harbour wall.`);
    await source.turn(`Write up stop ${stop}. ${sights.join(' ')}`, [say('Written.')]);
  }
  await source.compact(summary(['Write a guide to the ten stops (FACT-guide).'], 'Proofreading.'));

  const { id } = await new Memoryctl(account).json('clone', 'n1', '--clone-budget', String(budgetTokens));
  const [{ input }] = await claude.thread(id).turn('Go on.', [say('Going on.')]);

  const typed = source.history.userMessages;
  const kept = receivedOf(typed, input);
  expect(kept).toEqual(typed.filter((message) => kept.includes(message)));
  expect([kept[0], kept.at(-1)]).toEqual([typed[0], typed.at(-1)]);
  expect(Buffer.byteLength(kept.join(''))).toBeLessThanOrEqual(budgetTokens * 4);
  expect(knownFacts(input)).toEqual(['FACT-guide']);

  const receipt = new RegExp(`\\b${typed.length - kept.length} [^\\n]*messages[^]*memoryctl log`);
  expect(userTexts(input)).toContainEqual(expect.stringMatching(receipt));
});
