import type { Store } from './store.js';
import { PROJECT_THREADS } from './workspaces.js';

/** A live edit note in a thread. */
export interface EditRow {
  key: number;
  thread: number;
  position: number;
  at: number | null;
  files: string[];
}

/**
 * The project's edits with this text in a path, or in the folder that a relative path starts from. Of the threads that
 * share an edit, the original is first.
 */
export function listEditsNaming(store: Store, workspace: string, text: string): EditRow[] {
  const sql = `SELECT records.key, thread, position, at, fields ->> 'files' AS files
    FROM records INDEXED BY records_by_tag CROSS JOIN entries ON record = records.key CROSS JOIN threads ON threads.key = thread
    WHERE tag = 'edit' AND (instr(text, @text) OR instr(cwd, @text)) AND live AND +thread IN (${PROJECT_THREADS})
    ORDER BY clone_of IS NOT NULL, base IS NOT NULL, thread, position`;
  const rows = store.all<Omit<EditRow, 'files'> & { files: string | null }>(sql, { workspace, text });
  return rows.map((row) => ({ ...row, files: JSON.parse(row.files ?? '[]') as string[] }));
}
