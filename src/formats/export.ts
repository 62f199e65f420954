import { MemoryctlError } from '../core/errors.js';
import type { ImportEvent } from '../core/events.js';
import { int, obj, objects, str, type Json } from '../core/json.js';
import { isCompactionItem } from '../core/state.js';
import { parseTime } from '../core/time.js';
import { plainThread, type FileOptions } from './options.js';
import { itemState } from './single-state.js';

/** A codex-memoryctl export: one opaque state, and where it came from. */
export function readExport(document: Json, options: FileOptions): ImportEvent[] {
  const refuse = (cause: string): MemoryctlError => new MemoryctlError(`${options.name}: ${cause}`);
  if (document.schemaVersion !== 1) {
    throw refuse(
      `this codex-memoryctl export has schemaVersion ${JSON.stringify(document.schemaVersion)}; memoryctl reads version 1.`,
    );
  }
  const item = objects(document.items).findLast(isCompactionItem);
  if (!item) throw refuse('this codex-memoryctl export holds no compaction item.');
  const state = itemState(item, options);
  const expectedDigest = str(obj(document.memory).id);
  if (expectedDigest !== undefined && expectedDigest !== state.digest) {
    throw refuse(
      `the state does not match its memory.id ${expectedDigest}, so it was altered or cut. Export it again.`,
    );
  }
  const source = obj(document.source);
  const observed = parseTime(source.observedAt);
  const thread = str(source.threadId);
  const record = {
    ...state,
    at: observed ?? options.at ?? null,
    window: int(source.windowNumber) ?? (int(source.checkpointIndex) || undefined),
    model: str(source.model),
    provider: str(source.modelProvider),
  };
  const redate = observed === null && options.at !== undefined;
  return [
    thread
      ? { type: 'thread', host: 'codex', id: thread }
      : plainThread(options.thread ?? `item-${state.id.slice(0, 8)}`),
    { type: 'record', record, original: JSON.stringify(item), redate, loose: true },
  ];
}
