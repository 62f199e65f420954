import { MemoryctlError } from '../core/errors.js';
import type { ThreadEvent } from '../core/events.js';
import type { Json } from '../core/json.js';
import type { MemoryRecord } from '../core/records.js';
import { isExcluded } from '../projects/exclusions.js';
import { excludedFolders } from '../store/excluded.js';
import {
  hasTombstones,
  isForgotten,
  readRemovalVersion,
  threadTombstoneId,
  titleTombstoneId,
} from '../store/forgotten.js';
import type { Store } from '../store/store.js';
import { findThread } from '../store/threads.js';
import type { ImportResult } from './types.js';

/** Why a thread is not imported. */
export type KeptOutReason = 'forgotten' | 'excluded';

/** Another process removed records during this import, so what was read may bring them back. */
export class ConcurrentRemovalError extends MemoryctlError {
  constructor() {
    super('Another memoryctl removed records during this import. Run the command again; nothing was lost.');
  }
}

/** Keeps what was forgotten or is excluded out of one import. If there is none, it makes no query per record. */
export class ImportFilter {
  readonly #removalVersion: string | undefined;
  readonly #hasTombstones: boolean;
  readonly #hasExclusions: boolean;
  readonly #folders = new Map<string, boolean>();
  readonly #forgottenTexts = new Set<string>();

  constructor(private readonly store: Store) {
    this.#removalVersion = readRemovalVersion(store);
    this.#hasTombstones = hasTombstones(store);
    this.#hasExclusions = excludedFolders(store).length > 0;
  }

  /** Why a thread must not be imported, if so. A forgotten thread's subagents and bundles count as forgotten. */
  checkThread({ host, id, parent, cwd, sender }: Omit<ThreadEvent, 'type'>): KeptOutReason | undefined {
    const related = this.#hasTombstones ? [{ host, id }, parent && { host, id: parent }, sender] : [];
    if (related.some((each) => each && isForgotten(this.store, threadTombstoneId(each)))) return 'forgotten';
    const folder = this.#hasExclusions && (cwd ?? findThread(this.store, { host, id })?.cwd);
    if (!folder) return undefined;
    if (!this.#folders.has(folder)) this.#folders.set(folder, isExcluded(this.store, folder));
    return this.#folders.get(folder) ? 'excluded' : undefined;
  }

  rejectsRecord(record: MemoryRecord): boolean {
    if (!this.#hasTombstones || !isForgotten(this.store, record.id)) return false;
    if (record.type === 'command' && record.running) this.#forgottenTexts.add(record.id);
    if (record.type === 'note' && record.status) this.#forgottenTexts.add(JSON.stringify(record.text));
    if (record.type === 'note')
      for (const step of record.steps ?? []) this.#forgottenTexts.add(JSON.stringify(step.text));
    return true;
  }

  /** Whether a cursor has part of a forgotten record. Cursors keep running commands and the last plan and goal. */
  holdsForgotten(cursor: Json | null): boolean {
    const text = this.#forgottenTexts.size > 0 ? JSON.stringify(cursor) : '';
    return [...this.#forgottenTexts].some((forgotten) => text.includes(forgotten));
  }

  rejectsTitle(title: string): boolean {
    return this.#hasTombstones && isForgotten(this.store, titleTombstoneId(title));
  }

  /** Throws if records were removed since this filter was made. Call inside the transaction that stores what was read. */
  requireCurrent(): void {
    if (readRemovalVersion(this.store) !== this.#removalVersion) throw new ConcurrentRemovalError();
  }
}

export function countKeptOut(result: ImportResult, what: keyof NonNullable<ImportResult['keptOut']>): void {
  result.keptOut ??= { forgottenRecords: 0, forgottenThreads: 0, excludedThreads: 0 };
  result.keptOut[what]++;
}
