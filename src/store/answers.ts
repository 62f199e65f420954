import { CONSULT_HOST, type NoteRecord } from '../core/records.js';
import { fromRow, type RecordRow } from './records.js';
import type { Store } from './store.js';

/** The newest `consult` answer about exactly these states, which are given oldest first. */
export function findAnswer(store: Store, states: string[]): NoteRecord | undefined {
  const row = store.get<RecordRow>(
    `SELECT records.* FROM threads CROSS JOIN entries ON thread = threads.key CROSS JOIN records ON records.key = record
     WHERE host = ? AND fields ->> 'about' = ? ORDER BY records.key DESC LIMIT 1`,
    CONSULT_HOST,
    JSON.stringify(states),
  );
  return row && (fromRow(row).record as NoteRecord);
}
