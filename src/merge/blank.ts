import { recordId } from '../core/ids.js';
import type { StateRecord, ThreadKey } from '../core/records.js';
import { textState } from '../core/state.js';

/** An empty merge, for cloning a thread that has no states. */
export function blankMerge({ host, id }: ThreadKey, budget: number): StateRecord {
  const merge = { leaves: [], sources: [], parts: [], budget, restored: 0, omitted: [] };
  return { ...textState(''), kind: 'merged', id: recordId('blank', host, id), at: null, merge };
}
