import { fixedView } from '../briefing/quotes.js';
import { describeTurn, type TurnInfo } from '../briefing/turn-info.js';
import { readTurns } from '../briefing/work.js';
import type { Context } from '../context/context.js';
import { requireChoice } from '../core/errors.js';
import type { ThreadOption } from '../core/options.js';
import { sync } from '../import/sync.js';
import { readHistory } from '../store/history.js';
import { LISTED_TAGS } from '../store/listed-tags.js';
import { threadToRead } from '../threads/default-thread.js';
import { logEntries } from '../threads/log-entries.js';
import type { LogEntry } from '../threads/types.js';

export interface LogOptions extends ThreadOption {
  role?: string;
}

export function listTurns(context: Context, options: ThreadOption): TurnInfo[] {
  sync(context, { threads: [options.thread] });
  const thread = threadToRead(context, options.thread);
  const view = fixedView({ thread });
  return readTurns(context.store, thread).map((turn) => describeTurn(turn, view));
}

export function listHistory(context: Context, options: LogOptions): LogEntry[] {
  const tags =
    options.role === undefined
      ? LISTED_TAGS
      : [requireChoice('role', options.role.replace(/^agent$/, 'assistant'), ['user', 'assistant'])];
  sync(context, { threads: [options.thread] });
  const { key } = threadToRead(context, options.thread);
  return logEntries(context.store, key, readHistory(context.store, key, { tags }));
}
