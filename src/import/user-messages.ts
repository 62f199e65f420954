/** Earlier releases stored text that hosts had injected as user messages. This corrects them without the transcripts. */
import { allowWrites, type Context } from '../context/context.js';
import { guessPlan } from '../hosts/claude/user-text.js';
import { HOSTS } from '../hosts/index.js';
import { readUserText } from '../hosts/user-text.js';
import { derive } from '../search/indexing/searchable.js';
import { insertAfterRecords, listUserMessages, UNCHECKED_MESSAGES } from '../store/corrections.js';
import { isForgotten } from '../store/forgotten.js';
import { insertRecord, replaceRecord } from '../store/records.js';
import { setSetting, setting } from '../store/settings.js';
import type { Store } from '../store/store.js';

/** Does nothing unless the store has just been migrated. */
export function correctMigratedStore(context: Context): void {
  if (setting(context.store, UNCHECKED_MESSAGES) === undefined || !allowWrites(context)) return;
  const { store } = context;
  store.write(() => {
    if (setting(store, UNCHECKED_MESSAGES) !== undefined) correctUserMessages(store);
  });
}

/**
 * Call inside a transaction. Splits each stored message as a reader would today, going by its text. The first part
 * keeps the ref. Plain records are left alone, since their author stated the role.
 */
export function correctUserMessages(store: Store): void {
  const followers = new Map<number, number[]>();
  const hosts = HOSTS.map((host) => host.name);
  for (const stored of listUserMessages(store, hosts)) {
    const { record } = stored;
    if (record.type !== 'message' || record.context?.kind === 'answered' || stored.damaged) continue;
    const { id, at, externalId, text } = record;
    const events = readUserText({ id, at, externalId }, text, { refused: record.context?.text, plan: guessPlan(text) });
    const [first, ...rest] = events.map((event) => event.record);
    if (!first || (first.type === 'message' && first.text === text)) continue;
    replaceRecord(store, stored, first, null, derive(first));
    const added = rest
      .filter((part) => !isForgotten(store, part.id))
      .flatMap((part) => insertRecord(store, part, null, derive(part)) ?? []);
    if (added.length > 0) followers.set(stored.key, added);
  }
  insertAfterRecords(store, followers);
  setSetting(store, UNCHECKED_MESSAGES, undefined);
}
