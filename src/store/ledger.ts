import type { CommandRecord } from '../core/records.js';
import type { Cut } from '../filters/cuts.js';
import { fromRow, type RecordRow, type Stored } from './records.js';
import type { Store } from './store.js';
import { withoutForgotten } from './wiping.js';

/** What the filters did to one output. */
export interface Decision {
  filter: string;
  bytesIn: number;
  bytesOut: number;
  lines: number;
  keptLines: number;
  cuts: Cut[];
  /** Stable ids of what failed. */
  failures: string[];
}

export interface LedgerEntry {
  stored: Stored<CommandRecord>;
  decision: Decision;
}

const COLUMNS = 'filter, bytes_in AS bytesIn, bytes_out AS bytesOut, details';
type Row = Pick<Decision, 'filter' | 'bytesIn' | 'bytesOut'> & { details: string };

/** Replaces any earlier decision for the record. */
export function saveDecision(store: Store, record: number, decision: Decision): void {
  const { filter, bytesIn, bytesOut, ...details } = withoutForgotten(store, decision);
  store.run('REPLACE INTO ledger VALUES (?, ?, ?, ?, ?)', record, filter, bytesIn, bytesOut, JSON.stringify(details));
}

export function findDecision(store: Store, record: number): Decision | undefined {
  const row = store.get<Row>(`SELECT ${COLUMNS} FROM ledger WHERE record = ?`, record);
  return row && parseDecision(row);
}

/** Newest first. `threads` is null for all. */
export function* readLedger(store: Store, threads: number[] | null): Generator<LedgerEntry, void> {
  const rows = store.each<Row & RecordRow>(
    `SELECT ${COLUMNS}, records.* FROM ledger CROSS JOIN records ON key = ledger.record
     WHERE @threads IS NULL OR EXISTS (
       SELECT 1 FROM entries WHERE entries.record = key AND +thread IN (SELECT value FROM json_each(@threads)))
     ORDER BY ledger.record DESC`,
    { threads: threads && JSON.stringify(threads) },
  );
  for (const row of rows) yield { stored: fromRow(row) as Stored<CommandRecord>, decision: parseDecision(row) };
}

function parseDecision({ filter, bytesIn, bytesOut, details }: Row): Decision {
  return { ...(JSON.parse(details) as Decision), filter, bytesIn, bytesOut };
}
