/** A secret that one text announces may stand in another with nothing to mark it. */
import { findSecrets, MASK } from './redact.js';
import { isDistinctive } from './secrets/looks.js';

/** Returns a function that masks the secrets of `sources` in any text, except those that could be ordinary words. */
export function compileRepeatMask(sources: string[]): (text: string) => string {
  const secrets = [...new Set(sources.flatMap(findSecrets))].filter(isDistinctive).sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}
