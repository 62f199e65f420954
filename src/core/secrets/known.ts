/** A secret that one text introduces may be repeated in another, with nothing to mark it. */
import { compileRules } from './rule.js';
import type { Span } from './span.js';

/** A shorter secret could be part of a longer word or of a hash by chance. */
const MIN_UNIQUE_LENGTH = 12;
/** The `n` of an escaped line break and the `D` of `%3D` are no part of the word after them. */
const CONTINUES_WORD = /[A-Za-z\d](?<!\\[nrt]|%\w\w)$/;

/** It only grows, and serves all of a process's stores: to mask another store's secret does no harm. */
const known = new Set<string>();
let find: ((text: string) => Span[]) | undefined;

/** From now on, this process masks these strings in every text. */
export function addKnownSecrets(secrets: string[]): void {
  const before = known.size;
  for (const secret of secrets) known.add(secret.replace(/[A-Z]/g, (letter) => letter.toLowerCase()));
  if (known.size > before) find = compileRules([{ triggers: [...known], pattern: /(?:)/y, isPrefix: true }]);
}

export function findKnown(text: string): Span[] {
  const spans = find?.(text) ?? [];
  return spans.filter(({ start, end }) => {
    const isInsideWord =
      /[A-Za-z\d]/.test(text.charAt(end)) || CONTINUES_WORD.test(text.slice(Math.max(0, start - 3), start));
    return !isInsideWord || end - start >= MIN_UNIQUE_LENGTH;
  });
}
