import type { Context } from '../context/context.js';
import type { ThreadOption } from '../core/options.js';
import { sync } from '../import/sync.js';
import { readNumberedStates } from '../store/history.js';
import { threadToRead } from '../threads/default-thread.js';
import { stateInfo } from '../threads/log-entries.js';
import type { StateInfo } from '../threads/types.js';

export function listStates(context: Context, options: ThreadOption): StateInfo[] {
  sync(context, { threads: [options.thread] });
  const thread = threadToRead(context, options.thread);
  return readNumberedStates(context.store, thread.key).map((placed) => stateInfo(placed, thread));
}
