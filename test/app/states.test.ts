import { expect, test } from 'vitest';
import { toInjectedState } from '../../src/core/injection.js';
import { opaqueState } from '../../src/core/state.js';
import { buildInjectedItems } from '../../src/hosts/codex/injection.js';
import { exec, item, line, opaque, replied, text, THREAD, typed, writeRollout } from '../support/codex.js';
import { newHome, textOf, userTexts } from '../support/home.js';

const trace = async (memory, thread = THREAD) =>
  (await memory.states({ thread })).map(({ number, visibility, successor }) => [number, visibility, successor]);

test('each state is followed through compactions, a loss and its repair', async () => {
  const home = newHome();
  writeRollout(home, [typed('Go.'), opaque('a'), opaque('b'), text('- One.'), text('- Two.'), opaque('c')]);
  expect(await trace(home.memory)).toEqual([
    [1, 'dropped', 'n3'],
    [2, 'dropped', 'n3'],
    [3, 'compacted', 'n4'],
    [4, 'compacted', 'n5'],
    [5, 'visible', null],
  ]);
  const { ref, clone } = await home.memory.repair();
  expect(await trace(home.memory, clone.id)).toEqual([
    [1, 'compacted', 'n2'],
    [2, 'visible', null],
    [3, 'compacted', ref],
    [4, 'compacted', ref],
    [5, 'visible', null],
    [null, 'visible', null],
  ]);
  const early = await home.memory.clone('n1', { thread: THREAD });
  expect((await trace(home.memory, early.id)).map(([, visibility]) => visibility)).toEqual([
    'visible',
    'dropped',
    'dropped',
    'dropped',
    'dropped',
    'visible',
  ]);
});

test('a line tells what happened before each state, masked', async () => {
  const home = newHome();
  writeRollout(home, [
    typed('Move the fares to JSON, with password=hunter2hunter2'),
    exec('c1', 'git commit -m "Store fares as JSON"', 0, '[main 9c01f2e] Store fares as JSON\n'),
    opaque('a'),
    exec('c2', 'ls', 0),
    replied('The timetable still reads the XML.'),
    opaque('b'),
    opaque('c'),
  ]);
  expect((await home.memory.states()).map(({ window }) => window)).toEqual([
    '"Move the fares to JSON, with password=[secret]"; commit "Store fares as JSON"',
    'agent: "The timetable still reads the XML."; ran 1 command',
    null,
  ]);
  expect(home.cli(['states']).stdout).toMatch(/n1 .* went into n2\n {6}"Move the fares[^]*n3 .* in context\nMore/);
});

test('an injected state is no compaction, no loss and no message, whichever tool injected it', async () => {
  const home = newHome();
  const { memory } = home;
  const given = { type: 'compaction', encrypted_content: 'given' };
  const state = toInjectedState({ ...opaqueState('given'), id: 'a'.repeat(32) }, 'codex 7f3a91c2 n3');
  const items = buildInjectedItems(
    [state],
    [
      { role: 'opaque', item: JSON.stringify(given) },
      { role: 'note', text: 'End.' },
    ],
  );
  const lines = [
    line('turn_context', { model: 'gpt' }),
    typed('Go.'),
    text('- One.'),
    replied('Done.'),
    ...items.map((each) => line('response_item', each)),
    item('compaction', { encrypted_content: 'by another tool' }),
  ];
  writeRollout(home, lines);
  expect(await memory.states()).toMatchObject([
    { number: 1, visibility: 'visible' },
    { number: null, ref: 's_aaaaaaaaaa', visibility: 'visible', injectedFrom: 'codex 7f3a91c2 n3' },
    { number: null, visibility: 'visible', injectedFrom: '' },
  ]);
  expect(await memory.show('latest')).toMatchObject({ kind: 'text' });
  expect(await memory.turns()).toMatchObject([{ request: 'Go.', answer: 'Done.' }]);
  const log = await memory.log();
  expect(userTexts(log)).toEqual(['Go.']);
  expect(textOf(await memory.recover(log.at(-1).ref))).toContain('by another tool');

  writeRollout(home, [...lines, text('- Two.')]);
  expect((await trace(memory)).slice(1, 3)).toEqual([1, 2].map(() => [null, 'dropped', 'n2']));
  expect((await memory.status()).threads).toMatchObject([{ states: 2, breaks: [] }]);
});
