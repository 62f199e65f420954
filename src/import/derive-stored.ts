import { readOriginalText } from '../evidence/command-output.js';
import { derive } from '../search/indexing/searchable.js';
import type { Derived, Stored } from '../store/records.js';
import type { Store } from '../store/store.js';

/** A command whose output has expired keeps the verdict that was stored. */
export function deriveStored(store: Store, stored: Stored): Derived {
  const { record, failed, passed } = stored;
  const hasText = record.expiredAt === undefined && record.type !== 'state';
  const derived = derive(record, hasText ? readOriginalText(store, stored) : '');
  return record.type === 'command' && record.expiredAt !== undefined
    ? { ...derived, verdict: failed ? 'failed' : passed ? 'passed' : 'unknown' }
    : derived;
}
