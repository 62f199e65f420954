import { recordId, sha256, stateRef } from './ids.js';
import type { Json } from './json.js';
import type { PlacedState, StateRecord } from './records.js';
import { byteLength } from './tokens.js';

type Content = Pick<StateRecord, 'type' | 'kind' | 'text' | 'digest' | 'bytes' | 'covers'>;

/** The fields of a state that follow from its summary. An empty summary is unreadable. */
export function textState(text: string): Content {
  return buildContent(text.trim() ? 'text' : 'unreadable', text, text);
}

/** The fields of a state that follow from its encrypted content. Without any, it is unreadable. */
export function opaqueState(encrypted: string | undefined): Content {
  return buildContent(encrypted ? 'opaque' : 'unreadable', '', encrypted ?? '');
}

/** Whether `item` is the Responses API item that holds an opaque state. */
export function isCompactionItem(item: Json): boolean {
  if (item.type === 'context_compaction') return typeof item.encrypted_content === 'string';
  return item.type === 'compaction' || item.type === 'compaction_summary';
}

/** The record id of an opaque item that has an id of its own: the same in a rollout, an export or a bare item. */
export function compactionId(itemId: string, digest: string): string {
  return recordId('compaction', itemId, digest);
}

/** A hash that is long enough to tell apart the messages of one thread. */
export function shortHash(text: string): string {
  return sha256(text.trim()).slice(0, 8);
}

/** `n103`, or the ref of a state that has no number. */
export function formatStateLabel({ state, number }: PlacedState): string {
  return number === null ? stateRef(state.id) : `n${number}`;
}

function buildContent(kind: StateRecord['kind'], text: string, content: string): Content {
  return { type: 'state', kind, text, digest: `sha256:${sha256(content)}`, bytes: byteLength(content), covers: 'all' };
}
