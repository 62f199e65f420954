import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Account } from './rig/account.mjs';
import { Codex } from './rig/codex/host.mjs';
import { storedOpaqueStates } from './rig/codex/rollout.mjs';
import { opaqueState, say, shell, textState } from './rig/codex/steps.mjs';
import { knownFacts } from './rig/facts.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { opaqueItems, receivedOf } from './rig/model-input.mjs';
import { fillingContext } from './rig/script.mjs';

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

// Codex carries the user's messages through a compaction, so the facts are only in what the agent said and saw.
const EARLY_FACTS = range(1, 103).map((window) => `FACT-route-${window}`);
const SUMMARIES = [
  '## Tried and given up\n- Caching keys in Redis was undone: workers saw old keys (FACT-redis).',
  '## Decisions\n- The pier scanner in `src/scanner.js` reads only Code 128 (FACT-scanner).',
  '## Errors and fixes\n- `npm run tides` timed out until `TIDE_REGION=west` was set (FACT-tides).',
  '## Progress\n- Winter fares live in `data/winter.csv` (FACT-winter).',
];
const SUMMARY_FACTS = knownFacts(SUMMARIES);
const LATE_FACTS = ['FACT-route-108', 'FACT-route-109', 'FACT-after-the-last-state'];
const ALL_FACTS = [...EARLY_FACTS, ...SUMMARY_FACTS, ...LATE_FACTS].sort();

