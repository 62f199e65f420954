import { NOTE_TAGS } from './records.js';

/** Notes of files read and searches made. They form the working set, but are too many to index or list by default. */
export const LOOKUP_TAGS: readonly string[] = ['read', 'search'];

/** The tags of all other records. */
export const LISTED_TAGS = [
  'user',
  'assistant',
  'command',
  'state',
  ...NOTE_TAGS.filter((tag) => !LOOKUP_TAGS.includes(tag)),
];
