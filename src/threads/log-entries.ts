import { repliedTo } from '../briefing/replies.js';
import { displayable } from '../core/frame.js';
import { refOf, stateRef } from '../core/ids.js';
import type { CommandRecord, MergePart, PlacedState } from '../core/records.js';
import { iso } from '../core/time.js';
import { statusOf } from '../evidence/outcome.js';
import { statesOf, type Positioned } from '../store/history.js';
import type { Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import type { LogEntry, Part, StateInfo } from './types.js';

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
        const { command, exitCode } = record;
        const status = statusOf(each as Stored<CommandRecord>);
        return { type: 'command', ...base, command: displayable(command), exitCode, failed: each.failed, status };
      }
      case 'state':
        return { type: 'state', ...base, number: numbers.get(each.key) ?? null, kind: record.kind };
      case 'note': {
        const steps = record.steps?.map((step) => ({ ...step, text: displayable(step.text) }));
        const { kind, text, files, status } = record;
        return { type: 'note', ...base, kind, text: displayable(text), files: files?.map(displayable), steps, status };
      }
    }
  });
}

export function partInfo({ id, kind, label }: MergePart): Part {
  return { ref: stateRef(id), kind, label };
}
