import { allowWrites, type Context } from '../context/context.js';
import { listGiven } from '../context/hook-answers.js';
import { removeMarkerFile } from '../context/marker-files.js';
import { saveNotice } from '../store/notices.js';
import { findThread } from '../store/threads.js';

const MAX_WAIT_MS = 30 * 86_400_000;

/**
 * Moves the hooks' notes of what they gave into the store. A note waits for its thread: in a session that was opened
 * and left, the text never reached a model, and is not counted.
 */
export function collectNotices(context: Context): void {
  const { store } = context;
  for (const [file, notice] of listGiven(context.home)) {
    const thread = findThread(store, notice);
    if (thread && allowWrites(context)) saveNotice(store, thread.key, notice);
    if (store.durable && (thread || Date.now() - notice.at > MAX_WAIT_MS)) removeMarkerFile(file);
  }
}
