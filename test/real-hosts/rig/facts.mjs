import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';

// Tests plant FACT-name tokens in a conversation. A model "knows" those that its input holds, in the clear or sealed
// in an opaque state. The seal is real encryption, so nothing under test can find a fact in one by accident.
const CIPHER = 'aes-128-ctr';
const KEY = Buffer.alloc(16);
const IV_BYTES = 16;
const MIN_SEALED_BYTES = 900;

/** The facts in a model's input, sorted. */
export function knownFacts(input) {
  const readable = JSON.stringify(input, (key, value) => (key === 'encrypted_content' ? unseal(value) : value));
  return [...new Set(readable.match(/FACT(-[a-z0-9]+)+/g))].sort();
}

/** The `encrypted_content` of a compaction that forgets none of the facts in `input`. */
export function seal(input) {
  const iv = randomBytes(IV_BYTES);
  const plain = knownFacts(input).join(' ').padEnd(MIN_SEALED_BYTES);
  return Buffer.concat([iv, createCipheriv(CIPHER, KEY, iv).update(plain)]).toString('base64url');
}

function unseal(sealed) {
  const bytes = Buffer.from(sealed, 'base64url');
  return createDecipheriv(CIPHER, KEY, bytes.subarray(0, IV_BYTES)).update(bytes.subarray(IV_BYTES)).toString();
}
