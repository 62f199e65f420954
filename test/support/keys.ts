import { createHash } from 'node:crypto';

/** The first bytes of a key in each format. All after them is as good as random. */
const OPENINGS = { 'RSA PRIVATE KEY': 'MIIEpAIBAAKC', 'PRIVATE KEY': 'MIGHAgEAMBMG' };

/** A text that looks like a private key's PEM file. It is the same for the same arguments, which a real key is not. */
export function madeUpKey({ seed = 0, bytes = 1190, label = 'RSA PRIVATE KEY' } = {}) {
  const opening = Buffer.from(OPENINGS[label], 'base64');
  const rest = createHash('shake256', { outputLength: bytes - opening.length }).update(String(seed));
  const lines = Buffer.concat([opening, rest.digest()])
    .toString('base64')
    .match(/.{1,64}/g);
  return `-----BEGIN ${label}-----\n${lines.join('\n')}\n-----END ${label}-----\n`;
}
