import { historyOf, type Positioned } from '../../store/history.js';
import { keysInScope, type Scope } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import { threadsIn } from '../../store/threads.js';
import { intentOf } from '../query/intent.js';

/** Shorter than this, a message is "ok" or "go on". */
const LEAST_CHARACTERS = 16;
const LOOKED_BACK = 30;
const MOST_THREADS = 10;
/** A thread may start with a greeting, or with a request in parts. */
const OPENING_MESSAGES = 3;

/** What says where the work stands: of the latest thread first, its last request, answer, plan, failure and summary. */
export function recapOf(store: Store, scope: Scope, wanted: number): number[] {
  return fromLatestThreads(store, scope, wanted, (thread) => {
    const last = (tag: string, limit: number): Positioned[] =>
      historyOf(store, thread, { tags: [tag], limit, last: true }).reverse();
    const [requests, answers] = [
      last('user', LOOKED_BACK).filter(isTelling),
      last('assistant', LOOKED_BACK).filter(isTelling),
    ];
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

/** What was asked at first: of the latest thread first, the user's first messages. */
export function openingOf(store: Store, scope: Scope, wanted: number): number[] {
  return fromLatestThreads(store, scope, wanted, (thread) =>
    historyOf(store, thread, { tags: ['user'], limit: OPENING_MESSAGES }).filter(
      ({ record }) => record.type === 'message' && !intentOf(record.text).opening,
    ),
  );
}

function fromLatestThreads(
  store: Store,
  scope: Scope,
  wanted: number,
  pick: (thread: number) => Positioned[],
): number[] {
  const chosen = scope.threads && new Set(scope.threads);
  const threads = threadsIn(store).filter((thread) => !thread.unused && (chosen?.has(thread.key) ?? true));
  const found = new Set<number>();
  for (const thread of threads.sort((a, b) => Number(!!a.parent) - Number(!!b.parent)).slice(0, MOST_THREADS)) {
    if (found.size >= wanted) break;
    const keys = pick(thread.key).map((each) => each.key);
    const inside = keysInScope(store, keys, scope);
    for (const key of keys) if (inside.has(key)) found.add(key);
  }
  return [...found];
}

/** The question itself is often the thread's last message. */
function isTelling({ record }: Positioned): boolean {
  return record.type === 'message' && record.text.length >= LEAST_CHARACTERS && !intentOf(record.text).recap;
}
