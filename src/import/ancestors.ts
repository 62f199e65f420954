import type { Context } from '../context/context.js';
import type { ThreadKey } from '../core/records.js';
import { isFileError, resolveHome, type Transcript } from '../hosts/host.js';
import { HOSTS } from '../hosts/index.js';
import { findThread, unlinkedThreads, type Base } from '../store/threads.js';
import { emptyResult } from './importer.js';
import { findSource, linkThreads } from './link.js';
import { importTranscripts } from './transcripts.js';

/** Imports a transcript, and for a fork or a clone the threads that it continues, but no others. */
export function importWithAncestors(context: Context, transcript: Transcript): void {
  importLineage(context, transcript, new Set());
  linkThreads(context.store);
}

/** Nothing is linked until the whole line is in, since a fork of a fork takes the history that its source has then. */
function importLineage(context: Context, transcript: Transcript, seen: Set<string>): void {
  const { store } = context;
  seen.add(nameThread(transcript));
  importTranscripts(context, [transcript], emptyResult(), { attach: false, onWarning: () => {} });
  const thread = findThread(store, transcript);
  const waiting = unlinkedThreads(store).find(({ key }) => key === thread?.key);
  if (!waiting) return;
  const hasSource = (): boolean => findSource(store, waiting.key, waiting.base) !== undefined;
  if (hasSource()) return;
  try {
    for (const candidate of listCandidates(context, transcript, waiting.base)) {
      if (!seen.has(nameThread(candidate))) importLineage(context, candidate, seen);
      if (hasSource()) return;
    }
  } catch (error) {
    // The thread is still of use without its past, and the next full import reports the file.
    if (!isFileError(error)) throw error;
  }
}

function listCandidates(context: Context, transcript: Transcript, { thread }: Base): Iterable<Transcript> {
  const host = HOSTS.find(({ name }) => name === (thread ?? transcript).host);
  const all = host?.discover(resolveHome(host, context), context) ?? [];
  return thread ? all.filter(({ id }) => id === thread.id) : (host?.findSources?.(transcript, all) ?? []);
}

function nameThread({ host, id }: ThreadKey): string {
  return `${host}:${id}`;
}
