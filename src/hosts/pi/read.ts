import type { ImportEvent } from '../../core/events.js';
import { str, type Json } from '../../core/json.js';
import { bookmark, hasOnlyGrown, readJsonLines, start, type Bookmark, type Position } from '../../io/json-lines.js';
import type { Cursor, ReadResult, Transcript } from '../host.js';
import { readLineEvents, type Events } from '../lines.js';
import { newSession, readEntry, type Session } from './entry.js';
import { isHeader } from './files.js';

interface PiCursor extends Cursor {
  mark: Bookmark;
  leaf: string | undefined;
  session: Session;
}

/** The branches in a range of a session's file. pi resumes the path from the last entry to its root. */
interface Tree {
  /** The entries that are off that path. */
  abandoned: Set<string>;
  /** Lines that repeat an entry: older versions write a resumed session again if it had no reply yet. */
  repeats: Set<number>;
  leaf: string | undefined;
  /** Whether each entry's parent is the entry before it, and no summary refers to an entry before the range. */
  continues: boolean;
  /** The byte offset at which the range ends. pi may append more meanwhile. */
  end: number;
}

/**
 * Reads only the new entries if they extend the live path. After a branch it rereads the file, since any entry may be
 * undone.
 */
export function* readSession(
  { id, files: [file = ''] }: Transcript,
  cursor: Cursor | null,
): Generator<ImportEvent, ReadResult> {
  const saved = cursor as PiCursor | null;
  const added = saved && hasOnlyGrown(file, saved.mark) ? scanTree(file, saved.mark, saved.leaf) : undefined;
  const resumed = added?.continues ? saved : null;
  const tree = added?.continues ? added : scanTree(file, start(), undefined);
  const session = resumed?.session ?? newSession(id);
  const position = resumed ? { ...resumed.mark } : start();
  const kept = new KeptEntries();

  function* read(entry: Json, line: number): Events {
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

/** Scans the entries from `from` on, given the leaf so far. Version 1 has no ids, and so never branches. */
function scanTree(file: string, from: Position, leaf: string | undefined): Tree {
  const position = { ...from };
  const parents = new Map<string, string | undefined>();
  const repeats = new Set<number>();
  let continues = true;
  for (const each of readJsonLines(file, position)) {
    if (each.type !== 'value') continue;
    const { id, parentId, type } = each.value;
    if (isHeader(each.value) || typeof id !== 'string') {
      continues &&= type !== 'compaction' && type !== 'session';
      continue;
    }
    if (parents.has(id)) {
      repeats.add(each.line);
      continue;
    }
    const kept = str(each.value.firstKeptEntryId);
    continues &&= parentId === leaf && (kept === undefined || kept === id || parents.has(kept));
    // A missing parent means a damaged file, not a branch.
    parents.set(id, parentId === null ? undefined : parents.has(str(parentId) ?? '') ? str(parentId) : leaf);
    leaf = id;
  }
  const abandoned = new Set(parents.keys());
  for (let id = leaf; id !== undefined && abandoned.delete(id);) id = parents.get(id);
  return { abandoned, repeats, leaf, continues, end: position.offset };
}
