import { keysInScope, recordCount, shortListsOf, type Scope } from '../../store/search.js';
import type { Store } from '../../store/store.js';

/** Listing more keys than this costs more than asking about the few that a search wants. */
const MOST_LISTED = 20_000;
export const LEVELS = 1024;

/** The records that one search may return. A narrow scope is listed once; a wide one is asked about as needed. */
export class Field {
  readonly first: number;
  readonly last: number;
  /** At most this many records are in it. */
  readonly size: number;
  /** By key: 0 for a record that is certainly outside. */
  readonly mask: Uint8Array;

  constructor(
    readonly store: Store,
    readonly scope: Scope,
  ) {
    const [shortest, ...others] = shortListsOf(store, scope, MOST_LISTED).sort((a, b) => a.length - b.length);
    const sets = others.map((keys) => new Set(keys));
    const listed = shortest?.filter((key) => sets.every((set) => set.has(key)));
    this.last = listed?.reduce((most, key) => Math.max(most, key), 0) ?? recordCount(store);
    this.first = listed?.reduce((least, key) => Math.min(least, key), this.last) ?? 0;
    this.size = listed?.length ?? this.last;
    this.mask = new Uint8Array(this.last + 1).fill(listed ? 0 : 1);
    for (const key of listed ?? []) this.mask[key] = 1;
  }

  /** The `wanted` keys in scope of the highest levels, which are below LEVELS. Of equals, the later ones. */
  best(keys: Int32Array, levels: Uint16Array, wanted: number): number[] {
    const sorted = byLevel(keys, levels);
    const found: number[] = [];
    for (let from = 0, step = wanted; from < sorted.length && found.length < wanted; from += step, step *= 2) {
      const batch = Array.from(sorted.subarray(from, from + step));
      const inside = keysInScope(this.store, batch, this.scope);
      for (const key of batch) if (inside.has(key)) found.push(key);
    }
    return found.slice(0, wanted);
  }
}

/** A counting sort, highest first. Comparing 100,000 keys would take longer than the rest of a search. */
function byLevel(keys: Int32Array, levels: Uint16Array): Int32Array {
  const ends = new Int32Array(LEVELS);
  for (let at = 0; at < keys.length; at++) (ends[levels[at] as number] as number)++;
  for (let level = LEVELS - 2; level >= 0; level--) (ends[level] as number) += ends[level + 1] as number;
  const sorted = new Int32Array(keys.length);
  for (let at = 0; at < keys.length; at++) sorted[--(ends[levels[at] as number] as number)] = keys[at] as number;
  return sorted;
}
