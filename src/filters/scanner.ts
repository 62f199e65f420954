import { maskLines } from '../core/redact.js';
import type { FilterConfig } from './config.js';
import { createErrorFinder } from './error-words.js';
import { parseFocusTerms } from './focus.js';
import { createMatcher, type Matcher } from './patterns.js';

export interface SampleOptions {
  focus?: string;
  config?: FilterConfig;
}

/** Whole lines, one character per byte, which is the fastest form to search. */
export interface Block {
  first: number;
  lines: number;
  latin1: string;
}

const SEVERE = /FATAL|[Ff]atal|panic|Exception|Traceback|CRITICAL|FAIL|[a-z]Error\b/g;
const BEFORE = 2;
const AFTER = 12;
const MAX_EXCERPT_BYTES = 8000;
/** Bounds the work on a block in which every line matches. */
const MAX_MATCHES_PER_BLOCK = 24;

/** One reason to keep a line. Each has its own byte budget, so that many matches of one cannot displace the others. */
interface Search {
  find: (text: string) => Iterable<number>;
  perShape: number;
  room: number;
  seen: Map<string, number>;
}

/** Scans the middle of a huge output for errors and for lines that match the focus or a keep pattern, with context. */
export class Scanner {
  readonly kept: Block[] = [];
  private searches: Search[] | undefined;
  /** Lines of context still to take for a match at the end of the previous block. */
  private pendingContext = 0;

  constructor(private readonly options: SampleOptions) {}

  scan({ first, latin1 }: Block): void {
    const spans: [number, number][] = [];
    if (this.pendingContext > 0) spans.push([0, skipLines(latin1, 0, this.pendingContext)]);
    this.pendingContext = 0;
    this.searches ??= createSearches(this.options);
    for (const search of this.searches) {
      if (search.room <= 0) continue;
      for (const at of search.find(latin1)) {
        const start = latin1.lastIndexOf('\n', at - 1) + 1;
        const line = latin1.slice(Math.max(start, at - 100), Math.min(skipLines(latin1, at, 1), at + 100));
        const shape = line.replace(/[\da-f]*\d[\da-f]*|([a-f]+)/g, '$1');
        const seen = search.seen.get(shape) ?? 0;
        if (seen >= search.perShape || search.room <= 0) continue;
        search.seen.set(copyString(shape), seen + 1);
        let span: [number, number] = [rewindLines(latin1, start, BEFORE), skipLines(latin1, start, AFTER + 1)];
        if (span[1] - span[0] > MAX_EXCERPT_BYTES) span = [start, skipLines(latin1, start, 1)];
        else if (span[1] === latin1.length) this.pendingContext = AFTER + 1 - countLines(latin1.slice(start));
        search.room -= Math.max(span[1] - span[0], 600);
        spans.push(span);
      }
    }
    // Masks the whole block before taking excerpts, since a secret may be recognisable only by the lines around it.
    const masked = spans.length > 0 ? maskLines(latin1.split('\n')) : [];
    let done = 0;
    let number = first;
    for (const [from, to] of spans.sort((a, b) => a[0] - b[0])) {
      if (to <= done) continue;
      number += countLines(latin1.slice(done, Math.max(done, from)));
      const lines = countLines(latin1.slice(Math.max(done, from), to));
      const lineEnd = latin1[to - 1] === '\n' ? '\n' : '';
      const text = copyString(masked.slice(number - first, number - first + lines).join('\n') + lineEnd);
      this.kept.push({ first: number, lines, latin1: text });
      number += lines;
      done = to;
    }
  }
}

export function countLines(text: string): number {
  let lines = text === '' || text.endsWith('\n') ? 0 : 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

function createSearches({ focus, config }: SampleOptions): Search[] {
  const search = (find: Search['find'], perShape: number, room: number): Search => ({
    find,
    perShape,
    room,
    seen: new Map(),
  });
  let flooded = false;
  const trouble = search(
    (text) => {
      const found = findOffsets(text, createErrorFinder(text));
      flooded = found.length === MAX_MATCHES_PER_BLOCK || trouble.room < 100_000;
      return found;
    },
    3,
    500_000,
  );
  const searches = [
    trouble,
    search((text) => (flooded || trouble.room <= 0 ? findMatches(SEVERE, text) : []), 3, 200_000),
  ];
  for (const term of parseFocusTerms(focus ?? '').slice(0, 8)) {
    const bytes = Buffer.from(term).toString('latin1');
    const pattern = new RegExp(bytes.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'), 'gi');
    searches.push(search((text) => findMatches(pattern, text), 20, 60_000));
  }
  // The command is not known yet, so every keep pattern counts.
  const patterns = (config?.keep ?? []).map(({ pattern }) => ({ pattern }));
  const wanted = createMatcher(patterns, '');
  if (wanted) searches.push(search((text) => findWantedLines(wanted, text), Infinity, 400_000));
  return searches;
}

/** Where `pattern` matches, once per line. */
function findMatches(pattern: RegExp, text: string): number[] {
  return findOffsets(text, (from) => {
    pattern.lastIndex = from;
    return pattern.exec(text)?.index ?? -1;
  });
}

function findOffsets(text: string, find: (from: number) => number): number[] {
  const found: number[] = [];
  for (let at = find(0); at >= 0; at = find(skipLines(text, at, 1))) {
    found.push(at);
    if (found.length === MAX_MATCHES_PER_BLOCK) break;
  }
  return found;
}

function* findWantedLines(wanted: Matcher, text: string): Generator<number, void> {
  const decoded = (latin1: string): string => Buffer.from(latin1, 'latin1').toString().replaceAll('\r\n', '\n');
  if (!wanted(decoded(text))) return;
  for (let at = 0; at < text.length; at = skipLines(text, at, 1))
    if (wanted(decoded(text.slice(at, skipLines(text, at, 1))))) yield at;
}

function skipLines(text: string, from: number, lines: number): number {
  let at = from;
  for (let left = lines; left > 0 && at < text.length; left--) at = text.indexOf('\n', at) + 1 || text.length;
  return at;
}

function rewindLines(text: string, start: number, lines: number): number {
  let at = start;
  for (let left = lines; left > 0 && at > 0; left--) at = at < 2 ? 0 : text.lastIndexOf('\n', at - 2) + 1;
  return at;
}

/** Copies a string, since a slice would keep its whole block in memory. */
function copyString(latin1: string): string {
  return Buffer.from(latin1, 'latin1').toString('latin1');
}
