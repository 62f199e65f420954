import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { ROOT } from './home.js';

/** A store as a release wrote it, what that release answered from it, and a way to unpack it in a home. */
export function storeOfFormat(format) {
  const folder = path.join(ROOT, 'fixtures', `store-v${format}`);
  return {
    folder,
    answers: JSON.parse(fs.readFileSync(path.join(folder, 'expected.json'), 'utf8')),
    place: (home, name = 'store/memory.db') =>
      home.write(name, gunzipSync(fs.readFileSync(path.join(folder, 'memory.db.gz')))),
  };
}

/** Of release 0.1.0. */
export const { folder: RELEASED, answers: released, place: placeReleasedStore } = storeOfFormat(1);

export const refsOf = async ({ memory }, thread) => (await memory.log({ thread })).map((each) => each.ref).join(' ');

export async function expectWhole(home, answers) {
  const { memory } = home;
  const threads = await memory.threads({ all: true, subagents: true });
  const withRefs = await Promise.all(threads.map(async (each) => ({ ...each, refs: await refsOf(home, each.id) })));
  expect(withRefs).toMatchObject(answers.threads);
  for (const [ref, digest] of Object.entries(answers.originals)) {
    const hash = createHash('sha256').update(await memory.recover(ref));
    expect([ref, hash.digest('hex').slice(0, 12)]).toEqual([ref, digest]);
  }
  expect((await memory.ledger({ all: true })).rows).toMatchObject(answers.ledger);
}
