/**
 * Memory that waits for a thread's next hook. Each injection is a note that is in no thread yet, with its text as the
 * original, until it is delivered. A marker file lists the notes, so that an idle hook opens no store.
 */
import type { Context } from '../../context/context.js';
import { markerFilePath, readMarkerFile, removeMarkerFile, writeMarkerFile } from '../../context/marker-files.js';
import { strings } from '../../core/json.js';
import type { NoteRecord, ThreadKey } from '../../core/records.js';
import { byteLength } from '../../core/tokens.js';
import { derive } from '../../search/indexing/searchable.js';
import { packBlob } from '../../store/blobs.js';
import { appendEntry } from '../../store/entries.js';
import {
  insertRecord,
  readOriginal,
  recordById,
  redateRecord,
  replaceRecord,
  type Stored,
} from '../../store/records.js';
import { findThread, summariseThread } from '../../store/threads.js';

/** The waiting notes, oldest first, without those that `forget` withdrew or `gc` expired. */
export function listQueued({ home, store }: Context, receiver: ThreadKey): Stored<NoteRecord>[] {
  return strings(readMarkerFile(markerFilePath(home, 'queued', receiver)).notes)
    .flatMap((id) => recordById(store, id) ?? [])
    .filter((each): each is Stored<NoteRecord> => each.record.type === 'note' && each.record.kind === 'injected')
    .filter(({ record }) => record.expiredAt === undefined);
}

/** Call inside a transaction. */
export function enqueue(context: Context, receiver: ThreadKey, note: NoteRecord, text: string): void {
  insertRecord(context.store, { ...note, throughHook: true }, packBlob(Buffer.from(text)), derive(note));
  writeQueue(context, receiver, [...listQueued(context, receiver).map(({ record }) => record), note]);
}

/** Moves the oldest waiting note into the thread's history and returns its text, unless that is over `bytes`. */
export function dequeue(
  context: Context,
  receiver: ThreadKey,
  bytes: number,
): { note: NoteRecord; text: string } | undefined {
  const { store } = context;
  return store.write(() => {
    const thread = findThread(store, receiver);
    const [next, ...later] = thread ? listQueued(context, receiver) : [];
    if (!thread || !next) return void writeQueue(context, receiver, []);
    const text = readOriginal(store, next).toString();
    if (byteLength(text) > bytes) return undefined;
    // The text quotes other records, and must not outlive them.
    replaceRecord(store, next, next.record, null, derive(next.record));
    redateRecord(store, next.key, Date.now());
    appendEntry(store, thread.key, next.key);
    summariseThread(store, thread.key);
    writeQueue(
      context,
      receiver,
      later.map(({ record }) => record),
    );
    return { note: next.record, text };
  });
}

function writeQueue({ home }: Context, receiver: ThreadKey, notes: NoteRecord[]): void {
  const file = markerFilePath(home, 'queued', receiver);
  if (notes.length > 0) writeMarkerFile(file, { notes: notes.map(({ id }) => id) });
  else removeMarkerFile(file);
}
