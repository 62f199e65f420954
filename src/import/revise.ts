import type { MemoryRecord } from '../core/records.js';
import { tagOf } from '../store/records.js';

/** The tags that a newer reader may give to a text in the user role. */
const USER_ROLE_TAGS = ['user', 'notice', 'plan'];

/**
 * The stored record, updated with what a newer reader found; undefined if it found nothing new. Other differences are
 * ignored, since a fork's transcript repeats its source's records, often with less detail.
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
