import type { TreeSnapshot } from '../core/records.js';
import type { Store } from './store.js';

/** Adds the working tree that a hook recorded to an imported command, unless it already has one. */
export function setTreeMark(store: Store, key: number, mark: TreeSnapshot): void {
  store.run(
    "UPDATE records SET fields = json_insert(fields, '$.tree', json(?)) WHERE key = ?",
    JSON.stringify(mark),
    key,
  );
}
