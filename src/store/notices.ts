import type { Store } from './store.js';
import { PROJECT_THREADS } from './workspaces.js';

/** The size of a text that a hook added to a thread's context. The text itself is not kept. */
export interface NoticeRow {
  at: number;
  kind: string;
  bytes: number;
}

/** Saving one twice does nothing. */
export function saveNotice(store: Store, thread: number, { at, kind, bytes }: NoticeRow): void {
  store.run('INSERT OR IGNORE INTO notices VALUES (?, ?, ?, ?)', thread, at, kind, bytes);
}

export function listProjectNotices(store: Store, workspace: string): NoticeRow[] {
  return store.all(`SELECT at, kind, bytes FROM notices WHERE thread IN (${PROJECT_THREADS})`, { workspace });
}
