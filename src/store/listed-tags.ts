import { NOTE_TAGS } from './records.js';

/** Notes of what the agent looked at. They make the working set, and are too many to search or to list unasked. */
export const LOOKUP_TAGS: readonly string[] = ['read', 'search'];

/** The tags of all other records. */
export const LISTED_TAGS = [
  'user',
  'assistant',
  'command',
  'state',
  ...NOTE_TAGS.filter((tag) => !LOOKUP_TAGS.includes(tag)),
];
