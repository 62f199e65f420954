import { recordId } from '../core/ids.js';
import type { StateRecord, ThreadKey } from '../core/records.js';
import { textState } from '../core/state.js';

/** The merge of no states, for the clone of a thread that has none to give. */
export function blankMerge({ host, id }: ThreadKey, budget: number): StateRecord {
  const merge = { leaves: [], sources: [], parts: [], budget, restored: 0, omitted: [] };
  return { ...textState(''), kind: 'merged', id: recordId('blank', host, id), at: null, merge };
}
