import { isObject, tryParse } from '../../core/json.js';
import { hashBundle } from './read.js';
import { BUNDLE_KIND } from './schema.js';

/** Updates the digest in a bundle's text after memoryctl has edited it. Any other text is returned unchanged. */
export function resealBundle(text: string): string {
  const document = tryParse(text);
  if (!isObject(document) || document.kind !== BUNDLE_KIND) return text;
  const { digest, ...content } = document;
  return typeof digest === 'string' ? text.replace(digest, hashBundle(content)) : text;
}
