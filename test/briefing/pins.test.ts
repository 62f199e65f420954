import { expect, test } from 'vitest';
import { renderPins } from '../../src/briefing/pin-rows.js';
import { newHome, user } from '../support/home.js';

const pin = (by, text, index) => ({ id: String(index).padStart(32, '0'), at: 0, by, text });

test("at any budget, notes change nothing of the user's pins, and what is left out is counted", () => {
  const own = [30, 200, 10, 90].map((length, index) => pin('user', `U${index} ${'é'.repeat(length)}`, index));
  const notes = [5, 400, 5].map((length, index) => pin('agent', `A${index} ${'n'.repeat(length)}`, 10 + index));
  for (let bytes = 50; bytes < 1600; bytes++) {
    const text = renderPins([notes[0], ...own, ...notes.slice(1)], bytes, 0);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(bytes);
    expect(text.match(/U\d/g)).toEqual(renderPins(own, bytes, 0).match(/U\d/g));
    expect((text.match(/[UA]\d /g)?.length ?? 0) + Number(/(\d) pins? not shown/.exec(text)?.[1] ?? 0)).toBe(7);
  }
});

test('suggestions are what was said in several threads, not what was pasted, asked, said in one, or pinned', async () => {
  const home = newHome();
  const threads = [
    ['Add the fare table, and make small commits', 'Never push to main.'],
    ['fix the exporter, make small commits please'],
    ['Rename the pier. Do small commits.', 'Look at the tides, and never push to main'],
  ];
  await home.importRecords([
    ...threads.flatMap((texts, index) =>
      [...texts, 'yes, do that', 'what does the harbour master do?', '$ make\nconnection was reset by peer'].map(
        (text) => user(text, { thread: `t${index}`, at: `2026-08-1${index}T10:00:00Z` }),
      ),
    ),
    ...['Use tabs here', 'use tabs here', 'Use tabs here!'].map((text) => user(text, { thread: 't9' })),
  ]);
  const suggestions = await home.memory.suggestPins();
  expect(suggestions.map(({ text, threads }) => [text.toLowerCase(), threads])).toEqual([
    [expect.stringContaining('small commits'), 3],
    ['never push to main', 2],
  ]);
  const [source] = suggestions[0].sources;
  expect((await home.memory.show(source.ref)).text).toContain(source.text);
  expect(home.cli(['pins', '--suggest']).stdout).toMatch(
    new RegExp(`in 3 threads\n +${source.ref}[^]*Nothing was pinned`),
  );
  expect(await home.memory.pins()).toEqual([]);

  await home.memory.pin('Keep commits focused', { from: source.ref });
  await home.memory.pin('Agents never push to main');
  expect(await home.memory.suggestPins()).toEqual([]);
});
