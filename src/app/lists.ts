import { readOverviews } from '../briefing/overview.js';
import { fixedView } from '../briefing/quotes.js';
import { repliedTo } from '../briefing/replies.js';
import { describeTurn } from '../briefing/turn-info.js';
import { readTurns } from '../briefing/work.js';
import { oneOf } from '../core/errors.js';
import { displayable } from '../core/frame.js';
import { refOf } from '../core/ids.js';
import type { CommandRecord, PlacedState } from '../core/records.js';
import { iso } from '../core/time.js';
import { statusOf } from '../evidence/outcome.js';
import { historyOf, statesOf, type Positioned } from '../store/history.js';
import { LISTED_TAGS } from '../store/listed-tags.js';
import type { Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { threadsIn, type Thread } from '../store/threads.js';
import type { Context } from './context.js';
import { sync } from './import/sync.js';
import { threadInfos, threadToRead } from './naming.js';
import type {
  LogEntry,
  LogOptions,
  StateInfo,
  ThreadOption,
  ThreadsOptions,
  ThreadSummary,
  TurnInfo,
} from './types.js';

export function listThreads(context: Context, { all, subagents }: ThreadsOptions): ThreadSummary[] {
  sync(context, { all });
  const threads = threadsIn(context.store, all ? undefined : context.workspace);
  const wanted = threads.filter((thread) => thread.parent === null || (subagents && thread.kind !== 'run'));
  const overviews = readOverviews(context.store, wanted);
  return threadInfos(context.store, wanted).map((info, index) => Object.assign(info, overviews[index]));
}

export function listTurns(context: Context, options: ThreadOption): TurnInfo[] {
  sync(context, { threads: [options.thread] });
  const thread = threadToRead(context, options.thread);
  const view = fixedView({ thread });
  return readTurns(context.store, thread).map((turn) => describeTurn(turn, view));
}

export function listStates(context: Context, options: ThreadOption): StateInfo[] {
  sync(context, { threads: [options.thread] });
  const thread = threadToRead(context, options.thread);
  return statesOf(context.store, thread.key).map((placed) => stateInfo(placed, thread));
}

export function listHistory(context: Context, options: LogOptions): LogEntry[] {
  const tags =
    options.role === undefined
      ? LISTED_TAGS
      : [oneOf('role', options.role.replace(/^agent$/, 'assistant'), ['user', 'assistant'])];
  sync(context, { threads: [options.thread] });
  const { key } = threadToRead(context, options.thread);
  return logEntries(context.store, key, historyOf(context.store, key, { tags }));
}

export function stateInfo({ state, number }: PlacedState, thread: Thread | undefined): StateInfo {
  const { kind, digest, bytes, covers } = state;
  return {
    ref: refOf(state),
    number,
    kind,
    at: iso(state.at),
    digest,
    bytes,
    covers,
    host: thread?.host ?? null,
    thread: thread?.id ?? null,
  };
}

/** Records as `log` shows them. `thread` is null for a record that is in none. */
export function logEntries(store: Store, thread: number | null, history: Positioned[]): LogEntry[] {
  const hasStates = thread !== null && history.some(({ record }) => record.type === 'state');
  const numbers = new Map(hasStates ? statesOf(store, thread).map(({ key, number }) => [key, number]) : []);
  return history.map((each): LogEntry => {
    const { record, position } = each;
    const base = { ref: refOf(record), at: iso(record.at) };
    switch (record.type) {
      case 'message': {
        const reply = thread === null ? undefined : repliedTo(store, record, { thread, position });
        return { type: 'message', ...base, role: record.role, text: displayable(record.text), repliedTo: reply };
      }
      case 'command': {
        const outcome = {
          exitCode: record.exitCode,
          failed: each.failed,
          status: statusOf(each as Stored<CommandRecord>),
        };
        return { type: 'command', ...base, command: displayable(record.command), ...outcome };
      }
      case 'state':
        return { type: 'state', ...base, number: numbers.get(each.key) ?? null, kind: record.kind };
      case 'note': {
        const steps = record.steps?.map((step) => ({ ...step, text: displayable(step.text) }));
        return {
          type: 'note',
          ...base,
          kind: record.kind,
          text: displayable(record.text),
          files: record.files?.map(displayable),
          steps,
          status: record.status,
        };
      }
    }
  });
}
