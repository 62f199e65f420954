import type { Transcript } from '../host.js';
import { skimLineEvents, type SkimEvent } from '../skim.js';
import { TRANSIENT_SOURCE } from './app-server.js';
import { readSessionMeta, readThreadName } from './files.js';
import { readLine } from './line.js';
import { newSession } from './session.js';

/** Reads only the current file. What a fork or a revert takes over from earlier files is a gap. */
export function* skimRollout({ id, files }: Transcript, tailBytes: number): Generator<SkimEvent, void> {
  const file = files.at(-1) ?? '';
  const meta = readSessionMeta(file);
  if (meta.thread_source === TRANSIENT_SOURCE) return;
  const session = newSession(id);
  yield { type: 'thread', host: 'codex', id, title: readThreadName(id, file) };
  if (meta.history_base) yield { type: 'gap' };
  let scopeAtGap: string | undefined;
  for (const event of skimLineEvents(file, tailBytes, (record, line) => readLine(session, record, line))) {
    if (event.type === 'gap' && session.scope !== id) scopeAtGap = session.scope;
    // Ids depend on the turn's first line. Without it, words that were typed in mid-turn must not pass for a turn's start.
    const isTyped = event.type === 'record' && event.record.type === 'message' && event.record.role === 'user';
    if (!isTyped || session.scope !== scopeAtGap) yield event;
  }
}
