import { isExcluded } from '../context/excluded.js';
import { MemoryctlError } from '../core/errors.js';
import type { ThreadEvent } from '../core/events.js';
import type { Json } from '../core/json.js';
import type { MemoryRecord } from '../core/records.js';
import { excludedFolders } from '../store/excluded.js';
import { hasTombstones, isForgotten, removalMark, threadTombstoneId, titleTombstoneId } from '../store/forgotten.js';
import type { Store } from '../store/store.js';
import { findThread } from '../store/threads.js';
import type { ImportResult } from './types.js';

/** Why a thread is not imported. */
export type Bar = 'forgotten' | 'excluded';

/** Records were removed from the store while a reading was under way. */
export class OvertakenError extends MemoryctlError {
  constructor() {
    super('Another memoryctl removed records during this import. Run the command again; nothing was lost.');
  }
}

/** Keeps out of one reading what was forgotten or is excluded. In a store with neither, it asks nothing per record. */
export class Gate {
  readonly #mark: string | undefined;
  readonly #forgets: boolean;
  readonly #excluded: string[];
  readonly #folders = new Map<string, boolean>();
  readonly #traces = new Set<string>();

  constructor(private readonly store: Store) {
    this.#mark = removalMark(store);
    this.#forgets = hasTombstones(store);
    this.#excluded = excludedFolders(store);
  }

  /** A forgotten thread's subagents and bundles are barred with it. */
  barOf({ host, id, parent, cwd, sender }: Omit<ThreadEvent, 'type'>): Bar | undefined {
    const kin = this.#forgets ? [{ host, id }, parent && { host, id: parent }, sender] : [];
    if (kin.some((each) => each && isForgotten(this.store, threadTombstoneId(each)))) return 'forgotten';
    const folder = this.#excluded.length > 0 && (cwd ?? findThread(this.store, { host, id })?.cwd);
    if (!folder) return undefined;
    if (!this.#folders.has(folder)) this.#folders.set(folder, isExcluded(folder, this.#excluded));
    return this.#folders.get(folder) ? 'excluded' : undefined;
  }

  barsRecord(record: MemoryRecord): boolean {
    if (!this.#forgets || !isForgotten(this.store, record.id)) return false;
    if (record.type === 'command' && record.running) this.#traces.add(record.id);
    if (record.type === 'note' && record.status) this.#traces.add(JSON.stringify(record.text));
    if (record.type === 'note') for (const step of record.steps ?? []) this.#traces.add(JSON.stringify(step.text));
    return true;
  }

  /** Cursors carry the commands that are still running, with their output so far, and the last plan and goal. */
  isTelling(cursor: Json | null): boolean {
    const text = this.#traces.size > 0 ? JSON.stringify(cursor) : '';
    return [...this.#traces].some((trace) => text.includes(trace));
  }

  barsTitle(title: string): boolean {
    return this.#forgets && isForgotten(this.store, titleTombstoneId(title));
  }

  /** Call inside the transaction that uses what was read. */
  requireCurrent(): void {
    if (removalMark(this.store) !== this.#mark) throw new OvertakenError();
  }
}

export function countKeptOut(result: ImportResult, what: keyof NonNullable<ImportResult['keptOut']>): void {
  (result.keptOut ??= { forgottenRecords: 0, forgottenThreads: 0, excludedThreads: 0 })[what]++;
}
