import { expect, test } from 'vitest';
import { opaque, text, THREAD, typed, writeRollout } from '../support/codex.js';
import { newHome } from '../support/home.js';

const LATER = THREAD.replace(/c0$/, 'e1');

function twoThreads(env = {}) {
  const home = newHome({ env });
  writeRollout(home, [typed('long'), opaque('A', { window_number: 11 }), opaque('B'), text('- notes')]);
  writeRollout(home, [typed('short'), opaque('C', { window_number: 11 }), opaque('D')], LATER);
  return home;
}

test('every form of selector names the same state', async () => {
  const { memory } = twoThreads();
  const [, { ref, digest }] = await memory.states({ thread: THREAD });
  const forms = [
    'n12',
    '@window:12',
    '@index:2',
    `@m:${digest.slice(7, 15)}`,
    ref,
    ref.slice(0, 7),
    `${THREAD}@n12`,
    '00c0@window:12',
  ];
  for (const form of forms) expect((await memory.show(form, { thread: THREAD })).ref).toBe(ref);
  expect((await memory.merge(['n11..latest'], { thread: THREAD, dryRun: true })).sources).toHaveLength(3);
});

test('bare selectors mean the one thread that has them all', async () => {
  expect((await twoThreads().memory.merge(['n12', 'n13'], { clone: false })).thread.id).toBe(THREAD);
});

test('between several, a read takes the most recent and names it, and a write refuses', async () => {
  const { memory, warnings } = twoThreads();
  expect((await memory.diff(['n11', 'n12'])).states[0].thread).toBe(LATER);
  expect(warnings).toEqual([expect.stringContaining('000000e1 "short"')]);
  await expect(memory.merge(['n11', 'n12'])).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringMatching(/000000e1[^]*000000c0/),
  });
});

test("the calling agent's thread settles it", async () => {
  expect((await twoThreads({ CODEX_THREAD_ID: THREAD }).memory.merge(['n11', 'n12'], { dryRun: true })).thread.id).toBe(
    THREAD,
  );
});

test.each([
  ['lastest', /"lastest" is not a selector. Did you mean latest/],
  ['12', /Did you mean n12/],
  ['n99', /No thread of this project has n99[^]*n11\.\.n13/],
  ['00c0@n99', /no state n99. It has n11\.\.n13/],
  ['00c1@n11', /No thread "00c1"[^]*000000c0/],
  ['0199@n11', /fits 2 threads/],
  ['s_0000000000', /No record s_0000000000. Nearest: s_/],
])('%s gets an error that names it and the choices', async (selector, message) => {
  await expect(twoThreads().memory.show(selector)).rejects.toThrow(message);
});
