import type { MemoryRecord } from '../core/records.js';
import { tagOf } from '../store/records.js';

/** What a text in the user's role can turn out to be. */
const USER_ROLE_TAGS = ['user', 'notice', 'plan'];

/**
 * The stored record with what a newer reader has made of it; undefined if that is nothing new. Other differences
 * do not count, since a fork's transcript gives its source's records too, and often knows less of them.
 */
export function revise(stored: MemoryRecord, read: MemoryRecord): MemoryRecord | undefined {
  const tags = [tagOf(stored), tagOf(read)];
  if (tags[0] !== tags[1]) return tags.every((tag) => USER_ROLE_TAGS.includes(tag)) ? read : undefined;
  if (stored.type === 'state' && read.type === 'state')
    return read.emptied && !stored.emptied ? { ...stored, emptied: true } : undefined;
  if (stored.type !== 'note' || read.type !== 'note' || stored.kind !== 'plan') return undefined;
  if (read.status && !stored.status) return { ...stored, status: read.status, files: read.files };
  return read.steps && read.text !== stored.text ? read : undefined;
}
