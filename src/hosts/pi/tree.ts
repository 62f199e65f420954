import { str } from '../../core/json.js';
import { readJsonLines, type Position } from '../../io/json-lines.js';
import { isHeader } from './files.js';

/** The branches in a range of a session's file. pi resumes the path from the last entry to its root. */
export interface Tree {
  /** The entries that are off that path. */
  abandoned: Set<string>;
  /** Lines that repeat an entry: older versions write a resumed session again if it had no reply yet. */
  repeats: Set<number>;
  leaf: string | undefined;
  /** Whether each entry's parent is the entry before it, and no summary refers to an entry before the range. */
  continues: boolean;
  /** The byte offset at which the range ends. pi may append more meanwhile. */
  end: number;
}

/** Scans the entries from `from` on, given the leaf so far. Version 1 has no ids, and so never branches. */
export function scanTree(file: string, from: Position, leaf: string | undefined): Tree {
  const position = { ...from };
  const parents = new Map<string, string | undefined>();
  const repeats = new Set<number>();
  let continues = true;
  for (const each of readJsonLines(file, position)) {
    if (each.type !== 'value') continue;
    const { id, parentId, type } = each.value;
    if (isHeader(each.value) || typeof id !== 'string') {
      continues &&= type !== 'compaction' && type !== 'session';
      continue;
    }
    if (parents.has(id)) {
      repeats.add(each.line);
      continue;
    }
    const kept = str(each.value.firstKeptEntryId);
    continues &&= parentId === leaf && (kept === undefined || kept === id || parents.has(kept));
    // A missing parent means a damaged file, not a branch.
    parents.set(id, parentId === null ? undefined : parents.has(str(parentId) ?? '') ? str(parentId) : leaf);
    leaf = id;
  }
  const abandoned = new Set(parents.keys());
  for (let id = leaf; id !== undefined && abandoned.delete(id);) id = parents.get(id);
  return { abandoned, repeats, leaf, continues, end: position.offset };
}
