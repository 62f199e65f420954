/** Searching for an exact phrase or an RE2 pattern. The index has only stems, so every record in scope is read. */
import { RE2JS } from 're2js';
import { errorMessage, UsageError } from '../core/errors.js';
import { sanitize, stripControls } from '../core/frame.js';
import { maskStream } from '../core/redact-stream.js';
import { count } from '../core/tokens.js';
import { readOriginalText, WHOLE_BYTES } from '../evidence/command-output.js';
import { isUnreadable } from '../store/blobs.js';
import { originalParts, originalSize, recordsByKeys, type Stored } from '../store/records.js';
import { listNewest, type Scope } from '../store/search.js';
import type { Store } from '../store/store.js';
import { extractSearchable, type Searchable } from './indexing/searchable.js';
import type { Marker } from './results/marks.js';

export type PatternKind = 'exact' | 'regex';

export interface Pattern {
  test(text: string): boolean;
  mark: Marker;
  /** Masking cannot make it match, so a text that it does not match need not be masked. */
  ignoresMasks?: boolean;
}

const MAX_CHARACTERS = 1000;
const MAX_MARKS = 50;
const PAGE = 200;

/** A phrase matches in any case and across any white space. In a regular expression, `^` and `$` match at each line. */
export function compilePattern(source: string, kind: PatternKind): Pattern {
  const noun = kind === 'exact' ? 'phrase' : 'pattern';
  if (!source.trim()) throw new UsageError(`There is no ${noun} to look for. Give it in quotes.`);
  if (source.length > MAX_CHARACTERS)
    throw new UsageError(
      `A ${noun} of ${count(source.length, 'character')} is over the limit of 1,000. Use a part of it.`,
    );
  if (kind === 'exact') {
    const escaped = source.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    const phrase = new RegExp(escaped.replace(/\s+/g, '\\s+'), 'gi');
    const ignoresMasks = !/[[\]]/.test(source) && '[secret]'.search(phrase) < 0;
    return { test: (text) => text.search(phrase) >= 0, mark: (text) => toMarks(text.matchAll(phrase)), ignoresMasks };
  }
  try {
    const regex = RE2JS.compile(source, RE2JS.MULTILINE);
    return { test: (text) => regex.test(text), mark: (text) => toMarks(regex.matchAll(text)) };
  } catch (error) {
    // The library quotes the pattern with the flag that it was given.
    const reason = errorMessage(error).replace('error parsing regexp: ', '').replace('`(?m)', '`');
    throw new UsageError(
      `The pattern is not valid RE2: ${reason}. To match a special character, put a backslash before it.`,
    );
  }
}

/** The keys of all the records in scope that match, newest first. */
export function listMatches(store: Store, pattern: Pattern, scope: Scope): number[] {
  const keys = listNewest(store, scope, Number.MAX_SAFE_INTEGER);
  const matches: number[] = [];
  for (let from = 0; from < keys.length; from += PAGE)
    for (const stored of recordsByKeys(store, keys.slice(from, from + PAGE)))
      if (readMatching(store, stored, pattern)) matches.push(stored.key);
  return matches;
}

/**
 * A record's text, if the pattern matches it. The text is masked first, or a series of patterns could spell out a
 * secret. Unlike the index, this has all of a long output, a patch and a file that a command printed.
 */
export function readMatching(store: Store, stored: Stored, pattern: Pattern): Searchable | undefined {
  const { record, blob } = stored;
  const hasOriginal = blob !== null && record.type !== 'state';
  const isHuge = hasOriginal && originalSize(store, stored) > WHOLE_BYTES;
  const original = hasOriginal && !isHuge ? readOriginalText(store, stored) : '';
  const unmasked = [record.type === 'command' ? `[${record.label ?? ''}] ${record.command}` : record.text, original];
  if (pattern.ignoresMasks && !isHuge && !unmasked.some((text) => pattern.test(stripControls(text)))) return undefined;
  // Of a call, only the first line is taken from this. The end of an output tells whether it is memoryctl's own.
  const searchable = extractSearchable(record, original.slice(-200), true, '');
  if (!searchable) return undefined;
  const { head } = searchable;
  const bodies = !head ? [searchable.body] : isHuge ? readInBatches(store, stored) : [sanitize(original)];
  const inHead = head !== '' && pattern.test(head);
  for (const body of bodies) if (inHead || (body && pattern.test(body))) return { head, body };
  return undefined;
}

function* readInBatches(store: Store, stored: Stored): Generator<string, void> {
  try {
    for (const batch of maskStream(originalParts(store, stored))) yield `…\n${sanitize(batch.toString())}…`;
  } catch (error) {
    // The search goes on without the rest of a damaged original, which `doctor` reports.
    if (!isUnreadable(error)) throw error;
  }
}

function toMarks(matches: Iterable<RegExpMatchArray>): ReturnType<Marker> {
  const marks: ReturnType<Marker> = [];
  for (const { index = 0, 0: matched } of matches) {
    marks.push({ at: index, end: index + matched.length, term: '', weight: 1 });
    if (marks.length === MAX_MARKS) break;
  }
  return marks;
}
