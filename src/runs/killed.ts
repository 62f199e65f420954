/** Saves the partial output of runs that were killed, from their journals. */
import { createHash } from 'node:crypto';
import { deflateRawSync } from 'node:zlib';
import { allowWrites, type Context } from '../context/context.js';
import { errorMessage } from '../core/errors.js';
import { Sampler } from '../filters/sample.js';
import { derive } from '../search/indexing/searchable.js';
import { hasHeader, isRemnant, readAbandonedHeader, readJournal, removeJournal } from './journal.js';
import { saveRun, type SavedRun } from './save-run.js';

export const JOURNAL_PREFIX = 'running-';

/** What is known of a run when it starts. */
export type JournalHeader = Pick<SavedRun, 'record' | 'workspace' | 'caller'>;

export function collectKilledRun(context: Context, folder: string): void {
  try {
    const header = readAbandonedHeader(folder) as JournalHeader | undefined;
    if (header && allowWrites(context)) saveJournal(context, folder, header);
    if ((header || isRemnant(folder)) && context.store.durable) removeJournal(folder);
  } catch (error) {
    // If the header is gone, the run has just ended or another process has collected it.
    if (hasHeader(folder)) context.warn(`Cannot save the killed run in ${folder}: ${errorMessage(error)}`);
  }
}

function saveJournal({ store }: Context, folder: string, header: JournalHeader): void {
  const [hash, sampler] = [createHash('sha256'), new Sampler({})];
  for (const part of readJournal(folder)) {
    hash.update(part);
    sampler.push(part);
  }
  const { bytes, lines, text } = sampler.finish();
  const decision = { filter: 'none', bytesIn: bytes, bytesOut: bytes, lines, keptLines: lines, cuts: [], failures: [] };
  const run = { ...header, derived: derive(header.record, text), decision };
  saveRun(store, run, { sha256: hash.digest(), bytes, parts: compressParts(folder) });
}

function* compressParts(folder: string): Generator<Buffer, void> {
  for (const part of readJournal(folder)) yield deflateRawSync(part, { level: 1 });
}
