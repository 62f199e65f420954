// A part of a text may not show that it is a secret, so every view masks the whole before it chooses.
import { expect, test } from 'vitest';
import { filterOutput } from '../../src/filters/filter.js';
import { sampleOutput } from '../../src/filters/sample.js';
import { index, unindex } from '../../src/store/derived.js';
import { openStore } from '../../src/store/open.js';
import { queueAllRecords } from '../../src/store/unindexed.js';
import { newHome, summary, user } from '../support/home.js';
import { connect } from '../support/mcp.js';
import { madeUpKey } from '../support/keys.js';

const key = madeUpKey();
const lines = key.split('\n').slice(1, -3);
const shown = (value) => lines.filter((line) => JSON.stringify(value).includes(line.slice(2, 22)));

test('ctx_recover neither shows nor matches a line of a key, and keeps the numbers of lines', async () => {
  const home = newHome();
  const { ref } = await home.memory.filter(`${key}done\n`, { command: 'cat id.pem' });
  const { text } = await connect(home);
  expect(await text('ctx_recover', { ref, lines: '3-4' })).toContain('\n[secret]\n[secret]\n');
  expect(await text('ctx_recover', { ref, grep: `\\Q${lines[4].slice(0, 9)}\\E` })).toBe('No line matches.');
  expect(await text('ctx_recover', { ref, lines: String(key.split('\n').length) })).toContain('\ndone\n');
});

test('a key in a summary is in no diff, merge or list of what a merge left out', async () => {
  const home = newHome();
  await home.importRecords([summary(`## Notes\nThe deploy key:\n\n${key}`), summary('## Notes\n- Fares.')]);
  const diff = await home.memory.diff(['n1', 'n2']);
  expect(diff.dropped).not.toEqual([]);
  const merges = await Promise.all(
    [150, 8000].map((budget) => home.memory.merge(['n1', 'n2'], { budget, clone: false })),
  );
  const omitted = await Promise.all(merges.map(({ ref }) => home.memory.show(ref, { omitted: true })));
  expect(shown([diff, merges, omitted])).toEqual([]);
});

test('the lines that a focus picks from the middle of a huge output are masked', () => {
  const filler = 'copied one more file of the tree\n'.repeat(60_000);
  const viewing = { command: 'deploy', exitCode: 0, focus: /[A-Za-z\d]{8}/.exec(lines.slice(12).join('\n'))[0] };
  const sample = sampleOutput(filler + key + filler, viewing);
  expect(sample.segments.length).toBeGreaterThan(2);
  expect(shown([sample.text, filterOutput(sample, viewing).text])).toEqual([]);
});

test('a secret that earlier patterns let into the index is taken out, and the rest stays', async () => {
  const home = newHome();
  await home.importRecords([user('for the ferry use DB_PASSWORD_PROD=Plorvex47')]);
  const store = openStore(home.env.MEMORYCTL_HOME);
  store.write(() => {
    unindex(store, 1);
    index(store, 1, { words: { head: '', body: 'ferry Plorvex47' }, urgency: null });
    queueAllRecords(store);
  });
  store.close();
  expect((await home.memory.recall('Plorvex47')).results).toEqual([]);
  expect((await home.memory.recall('ferry')).results).toHaveLength(1);
});

test("an earlier release's merge loses the lines of a key that it had split off", async () => {
  const home = newHome();
  await home.importRecords([summary(`## Notes\n${key}`), summary('## Notes\n- Fares.')]);
  const { ref } = await home.memory.merge(['n1', 'n2'], { budget: 150, clone: false });
  const store = openStore(home.env.MEMORYCTL_HOME);
  store.write(() => {
    const sql =
      "UPDATE records SET fields = json_set(fields, '$.merge.omitted', json(?)) WHERE fields ->> 'kind' = 'merged'";
    store.run(sql, JSON.stringify([{ source: 'a'.repeat(32), label: 'n1', reason: 'budget', text: lines[7] }]));
    queueAllRecords(store);
  });
  store.close();
  expect((await home.memory.show(ref, { omitted: true })).omitted[0].text).toBe('[secret]');
});
