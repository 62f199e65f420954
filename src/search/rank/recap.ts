import { readHistory, type Positioned } from '../../store/history.js';
import { keysInScope, type Scope } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import { listStoredThreads } from '../../store/threads.js';
import { parseIntent } from '../query/intent.js';

/** Shorter messages, such as "ok" or "go on", are skipped. */
const MIN_CHARACTERS = 16;
const MAX_MESSAGES = 30;
const MAX_THREADS = 10;
/** A thread may start with a greeting, or with a request in parts. */
const OPENING_MESSAGES = 3;

/** The records that show where work stands: each thread's last request, answer, plan, failure and summary. */
export function listRecap(store: Store, scope: Scope, wanted: number): number[] {
  return collectFromLatestThreads(store, scope, wanted, (thread) => {
    const last = (tag: string, limit: number): Positioned[] =>
      readHistory(store, thread, { tags: [tag], limit, last: true }).reverse();
    const requests = last('user', MAX_MESSAGES).filter(isInformative);
    const answers = last('assistant', MAX_MESSAGES).filter(isInformative);
    return [
      ...requests.splice(0, 1),
      ...answers.splice(0, 1),
      ...last('plan', 1),
      ...last('command', 5)
        .filter((each) => each.failed)
        .slice(0, 1),
      ...last('state', 1).filter(({ record }) => record.type === 'state' && record.kind === 'text'),
      ...[...requests, ...answers].sort((a, b) => b.position - a.position),
    ];
  });
}

/** The user's first messages in each thread, latest thread first. */
export function listOpening(store: Store, scope: Scope, wanted: number): number[] {
  return collectFromLatestThreads(store, scope, wanted, (thread) =>
    readHistory(store, thread, { tags: ['user'], limit: OPENING_MESSAGES }).filter(
      ({ record }) => record.type === 'message' && !parseIntent(record.text).opening,
    ),
  );
}

function collectFromLatestThreads(
  store: Store,
  scope: Scope,
  wanted: number,
  pick: (thread: number) => Positioned[],
): number[] {
  const chosen = scope.threads && new Set(scope.threads);
  const threads = listStoredThreads(store).filter((thread) => !thread.unused && (chosen?.has(thread.key) ?? true));
  const found = new Set<number>();
  for (const thread of threads.sort((a, b) => Number(!!a.parent) - Number(!!b.parent)).slice(0, MAX_THREADS)) {
    if (found.size >= wanted) break;
    const keys = pick(thread.key).map((each) => each.key);
    const inside = keysInScope(store, keys, scope);
    for (const key of keys) if (inside.has(key)) found.add(key);
  }
  return [...found];
}

/** Skips short messages, and the recap question itself, which is often the thread's last message. */
function isInformative({ record }: Positioned): boolean {
  return record.type === 'message' && record.text.length >= MIN_CHARACTERS && !parseIntent(record.text).recap;
}
