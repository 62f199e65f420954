import type { ImportEvent } from '../../core/events.js';
import { str, type Json } from '../../core/json.js';
import { bookmark, hasOnlyGrown, start, type Bookmark } from '../../io/json-lines.js';
import type { Cursor, Reading, Transcript } from '../host.js';
import { readLineEvents } from '../lines.js';
import { newSession, readEntry, type Session } from './entry.js';
import { scanTree } from './tree.js';

interface PiCursor extends Cursor {
  mark: Bookmark;
  leaf: string | undefined;
  session: Session;
}

/**
 * Reads only the new entries if they extend the live path. After a branch it rereads the file, since any entry may be
 * undone.
 */
export function* readSession(
  { id, files: [file = ''] }: Transcript,
  cursor: Cursor | null,
): Generator<ImportEvent, Reading> {
  const saved = cursor as PiCursor | null;
  const added = saved && hasOnlyGrown(file, saved.mark) ? scanTree(file, saved.mark, saved.leaf) : undefined;
  const resumed = added?.continues ? saved : null;
  const tree = added?.continues ? added : scanTree(file, start(), undefined);
  const session = resumed?.session ?? newSession(id);
  const position = resumed ? { ...resumed.mark } : start();
  const kept = new KeptEntries();

  function* read(entry: Json, line: number): Generator<ImportEvent, void> {
    if (tree.repeats.has(line)) return;
    const undone = tree.abandoned.has(str(entry.id) ?? '');
    kept.add(entry);
    for (const event of readEntry(session, entry, file)) {
      if (event.type !== 'record') yield event;
      else {
        const { record } = event;
        const isSummary = record.type === 'state' && entry.type === 'compaction';
        yield { ...event, undone, record: isSummary ? { ...record, keptFrom: kept.firstRecord(entry) } : record };
        if (!undone && !isSummary) kept.place(record.id);
      }
    }
  }

  yield { type: 'thread', host: 'pi', id };
  yield* readLineEvents(file, position, read, () => position.offset >= tree.end);
  const next: PiCursor = { mark: bookmark(file, position), leaf: tree.leaf, session };
  return { cursor: next, fromStart: !resumed };
}

/** Finds the first record that a compaction kept. The entry that it names may have given no record itself. */
class KeptEntries {
  readonly #records: string[] = [];
  /** For each entry, by id and by index, how many records came before it. */
  readonly #before = new Map<unknown, number>();
  #entries = 0;

  add({ id }: Json): void {
    for (const key of [str(id) ?? '', this.#entries++]) this.#before.set(key, this.#records.length);
  }

  place(record: string): void {
    this.#records.push(record);
  }

  firstRecord({ firstKeptEntryId, firstKeptEntryIndex }: Json): string | undefined {
    return this.#records[this.#before.get(firstKeptEntryId ?? firstKeptEntryIndex) ?? -1];
  }
}
