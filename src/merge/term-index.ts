/** Only this many of the latest entries with a word are looked at, which keeps a search fast. */
const MAX_POSTINGS = 150;

/** Finds the entries that share words with a text, without comparing it with them all. */
export class TermIndex<T> {
  private readonly postings = new Map<string, T[]>();

  add(entry: T, words: ReadonlySet<string>): void {
    for (const word of words) append(this.postings, word, entry);
  }

  /** The few entries that share the most of `words`, best first. */
  closest(words: ReadonlySet<string>): T[] {
    const shared = new Map<T, number>();
    for (const word of words) {
      for (const entry of this.postings.get(word)?.slice(-MAX_POSTINGS) ?? [])
        shared.set(entry, (shared.get(entry) ?? 0) + 1);
    }
    let most = 0;
    for (const amount of shared.values()) most = Math.max(most, amount);
    return [...shared]
      .filter(([, amount]) => amount * 2 >= most)
      .sort((a, b) => b[1] - a[1])
      .slice(0, 12)
      .map(([entry]) => entry);
  }
}

export function countShared(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared;
}

/** Adds a value to the list that a map has for `key`. */
export function append<K, V>(lists: Map<K, V[]>, key: K, value: V): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
