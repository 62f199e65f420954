import { isObject, tryParse } from '../../core/json.js';
import { digestOf } from './read.js';
import { BUNDLE_KIND } from './schema.js';

/** The text of a bundle that memoryctl itself has changed, with the digest of what it now holds. Other text stays. */
export function resealBundle(text: string): string {
  const document = tryParse(text);
  if (!isObject(document) || document.kind !== BUNDLE_KIND) return text;
  const { digest, ...content } = document;
  return typeof digest === 'string' ? text.replace(digest, digestOf(content)) : text;
}
