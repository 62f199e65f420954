import { expect, onTestFinished, test, vi } from 'vitest';
import { openContext } from '../../src/context/context.js';
import { claude } from '../../src/hosts/claude/index.js';
import { importThread } from '../../src/import/thread.js';
import { readHistory } from '../../src/store/history.js';
import { listStoredThreads } from '../../src/store/threads.js';
import { compaction, prompt, writeSession } from '../support/claude.js';
import { newHome, userTexts } from '../support/home.js';

const id = (name) => `c1a0de00-0000-4000-8000-${name.padStart(12, '0')}`;

test.each([
  ['that names no source', () => ({})],
  ['that names its source', (source) => ({ forkedFrom: { sessionId: id(source) } })],
])('a fork of a fork %s brings in its ancestors and no other session', (_, naming) => {
  const home = newHome();
  const [first, second] = [compaction(id('51'), id('11'), '- one'), compaction(id('52'), id('12'), '- two')];
  writeSession(home, [prompt(id('11'), null, 'in the source'), first], id('a1'));
  writeSession(home, [first, prompt(id('12'), id('51'), 'in the fork', naming('a1')), second], id('a2'));
  writeSession(home, [second, prompt(id('13'), id('52'), 'in its fork', naming('a2'))], id('a3'));
  writeSession(home, [prompt(id('14'), null, 'elsewhere')], id('a4'));
  const context = openContext({ cwd: home.cwd, env: home.env });
  onTestFinished(() => context.close());

  const thread = importThread(context, { thread: { host: 'claude', id: id('a3') } });
  const records = readHistory(context.store, thread.key).map(({ record }) => record);
  expect(userTexts(records)).toEqual(['in the source', 'in the fork', 'in its fork']);
  expect(
    listStoredThreads(context.store)
      .map((each) => each.id)
      .sort(),
  ).toEqual(['a1', 'a2', 'a3'].map(id));
});

test("a reader's own fault in a later reading is not taken for a garbled cursor", async () => {
  const home = newHome();
  const lines = [prompt('u1', null, 'one')];
  writeSession(home, lines);
  await home.memory.import();
  writeSession(home, [lines, prompt('u2', 'u1', 'two')]);
  const read = vi.spyOn(claude, 'read').mockImplementationOnce(() => {
    throw new TypeError('a bug');
  });
  onTestFinished(() => read.mockRestore());
  await expect(home.memory.import()).rejects.toThrow('a bug');
});
