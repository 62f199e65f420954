import { openContext } from '../../src/context/context.js';
import { readHistory } from '../../src/store/history.js';
import { findThread } from '../../src/store/threads.js';

/** Imports, and gives an OpenCode thread as stored. Its records include the reads and searches that `log` leaves out. */
export async function readThread({ memory, cwd, env }, id) {
  await memory.import();
  const { store } = openContext({ cwd, env });
  try {
    const thread = findThread(store, { host: 'opencode', id });
    return { ...thread, records: readHistory(store, thread.key, {}).map(({ record }) => record) };
  } finally {
    store.close();
  }
}

export const readRecords = async (home, id) => (await readThread(home, id)).records;