// One story: each test goes on from the one before.
describe('a Codex thread of 109 compactions that lost its memory after n103', () => {
  let codex, memoryctl, source, sourceFile, sourceBytes, clone;

  beforeAll(async () => {
    const account = new Account();
    memoryctl = new Memoryctl(account);
    codex = await Codex.setUp(account);
    source = await codex.startThread();
    await loseMemory(codex, source);
    [sourceFile] = codex.rollouts(source.id);
  });
  afterAll(() => codex?.quit());

  test('the model has lost all that came before the last summary', async () => {
    const [{ input }] = await source.turn('What do you remember?', [say('Little.')]);
    expect(knownFacts(input)).toEqual(['FACT-winter', ...LATE_FACTS].sort());
    await codex.quit();
    sourceBytes = fs.readFileSync(sourceFile);
  });

  test('status names the last good state', async () => {
    expect(await memoryctl.text('status')).toMatch(/memoryctl repair --thread \w+/);
    const breaks = await memoryctl.breaks(source.id);
    expect(breaks).toContainEqual(
      expect.objectContaining({ kind: 'opaque-dropped', lastGood: 'n103', firstBad: 'n104' }),
    );
    expect(breaks.filter(({ repairedBy }) => repairedBy)).toEqual([]);
  });

  test('the import holds every state, message and command', async () => {
    expect(await memoryctl.history(source.id)).toEqual({ ...source.history });
  });

  test('recall finds a lost fact', async () => {
    const { results } = await memoryctl.json('recall', 'where does route 57 leave from');
    expect(results[0].text).toContain('FACT-route-57');
  });

  test('merge n103 n109 prints the command that resumes a new thread', async () => {
    const [, id] = (await memoryctl.text('merge', 'n103', 'n109')).match(/codex resume ([0-9a-f-]{36})/);
    expect(id).not.toBe(source.id);
    expect(codex.rollouts(id)).toHaveLength(1);
    clone = codex.thread(id, source.history.copy());
  });

  test('Codex lists the clone, and opening it starts no work', async () => {
    const { data } = await (await codex.server()).request('thread/list');
    expect(data.map(({ id }) => id)).toContain(clone.id);

    const requests = await codex.script.play([], async () => {
      await codex.server(clone.id);
      await sleep(1500);
    });
    expect(requests).toEqual([]);
    expect((await clone.request('thread/read')).thread.status.type).toBe('idle');
  });

  test('through the app server, the model gets its whole memory back', async () => {
    const [{ input }] = await clone.turn('And now?', [say('Everything.')]);
    expectWholeMemory(input);
  });

  test('through codex exec resume too', async () => {
    const [{ input }] = await clone.execTurn('Still there?', [say('Still here.')]);
    expectWholeMemory(input);
  });

  test('the next compaction in the clone is n110', async () => {
    await clone.turn('Check the lifeboats.', [shell('echo 6 lifeboats; exit 4', 4), say('Six (FACT-lifeboats).')]);
    await clone.compact(opaqueState());
    const states = await memoryctl.json('states', '--thread', clone.id);
    expect(states.at(-1)).toMatchObject({ number: 110, kind: 'opaque' });
  });

  test('status shows the source as repaired and the clone as whole', async () => {
    const lost = (await memoryctl.breaks(source.id)).find(({ kind }) => kind === 'opaque-dropped');
    expect(lost.repairedBy).toBe(clone.id);
    expect(await memoryctl.breaks(clone.id)).toEqual([]);
  });

  test('no message or command is doubled', async () => {
    expect(await memoryctl.history(clone.id)).toEqual({ ...clone.history });
    expect(await memoryctl.history(source.id)).toEqual({ ...source.history });
  });

  test('a second loss, inside the clone, is found and repaired', async () => {
    await codex.configure({ compaction: 'text' });
    await clone.turn('Check the ramp.', [say('Checked.')]);
    await clone.compact(textState('## Decisions\n- The ramp in `data/ramp.json` takes 40 tonnes (FACT-ramp).'));
    await codex.configure({ compaction: 'opaque' });
    await clone.turn('Check the radio.', [say('Channel 16 works (FACT-radio).')]);
    await clone.compact(opaqueState());
    const [forgetful] = await clone.turn('What is left?', [say('Not much.')]);
    // The clone's notes came in the user's role, so Codex kept them. All that was in opaque states is gone.
    const notes = [...SUMMARY_FACTS, 'FACT-after-the-last-state'];
    expect(knownFacts(forgetful.input).filter((fact) => !notes.includes(fact))).toEqual(['FACT-radio', 'FACT-ramp']);
    expect(await memoryctl.breaks(clone.id)).toMatchObject([
      { kind: 'opaque-dropped', lastGood: 'n110', firstBad: 'n111' },
    ]);

    const repair = await memoryctl.json('repair', '--thread', clone.id);
    const [{ input }] = await codex.thread(repair.clone.id).execTurn('Once more?', [say('Everything again.')]);
    const stored = storedOpaqueStates(codex.rollouts(clone.id)[0]);
    expect(knownFacts(input)).toEqual([...ALL_FACTS, 'FACT-lifeboats', 'FACT-radio', 'FACT-ramp'].sort());
    expect(receivedOf(clone.history.userMessages, input)).toEqual(clone.history.userMessages);
    expect(opaqueItems(input)).toEqual([stored.get(110), stored.get(112)]);
  });

  test('the original is byte for byte what it was', () => {
    expect(fs.readFileSync(sourceFile).equals(sourceBytes)).toBe(true);
  });

  function expectWholeMemory(input) {
    const stored = storedOpaqueStates(sourceFile);
    expect(knownFacts(input)).toEqual(ALL_FACTS);
    expect(receivedOf(clone.history.userMessages, input)).toEqual(clone.history.userMessages);
    expect(opaqueItems(input)).toEqual([stored.get(103), stored.get(109)]);
  }
});

/** Opaque states to n103, text states n104 to n107, opaque states n108 and n109, then one more turn. */
async function loseMemory(codex, thread) {
  for (const window of range(1, 103)) await surveyRoute(thread, window);

  await codex.configure({ compaction: 'text' });
  for (const [index, summary] of SUMMARIES.entries()) {
    await thread.turn(`Do chore ${index + 1}.`, [say('Done.')]);
    await thread.compact(textState(summary));
  }

  await codex.configure({ compaction: 'opaque' });
  for (const window of [108, 109]) await surveyRoute(thread, window);
  await thread.turn('Count the crew.', [shell('echo 12'), say('There are twelve (FACT-after-the-last-state).')]);
}

/** One window. Every tenth ends in an automatic compaction in the middle of the turn, the rest in a manual one. */
async function surveyRoute(thread, window) {
  const request = `Survey crossing ${window}.`;
  const finding = `Route ${window} leaves from the north pier (FACT-route-${window}).`;
  if (window % 10 === 0) {
    await thread.turn(request, [fillingContext(shell(`echo '${finding}'`)), opaqueState(), say('Surveyed.')]);
  } else {
    await thread.turn(request, [say(finding)]);
    await thread.compact(opaqueState());
  }
}
