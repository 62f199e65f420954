/** A secret that one text introduces may be repeated in another, with nothing to mark it. */
import { compileRules } from './rule.js';
import type { Span } from './span.js';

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
  return find?.(text) ?? [];
}
