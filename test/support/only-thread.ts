import { readHistory } from '../../src/store/history.js';
import { openStore } from '../../src/store/open.js';
import { listStoredThreads } from '../../src/store/threads.js';

export async function importOnlyThread(home) {
  await home.memory.import();
  return loadOnlyThread(home.env.MEMORYCTL_HOME);
}

/** A store's one top-level thread with its live records, those that `log` leaves out included. */
export function loadOnlyThread(folder) {
  const store = openStore(folder);
  try {
    const thread = listStoredThreads(store).find((each) => each.parent === null);
    const records = readHistory(store, thread.key).map(({ record }) => record);
    const notes = records.filter(({ type }) => type === 'note');
    return {
      thread,
      records,
      notes: notes.map(({ kind, status, text }) => [kind, status, text.trim()].filter(Boolean).join(' ')),
    };
  } finally {
    store.close();
  }
}
