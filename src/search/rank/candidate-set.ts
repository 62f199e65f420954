import { keysInScope, recordCount, listSelectiveMatches, type Scope } from '../../store/search.js';
import type { Store } from '../../store/store.js';

/** Above this many keys, checking the scope of the few best matches is cheaper than listing them all. */
const MAX_LISTED = 20_000;
/** A first, rough score is a "level": an integer below this, so that records can be sorted by counting. */
export const LEVELS = 1024;

/** The records that one search may return. A narrow scope is listed up front; a wide one is checked on demand. */
export class CandidateSet {
  readonly first: number;
  readonly last: number;
  /** An upper bound on the number of records. */
  readonly size: number;
  /** Indexed by record key: 0 if the record is certainly out of scope. */
  readonly mask: Uint8Array;

  constructor(
    readonly store: Store,
    readonly scope: Scope,
  ) {
    const [shortest, ...others] = listSelectiveMatches(store, scope, MAX_LISTED).sort((a, b) => a.length - b.length);
    const sets = others.map((keys) => new Set(keys));
    const listed = shortest?.filter((key) => sets.every((set) => set.has(key)));
    this.last = listed?.reduce((most, key) => Math.max(most, key), 0) ?? recordCount(store);
    this.first = listed?.reduce((least, key) => Math.min(least, key), this.last) ?? 0;
    this.size = listed?.length ?? this.last;
    this.mask = new Uint8Array(this.last + 1).fill(listed ? 0 : 1);
    for (const key of listed ?? []) this.mask[key] = 1;
  }

  /** The `wanted` keys in scope with the highest levels. Among equal levels, later keys come first. */
  best(keys: Int32Array, levels: Uint16Array, wanted: number): number[] {
    return this.takeFirst(sortByLevel(keys, levels), wanted);
  }

  /** The first `wanted` of these keys that are in scope. */
  takeFirst(sorted: Int32Array, wanted: number): number[] {
    const found: number[] = [];
    // Each batch is twice as large as the one before.
    for (let from = 0; from < sorted.length && found.length < wanted; from = 2 * from + wanted) {
      const batch = Array.from(sorted.subarray(from, 2 * from + wanted)).filter((key) => this.mask[key] === 1);
      const inside = keysInScope(this.store, batch, this.scope);
      for (const key of batch) if (inside.has(key)) found.push(key);
    }
    return found.slice(0, wanted);
  }
}

/** A counting sort, highest first. Comparing 100,000 keys would take longer than the rest of a search. */
function sortByLevel(keys: Int32Array, levels: Uint16Array): Int32Array {
  const ends = new Int32Array(LEVELS);
  for (let at = 0; at < keys.length; at++) (ends[levels[at] as number] as number)++;
  for (let level = LEVELS - 2; level >= 0; level--) (ends[level] as number) += ends[level + 1] as number;
  const sorted = new Int32Array(keys.length);
  for (let at = 0; at < keys.length; at++) {
    const level = levels[at] as number;
    (ends[level] as number)--;
    sorted[ends[level] as number] = keys[at] as number;
  }
  return sorted;
}
