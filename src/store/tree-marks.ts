import type { TreeMark } from '../core/records.js';
import type { Store } from './store.js';

/** Gives an imported command the tree that a hook saw it run on. One that has a tree keeps it. */
export function setTreeMark(store: Store, key: number, mark: TreeMark): void {
  store.run(
    "UPDATE records SET fields = json_insert(fields, '$.tree', json(?)) WHERE key = ?",
    JSON.stringify(mark),
    key,
  );
}
