import fs from 'node:fs';
import type { Context } from '../context/context.js';
import { errorMessage } from '../core/errors.js';
import type { WarningEvent } from '../core/events.js';
import { sha256 } from '../core/ids.js';
import { isObject, obj, tryParse, type Json } from '../core/json.js';
import { isFileError, type Cursor, type ReadResult, type Transcript } from '../hosts/host.js';
import { requireHost } from '../hosts/index.js';
import { watchForRewrite } from '../io/json-lines.js';
import { findReaderVersion, saveReaderVersion } from '../store/corrections.js';
import { attachThread, findThread } from '../store/threads.js';
import { readImportProgress, saveImportProgress } from '../store/transcripts.js';
import { countKeptOut, ConcurrentRemovalError } from './filter.js';
import { forgetNewCopies } from './forgotten-copies.js';
import { emptyImportResult, Importer } from './importer.js';
import type { ImportResult } from './types.js';

interface TranscriptOptions {
  /** Also put the threads in the current workspace. */
  attach?: boolean;
  /** An earlier result to add to. */
  result?: ImportResult;
  onWarning?: (message: string, kind: WarningEvent['kind']) => void;
}

const NOT_READ: ReadResult = { cursor: null, fromStart: false };
const MAX_ATTEMPTS = 3;
const PROGRESS_EVENTS = 2000;

/** Reads what is new in each transcript. One that cannot be opened is reported, and the rest still import. */
export function importTranscripts(
  context: Context,
  transcripts: Transcript[],
  options: TranscriptOptions = {},
): ImportResult {
  const { result = emptyImportResult() } = options;
  for (const [done, transcript] of transcripts.entries()) {
    const report = (): void => context.progress({ task: 'import', done, total: transcripts.length });
    report();
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      try {
        if (importTranscript(context, transcript, result, options, report)) break;
      } catch (error) {
        if (error instanceof ConcurrentRemovalError) continue;
        if (!isFileError(error)) throw error;
        result.skipped.push({ file: transcript.files.at(-1) ?? '', line: 0, reason: errorMessage(error) });
        break;
      }
    }
  }
  if (transcripts.length > 0) context.progress({ task: 'import', done: transcripts.length, total: transcripts.length });
  return result;
}

/** Changes whenever one of the transcript's files does, or its reader. */
export function computeSignature({ host, files, stamp }: Transcript): string {
  let signature = String(requireHost(host).readerVersion);
  if (stamp !== undefined) return `${signature} ${stamp}`;
  for (const file of files) {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    signature += ` ${stats?.size}:${stats?.mtimeMs}`;
  }
  return signature;
}

/** When one of the transcript's files was last written. */
export function readWriteTime({ files }: Transcript): number {
  return Math.max(...files.map((file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity));
}

/** False if it must be tried again, because the file was rewritten or another process imported it meanwhile. */
function importTranscript(
  context: Context,
  transcript: Transcript,
  result: ImportResult,
  options: TranscriptOptions,
  report: () => void,
): boolean {
  const { store } = context;
  const saved = readImportProgress(store, transcript);
  const signature = computeSignature(transcript);
  // The cursor of a thread that was kept out holds the reason.
  const { bar: reason } = obj(saved.cursor?.startsWith('{"bar":') && tryParse(saved.cursor));
  if (saved.signature === signature) {
    if (reason === 'forgotten' || reason === 'excluded') countKeptOut(result, `${reason}Threads`);
    const thread = options.attach ? findThread(store, transcript) : undefined;
    if (thread) attachThread(store, thread.key, context.workspace);
    return true;
  }
  const skippedBefore = result.skipped.length;
  const host = requireHost(transcript.host);
  const isNewReader = findReaderVersion(store, transcript) !== host.readerVersion;
  if (isNewReader && !reason) forgetNewCopies(store, transcript, () => host.read(transcript, null));
  const importer = new Importer(context, result, options.onWarning ?? (() => {}));
  const sameReader = saved.signature?.startsWith(`${host.readerVersion} `);
  const wasRewritten = watchForRewrite(transcript.stamp === undefined ? transcript.files : []);
  const events = host.read(transcript, sameReader ? unpackCursor(saved.cursor) : null);
  let step = events.next();
  for (let taken = 1; !step.done; step = importer.keptOutReason ? events.return(NOT_READ) : events.next()) {
    importer.take(step.value);
    if (taken++ % PROGRESS_EVENTS === 0) report();
  }
  const { cursor, fromStart } = step.value;
  // If the file was rewritten meanwhile, a read from its start is still valid, but its cursor is not.
  const rewritten = wasRewritten();
  if (rewritten && !fromStart) return false;
  return store.write(() => {
    const now = readImportProgress(store, transcript);
    if (now.signature !== saved.signature || now.cursor !== saved.cursor) {
      if (now.signature !== signature) result.skipped.length = skippedBefore;
      return false;
    }
    const extent = fromStart ? 'whole' : 'continuation';
    const upToDate = importer.commit(extent, options.attach ?? false, () => readWriteTime(transcript));
    const thread = findThread(store, transcript);
    if (thread && isNewReader && fromStart) saveReaderVersion(store, thread.key, host.readerVersion);
    // Until its first record there is no thread to hold what the opening lines said, so they are read again.
    const resumable = upToDate && !rewritten && thread !== undefined && !importer.holdsForgotten(cursor);
    if (importer.keptOutReason) saveImportProgress(store, transcript, signature, { bar: importer.keptOutReason });
    else saveImportProgress(store, transcript, cursor && signature, resumable && cursor ? packCursor(cursor) : null);
    return true;
  });
}

/** A reader trusts its cursor, so it is saved with a checksum. A corrupt one is dropped, and the file is read again. */
function packCursor(cursor: Cursor): Json {
  return { checksum: sha256(JSON.stringify(cursor)), cursor };
}

function unpackCursor(saved: string | null): Cursor | null {
  const { checksum, cursor } = obj(tryParse(saved ?? undefined));
  return isObject(cursor) && checksum === sha256(JSON.stringify(cursor)) ? cursor : null;
}
