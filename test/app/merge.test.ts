import fs from 'node:fs';
import { expect, test } from 'vitest';
import { exec, opaque, replied, text, THREAD, typed, writeRollout } from '../support/codex.js';
import { expectedOf, jsonl, newHome, summary, userTexts } from '../support/home.js';

const SECRET = `ghp_${'a1'.repeat(18)}`;

function damaged(early = [typed(`one, with ${SECRET}`)]) {
  const home = newHome();
  const file = writeRollout(home, [
    ...early,
    opaque('first'),
    opaque('last good'),
    typed('two'),
    text('- Parcels over 20 kg go by `freight()`.'),
    opaque('after the loss'),
    opaque('newest'),
    typed('three'),
    exec('c1', 'make check', 2, 'error: E_SKEW'),
    replied('It fails.'),
  ]);
  return { home, memory: home.memory, file };
}

/** What Codex would send to its model. */
function contextOf(clone) {
  const lines = fs
    .readFileSync(clone.path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  return lines
    .find((line) => line.type === 'compacted')
    .payload.replacement_history.map((item) => item.encrypted_content ?? item.content[0].text);
}

test('status names the break, and its repair is what `repair` does', async () => {
  const { memory } = damaged();
  const [{ breaks }] = (await memory.status()).threads;
  expect(breaks).toMatchObject([
    {
      kind: 'opaque-dropped',
      lastGood: 'n2',
      firstBad: 'n3',
      repair: 'memoryctl merge 000000c0@n2 000000c0@n5',
      repairedBy: null,
    },
  ]);
  const merged = await memory.merge(breaks[0].repair.split(' ').slice(2).reverse());
  expect(await memory.repair()).toEqual({ ...merged, clone: { ...merged.clone, reused: true } });
  const { threads } = await memory.status();
  expect(threads.map((each) => [each.id, each.breaks.map((one) => one.repairedBy)])).toEqual([
    [THREAD, [merged.clone.id]],
    [merged.clone.id, []],
  ]);
});

test('a clone is the messages, unmasked; the parts; then the later turns', async () => {
  const { clone } = await damaged().memory.merge(['n2', 'n5']);
  const containing = (part) => expect.stringContaining(part);
  expect(contextOf(clone)).toEqual([
    containing('already handled'),
    `one, with ${SECRET}`,
    'two',
    'last good',
    containing('freight()'),
    'newest',
    'three',
    expect.stringMatching(/make check[^]*E_SKEW[^]*It fails/),
    expect.stringMatching(/^Failing .*make check/m),
    containing('act on the next message'),
  ]);
  expect(fs.statSync(clone.path).mode & 0o777).toBe(0o600);
});

test('an unused clone is never the default, and a used or outdated one is never given again', async () => {
  const { memory, file } = damaged();
  const first = (await memory.merge(['n2', 'n5'])).clone;
  expect((await memory.states())[0].thread).toBe(THREAD);
  fs.appendFileSync(first.path, jsonl([typed('in the clone'), opaque('sixth')]));
  expect((await memory.states({ thread: first.id })).map((each) => each.number)).toEqual([1, 2, 3, 4, 5, null, 6]);
  const second = (await memory.merge(['n2', 'n5'], { thread: THREAD })).clone;
  fs.appendFileSync(file, jsonl([typed('four')]));
  const third = (await memory.merge(['n2', 'n5'], { thread: THREAD })).clone;
  expect(new Set([first.id, second.id, third.id]).size).toBe(3);
});

test('a clone stands alone in a store that lacks its source, and links up when the source comes', async () => {
  const { memory, file } = damaged();
  const { clone, ref } = await memory.merge(['n2', 'n5']);
  const other = newHome().memory;
  await other.import([clone.path]);
  expect(userTexts(await other.log({ thread: clone.id }))).toEqual(['one, with [secret]', 'two', 'three']);
  expect((await other.show(ref)).parts.map((part) => part.kind)).toEqual(['opaque', 'text', 'opaque']);
  await other.import([file]);
  expect(await other.log({ thread: clone.id })).toEqual(await memory.log({ thread: clone.id }));
});

test('over its budget, a clone keeps the first, the newest and the rules, with a receipt', async () => {
  const chatter = Array.from({ length: 200 }, (_, n) =>
    typed(`look at widget ${n} next and tell me what you find there`),
  );
  const { memory } = damaged([
    typed('the goal'),
    ...chatter.toSpliced(40, 0, typed('Never touch the billing tables.')),
  ]);
  const { clone } = await memory.merge(['n2', 'n5'], { cloneBudget: 1000 });
  const context = contextOf(clone);
  expect(Buffer.byteLength(context.join(''))).toBeLessThanOrEqual(4000);
  expect(context).toEqual(expect.arrayContaining(['the goal', 'Never touch the billing tables.', 'three']));
  expect(context.at(-1)).toContain(`${clone.omittedMessages} messages`);
  expect(clone.messages + clone.omittedMessages).toBe(204);
  await expect(memory.merge(['n2', 'n5'], { cloneBudget: 50 })).rejects.toThrow(/Raise --clone-budget/);
});

test('Claude Code gets a digest in place of what it cannot read, and the user is told', async () => {
  const { home, memory } = damaged();
  const { clone } = await memory.merge(['n2', 'n5'], { to: 'claude' });
  expect(clone).toMatchObject({ digested: ['n2', 'n5'], resume: `claude --resume ${clone.id}` });
  expect(fs.readFileSync(clone.path, 'utf8')).not.toContain('last good');
  expect(home.warnings).toEqual([expect.stringContaining('cannot read the encrypted n2, n5')]);
});

test('a dry run stores nothing; plain records get no clone unless a host is named', async () => {
  const home = newHome();
  home.write('codex/config.toml', 'model_provider = "mine"');
  await home.importRecords([summary('- Use `make ship` to deploy.'), summary(`- The token is ${SECRET}.`)]);
  const dry = await home.memory.merge(['n1', 'n2'], { dryRun: true });
  expect(dry.text).toMatch(/make ship[^]*\[secret\]/);
  await expect(home.memory.show(dry.ref)).rejects.toThrow(/No record/);
  expect(await home.memory.merge(['n1', 'n2'])).toEqual(dry);
  await expect(home.memory.clone(dry.ref)).rejects.toThrow(/--to codex/);
  expect(fs.readFileSync((await home.memory.clone(dry.ref, { to: 'codex' })).path, 'utf8')).toContain(
    '"model_provider":"mine"',
  );
});

test('diff lets time decide the order, and does not claim to read an opaque state', async () => {
  const { memory } = newHome().place('demo');
  const forward = await memory.diff(['n5', 'n6']);
  expect(forward.dropped.map((each) => each.text).join()).toContain('Redis');
  expect(await memory.diff(['n6', 'n5'])).toEqual(forward);
  const across = await memory.diff(['n3..n5']);
  expect(across).toMatchObject({
    basis: 'windows',
    dropped: null,
    added: null,
    changed: null,
    digest: expect.stringContaining('Security review'),
  });
  expect(across.lineage.map((each) => each.kind)).toEqual(['opaque', 'text', 'text']);
});

test('a Claude Code clone is linked to its source, and doubles nothing', async () => {
  const { memory } = newHome().place('claude');
  const [{ id: thread }] = expectedOf('claude');
  const { clone, ref } = await memory.repair({ thread });
  const refs = async (id) => (await memory.log({ thread: id })).map((each) => each.ref);
  expect(await refs(clone.id)).toEqual([...(await refs(thread)), ref]);
});

test('a message too large for the clone is shortened, not dropped', async () => {
  const { memory, file } = damaged();
  fs.appendFileSync(
    file,
    jsonl([typed(`Never use sudo. Fix this:\n${'2026-08-19 10:00:00 INFO polling\n'.repeat(20_000)}`)]),
  );
  const { clone } = await memory.merge(['n2', 'n5']);
  expect(contextOf(clone).at(-3)).toMatch(/shortened:\nNever use sudo. Fix this:\n\[pasted, 20000 lines \(m_/);
});

test('status gives the resume command of a repair, and forgets an unused clone that was deleted', async () => {
  const { memory } = damaged();
  const { clone } = await memory.repair();
  const found = async () => (await memory.status({ thread: THREAD })).threads[0].breaks[0];
  expect((await found()).resume).toBe(clone.resume);
  fs.rmSync(clone.path);
  expect((await found()).repairedBy).toBeNull();
  expect((await memory.repair()).clone).toMatchObject({ id: clone.id, reused: false });
});

test('a clone that stops short of the newest state says so, and diff never proposes one', async () => {
  const { home, memory } = damaged();
  expect((await memory.diff(['n2', 'n3'])).repair).toBe('memoryctl merge 000000c0@n2 000000c0@n5');
  await memory.merge(['n2', 'n3']);
  expect(home.warnings).toEqual([expect.stringContaining('n4..n5')]);
});

test('a clone of a thread whose folder is gone says so', async () => {
  const home = newHome();
  await home.importRecords([{ type: 'state', thread: 't1', text: '- A note.', cwd: '/nowhere/ferry' }]);
  await home.memory.clone('n1', { to: 'claude' });
  expect(home.warnings).toEqual([expect.stringContaining('/nowhere/ferry is not here')]);
});
