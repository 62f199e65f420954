import type { MessageRecord, StateRecord, ThreadKey } from './records.js';

/** How the titles of a clone and of a received bundle start. */
export const [CLONE_TITLE, HANDOFF_TITLE] = ['Restored: ', 'Handoff from '];

/** An item in a model's context. */
export type ContextItem = { kind: 'text'; text: string } | { kind: 'opaque'; item: string };

/** An item of a clone. The model receives the items in order. */
export type CloneItem =
  /** The user's own words. */
  | { role: 'user'; text: string; record: MessageRecord }
  /** Written by memoryctl: an explanation, or a summary of turns. */
  | { role: 'note'; text: string }
  /** A text part of the state. */
  | { role: 'memory'; text: string }
  /** An opaque part: the host's item as JSON. */
  | { role: 'opaque'; item: string; record: StateRecord };

/** The content of a clone, before it is written in a host's format. */
export interface ClonePlan {
  id: string;
  at: number;
  cwd: string;
  title: string;
  provider?: string;
  /** The number of the source's last state. The clone's own states are numbered after it. */
  window: number | null;
  state: StateRecord;
  /** The thread that the clone continues, and the last record of that thread that the clone covers. */
  source: { thread: ThreadKey; through: string } | null;
  items: CloneItem[];
}

export function toContextItems(items: CloneItem[]): ContextItem[] {
  return items.map((each) =>
    each.role === 'opaque' ? { kind: 'opaque', item: each.item } : { kind: 'text', text: each.text },
  );
}
