/**
 * Remembers what was sent to a Codex thread until its transcript shows it. During a turn Codex holds injected items
 * until the next request, and discards them if the turn is interrupted.
 */
import { randomUUID } from 'node:crypto';
import type { Context } from '../../context/context.js';
import { markerFilePath, readMarkerFile, writeMarkerFile } from '../../context/marker-files.js';
import { int, objects, str, strings } from '../../core/json.js';
import type { NoteRecord, ThreadKey } from '../../core/records.js';
import { readHistory } from '../../store/history.js';
import { findThread } from '../../store/threads.js';

interface Sending {
  key: string;
  states: string[];
  /** When Codex accepted them. Until it answers, the time at which waiting for that ends. */
  until: number;
}

const MAX_REMEMBERED = 50;

/** The ids of the states that are on their way. `askedAt` is when the thread's status was asked for. */
export function listUnseen(
  context: Context,
  receiver: ThreadKey,
  status: { isActive: boolean; askedAt: number },
): string[] {
  const { store } = context;
  const thread = findThread(store, receiver);
  const [request] = thread ? readHistory(store, thread.key, { tags: ['user', 'task'], limit: 1, last: true }) : [];
  const notes = thread ? readHistory<NoteRecord>(store, thread.key, { tags: ['injected'] }) : [];
  const seen = new Set(notes.flatMap(({ record }) => record.states ?? []).map(({ id }) => id));
  const since = status.isActive ? Math.min(status.askedAt, request?.record.at ?? 0) : status.askedAt;
  return readSendings(context, receiver)
    .flatMap(({ states, until }) => (until >= since ? states : []))
    .filter((id) => !seen.has(id));
}

/** Returns the key for `finishSending`. Call inside a transaction. */
export function startSending(context: Context, receiver: ThreadKey, states: string[], timeoutMs: number): string {
  const key = randomUUID();
  writeSendings(context, receiver, [
    ...readSendings(context, receiver),
    { key, states, until: Date.now() + timeoutMs },
  ]);
  return key;
}

export function finishSending(
  context: Context,
  receiver: ThreadKey,
  key: string,
  answer: 'accepted' | 'refused',
): void {
  const finish = (sending: Sending): Sending[] => (answer === 'accepted' ? [{ ...sending, until: Date.now() }] : []);
  context.store.write(() => {
    const sendings = readSendings(context, receiver).flatMap((each) => (each.key === key ? finish(each) : each));
    writeSendings(context, receiver, sendings);
  });
}

function readSendings({ home }: Context, receiver: ThreadKey): Sending[] {
  const { sendings } = readMarkerFile(markerFilePath(home, 'sent', receiver));
  return objects(sendings).map((each) => ({
    key: str(each.key) ?? '',
    states: strings(each.states),
    until: int(each.until) ?? 0,
  }));
}

function writeSendings({ home }: Context, receiver: ThreadKey, sendings: Sending[]): void {
  writeMarkerFile(markerFilePath(home, 'sent', receiver), { sendings: sendings.slice(-MAX_REMEMBERED) });
}
