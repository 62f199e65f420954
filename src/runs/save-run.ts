import { randomUUID } from 'node:crypto';
import { recordId } from '../core/ids.js';
import { RUNS_HOST, type CommandRecord } from '../core/records.js';
import type { PackedBlob } from '../store/blobs.js';
import { appendEntry } from '../store/entries.js';
import { saveDecision, type Decision } from '../store/ledger.js';
import { insertRecord, type Derived } from '../store/records.js';
import type { Store } from '../store/store.js';
import { attachThread, findOwnThread, saveThread, summariseThread } from '../store/threads.js';

/** The workspace of the outputs that clients send to a server. It is not a path, so no local folder matches it. */
export const SERVED = 'served';

/** Everything that is stored for a run, except its output. */
export interface SavedRun {
  record: CommandRecord;
  derived: Derived;
  decision: Decision;
  workspace: string;
  /** The id of the thread whose agent ran it; empty for a person. */
  caller: string;
}

export function newRunId(): string {
  return recordId('run', randomUUID());
}

/** Runs are kept in threads of their own, one for each workspace and calling agent. Saving one twice does nothing. */
export function saveRun(store: Store, run: SavedRun, output: PackedBlob): void {
  const { record, derived, decision, workspace, caller } = run;
  store.write(() => {
    const key = insertRecord(store, record, output.bytes > 0 ? output : null, derived);
    if (key === undefined) return;
    // The id is not made from the path, which another project may take.
    const id = findOwnThread(store, RUNS_HOST, workspace, caller)?.id ?? `runs-${record.id.slice(0, 8)}`;
    const title = 'Commands run through memoryctl';
    const thread = saveThread(store, { host: RUNS_HOST, id }, { parent: caller, title });
    appendEntry(store, thread.key, key);
    summariseThread(store, thread.key);
    attachThread(store, thread.key, workspace);
    saveDecision(store, key, decision);
  });
}
