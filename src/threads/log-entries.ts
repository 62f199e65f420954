import { describePin } from '../briefing/pin-info.js';
import { describeProposal } from '../briefing/replies.js';
import { sanitize } from '../core/frame.js';
import { formatRef, stateRef } from '../core/ids.js';
import type { CommandRecord, MergePart, PlacedState } from '../core/records.js';
import { iso } from '../core/time.js';
import { describeExitStatus } from '../evidence/command-output.js';
import { readNumberedStates, type Positioned } from '../store/history.js';
import type { Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import type { LogEntry, Part, StateInfo } from './types.js';

export function stateInfo({ state, number }: PlacedState, thread: Thread | undefined): StateInfo {
  const { kind, digest, bytes, covers } = state;
  return {
    ref: formatRef(state),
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
  const numbers = new Map(hasStates ? readNumberedStates(store, thread).map(({ key, number }) => [key, number]) : []);
  return history.map((each): LogEntry => {
    const { record, position } = each;
    const base = { ref: formatRef(record), at: iso(record.at) };
    switch (record.type) {
      case 'message': {
        const reply = thread === null ? undefined : describeProposal(store, record, { thread, position });
        return { type: 'message', ...base, role: record.role, text: sanitize(record.text), repliedTo: reply };
      }
      case 'command': {
        const { command, exitCode } = record;
        const status = describeExitStatus(each as Stored<CommandRecord>);
        return { type: 'command', ...base, command: sanitize(command), exitCode, failed: each.failed, status };
      }
      case 'state':
        return { type: 'state', ...base, number: numbers.get(each.key) ?? null, kind: record.kind };
      case 'note': {
        const steps = record.steps?.map((step) => ({ ...step, text: sanitize(step.text) }));
        const { kind, text, files, status } = record;
        return {
          type: 'note',
          ...base,
          kind,
          text: sanitize(text),
          files: files?.map(sanitize),
          steps,
          status,
          pin: describePin(store, record),
        };
      }
    }
  });
}

export function partInfo({ id, kind, label }: MergePart): Part {
  return { ref: stateRef(id), kind, label };
}
