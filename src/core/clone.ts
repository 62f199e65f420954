import type { MessageRecord, StateRecord, ThreadKey } from './records.js';

/** One thing in a model's context. */
export type ContextItem = { kind: 'text'; text: string } | { kind: 'opaque'; item: string };

/** One thing in a clone, in the order in which the model gets it. */
export type CloneItem =
  /** The user's own words. */
  | { role: 'user'; text: string; record: MessageRecord }
  /** Written by memoryctl: an explanation or a digest. */
  | { role: 'note'; text: string }
  /** A text part of the state. */
  | { role: 'memory'; text: string }
  /** An opaque part: the host's item as JSON. */
  | { role: 'opaque'; item: string; record: StateRecord };

/** A clone, before any host's format. */
export interface ClonePlan {
  id: string;
  at: number;
  cwd: string;
  title: string;
  provider?: string;
  /** The number of the source's last state, from which the clone counts on. */
  window: number | null;
  state: StateRecord;
  /** The thread that it continues, and the last record of that thread which it accounts for. */
  source: { thread: ThreadKey; through: string } | null;
  items: CloneItem[];
}

export function contextOf(items: CloneItem[]): ContextItem[] {
  return items.map((each) =>
    each.role === 'opaque' ? { kind: 'opaque', item: each.item } : { kind: 'text', text: each.text },
  );
}
