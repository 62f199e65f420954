import fs from 'node:fs';
import { expect, test } from 'vitest';
import { requireHost } from '../../src/hosts/index.js';
import { agent, jsonl, newHome, ran, summary, user } from '../support/home.js';

const opaque = (name, more = {}) => ({
  type: 'state',
  thread: 't1',
  item: { type: 'compaction', id: `cmp_${name}`, encrypted_content: `sealed-${name}` },
  ...more,
});
const at = (day) => Date.UTC(2026, 0, day);
const read = (clone) =>
  requireHost(clone.host)
    .clones.load(clone.path)
    .map(({ text, item }) => text ?? JSON.parse(item).encrypted_content)
    .join('\n');
const times = (text, part) => text.split(part).length - 1;
const pack = async (home, options = {}) =>
  (await home.memory.handoff(undefined, { output: '../bundle.json', ...options })).path;

/** Has a Codex clone take a message, and then compact to plain text if a summary is given. */
function goOn(clone, message, compacted) {
  const line = (type, payload) => ({ timestamp: new Date().toISOString(), type, payload });
  const lines = [
    line('response_item', { type: 'message', role: 'user', content: [{ type: 'input_text', text: message }] }),
    line('event_msg', { type: 'user_message', message }),
    ...(compacted ? [line('compacted', { message: compacted, replacement_history: [] })] : []),
  ];
  fs.appendFileSync(clone.path, jsonl(lines));
}

async function sender() {
  const home = newHome();
  await home.importRecords([
    user('Never touch `tides.sql`.', { at: at(1) }),
    agent('The depth is in `piers.json`.'),
    opaque('depth', { at: at(2) }),
    summary('## Notes\n- `ramp.json` gives 40 tonnes.', { at: at(3) }),
    user('Test the buoy.'),
    ran('make buoy', 2, 'error: buoy_adrift'),
    agent('It is moored at `berth_7`.'),
  ]);
  return home;
}
const FACTS = ['Never touch `tides.sql`', '`ramp.json` gives 40', 'berth_7', 'buoy_adrift', 'Chart `south_pier`'];
const PURPOSE = { purpose: 'Chart `south_pier`' };

test.for(['codex', 'claude'])(
  "a second handoff to %s keeps what the first one gave, as the first sender's",
  async (to) => {
    const middle = newHome();
    const clone = await middle.memory.clone(await pack(await sender(), PURPOSE), { to: 'codex' });
    goOn(clone, 'Sound the channel.');
    const text = read(await newHome().memory.clone(await pack(middle), { to }));
    for (const fact of [...FACTS, 'Sound the channel.', to === 'codex' ? 'sealed-depth' : 'piers.json'])
      expect(text).toContain(fact);
    expect(text).toContain('<memory from="plain t1 n1">');
  },
);

test("the repair of a bundle's clone keeps the handoff, once, and before the agent's own state", async () => {
  const { memory, warnings } = newHome();
  const clone = await memory.clone(await pack(await sender(), PURPOSE), { to: 'codex' });
  goOn(clone, 'Sound the channel.', '## Notes\n- `channel.csv` is sounded.');
  const text = read((await memory.repair()).clone);
  const [theirs, mine] = text.split(`You are codex ${clone.id.slice(-8)}`);
  for (const fact of FACTS) expect(theirs).toContain(fact);
  expect([times(text, 'sealed-depth'), times(mine, 'from="plain t1'), times(mine, 'channel.csv')]).toEqual([1, 0, 1]);
  expect(theirs).not.toContain('<memory from="codex');
  expect(warnings).toEqual([]);
});

test('a bundle given to the thread that made it, or given twice, adds no state or message again', async () => {
  const home = await sender();
  const file = await pack(home, PURPOSE);
  const own = read(await home.memory.clone(file, { as: 't1', to: 'codex' }));
  expect(['sealed-depth', '40 tonnes', 'Never touch', 'berth_7'].map((part) => times(own, part))).toEqual([1, 1, 1, 1]);
  expect(own).toMatch(/south_pier[^]*You are plain t1[^]*sealed-depth/);

  const { memory } = newHome();
  const first = await memory.clone(file, { to: 'codex' });
  goOn(first, 'Go on.');
  const again = read(await memory.clone(file, { as: first.id }));
  expect(['sealed-depth', '40 tonnes'].map((part) => times(again, part))).toEqual([1, 1]);
  const bundle = (await memory.threads()).find(({ host }) => host === 'bundle');
  await expect(memory.clone(file, { as: bundle.id, to: 'codex' })).rejects.toThrow('is a bundle');
});

test("a clone that was given another agent's newer state keeps its own last, however it is merged again", async () => {
  const { memory, importRecords } = newHome();
  await importRecords([
    user('You are the pilot.', { thread: 'pilot', at: at(1) }),
    opaque('pilot', { thread: 'pilot', at: at(2) }),
    opaque('cook', { thread: 'cook', at: at(3) }),
    summary('- I keep `fares.csv`.', { thread: 'purser', at: at(4) }),
  ]);
  const { clone } = await memory.merge(['cook@n1', 'purser@n1'], { as: 'pilot', to: 'codex' });
  goOn(clone, 'Who are you?');
  for (const [selectors, options] of [
    [[`${clone.id}@latest`], {}],
    [['cook@n1'], { as: clone.id }],
  ]) {
    const text = read((await memory.merge(selectors, options)).clone);
    expect(text).toMatch(/plain cook n1[^]*sealed-cook[^]*fares.csv[^]*You are codex[^]*sealed-pilot/);
    expect(['sealed-cook', 'sealed-pilot', 'fares.csv'].map((part) => times(text, part))).toEqual([1, 1, 1]);
  }
});

test('the ref of a merge goes on with the thread that it was made for, although a fork has the same states', async () => {
  const home = await sender();
  const { clone } = await home.memory.merge(['t1@n1', 't1@n2'], { to: 'codex' });
  goOn(clone, 'Go on.');
  for (const thread of ['t1', clone.id]) {
    const { ref } = await home.memory.merge(['n1', 'n2'], { thread, clone: false });
    expect((await home.memory.handoff(ref, {})).thread.id).toBe(thread);
  }
});

test("the turns of a thread with no state of its own are still told after it was given another's", async () => {
  const { memory, importRecords } = newHome();
  await importRecords([
    user('Find the key.'),
    agent('It is in `vault_9`.'),
    opaque('cook', { thread: 'cook', at: at(3) }),
  ]);
  const { clone } = await memory.merge(['cook@n1'], { as: 't1', to: 'codex' });
  goOn(clone, 'Go on.');
  expect((await memory.handoff(undefined, { thread: clone.id, format: 'md' })).text).toContain('vault_9');
});

test('an encrypted state that an unreadable one followed is still handed off', async () => {
  const { memory, write } = newHome();
  const line = (type, payload) => ({ timestamp: new Date(at(1)).toISOString(), type, payload });
  const id = '01a2ad05-979b-7e23-bcd8-ec33b5d498ea';
  const states = [[opaque('first').item], [], [opaque('third').item]].map((replacement_history, index) =>
    line('compacted', { message: '', replacement_history, window_number: index + 1 }),
  );
  write(
    `codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-${id}.jsonl`,
    jsonl([line('session_meta', { id, cwd: '/elsewhere' }), ...states]),
  );
  expect((await memory.handoff(undefined, { thread: `codex:${id}` })).opaque).toEqual(['n1', 'n3']);
  expect((await memory.states({ thread: id })).map(({ kind }) => kind)).toEqual(['opaque', 'unreadable', 'opaque']);
});
