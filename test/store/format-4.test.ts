// Every build must open what release 0.2.0 wrote. If this fails, mend the migration and leave the fixture alone.
import { expect, test } from 'vitest';
import { newHome, user } from '../support/home.js';
import { expectWhole, storeOfFormat } from '../support/released-store.js';

const { answers, place } = storeOfFormat(4);

test('a store of format 4 keeps every thread, record, original and ledger row, and its vectors', async () => {
  const home = newHome({ embed: true });
  place(home);
  await expectWhole(home, answers);
  expect((await home.memory.embed()).pending).toBe(0);
  const { mode, results } = await home.memory.recall('database is down', { thread: 't1' });
  expect([mode, results[0]?.externalId]).toEqual(['hybrid', 'outage']);
});

test('what it had forgotten or excluded stays out', async () => {
  const home = newHome();
  place(home);
  const again = user('The harbour office is at 4 Quay Street.', { id: 'private', at: '2026-08-19T10:01:00Z' });
  expect(await home.importRecords([again])).toMatchObject({ messages: 0, keptOut: { forgottenRecords: 1 } });
  await expect(home.memory.show(answers.forgotten)).rejects.toThrow(/was forgotten/);
  expect((await home.memory.exclude([])).excluded).toMatchObject([{ folder: '/home/dev/private' }]);
});
