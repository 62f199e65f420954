import { describeProposal } from '../../briefing/replies.js';
import { formatRef } from '../../core/ids.js';
import { byteLength, clip } from '../../core/tokens.js';
import { describeExitStatus } from '../../evidence/command-output.js';
import type { FilterConfig } from '../../filters/config.js';
import { recordTag } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import { buildChunks } from '../indexing/chunks.js';
import type { Searchable } from '../indexing/searchable.js';
import { prepareCall, type Quotable } from './command-passage.js';
import type { Passage } from './hit.js';
import { weighMarks, type Mark, type Marker } from './marks.js';
import { findBestRange, quoteRanges, tidy } from './passage.js';
import { readPart, type Part } from './turns.js';

export interface QuoteOptions {
  mark: Marker;
  config?: FilterConfig;
  /** Keep the text's white space and links, which a pattern may be about. */
  verbatim?: boolean;
}

/** A passage that can be cut to any size. */
export interface PreparedPassage {
  /** The bytes that it could use. */
  size: number;
  cut(bytes: number): Passage;
}

/** More of one record than this is for `show` to give. */
const MAX_BYTES: Record<Passage['relation'], number> = { match: 1600, conclusion: 1600, request: 600, later: 300 };
/** How much the start of a text is preferred to its other parts: most for a conclusion that is shown for its turn's sake. */
const OPENING = { unmatchedConclusion: 2, other: 1.15 };

export function preparePassage(store: Store, part: Part, options: QuoteOptions): PreparedPassage {
  const { stored, relation } = part;
  const searchable = readPart(store, part);
  const clean = options.verbatim ? (text: string): string => text.trimEnd() : tidy;
  const text = { head: clean(searchable.head), body: clean(searchable.body) };
  const quotable = text.head
    ? prepareCall(store, stored, text, options)
    : prepareProse(part, text.body, searchable, options);
  const facts = {
    ref: formatRef(stored.record),
    kind: recordTag(stored.record),
    relation,
    ...describePart(store, part),
  };
  return {
    size: Math.min(quotable.size, MAX_BYTES[relation]),
    cut: (bytes) => ({ ...facts, text: clip(quotable.quote(bytes), bytes) }),
  };
}

function prepareProse(
  { stored, match, relation }: Part,
  text: string,
  searchable: Searchable,
  { mark }: QuoteOptions,
): Quotable {
  const listMarks = (): Mark[] => {
    const marks = mark(text);
    const chunk = match?.chunk === undefined ? '' : tidy(buildChunks(stored, searchable)[match.chunk] ?? '');
    const at = chunk ? text.indexOf(chunk.split('\n', 1)[0] ?? '') : -1;
    if (at < 0) return marks;
    // The less of the query the words cover, the more the chunk nearest in meaning counts.
    const nearest = { at, end: at + 1, term: '', weight: (1 - (match?.words?.coverage ?? 0)) * weighMarks(marks) || 1 };
    return [...marks, nearest].sort((a, b) => a.at - b.at);
  };
  const size = byteLength(text);
  const opening = relation === 'conclusion' && !match?.words ? OPENING.unmatchedConclusion : OPENING.other;
  return {
    size,
    quote: (bytes) => (size <= bytes ? text : quoteRanges(text, [findBestRange(text, listMarks(), bytes, opening)])),
  };
}

function describePart(
  store: Store,
  { stored, place, match }: Part,
): Pick<Passage, 'repliedTo' | 'command' | 'freshness'> {
  const { record, failed } = stored;
  if (record.type === 'message') return { repliedTo: describeProposal(store, record, place) };
  if (record.type !== 'command' || !match?.judged) return {};
  const { freshness, rerun } = match.judged;
  const status = describeExitStatus({ ...stored, record });
  const fixed = failed && rerun?.passed === true;
  return { freshness, command: { exitCode: record.exitCode, failed, status, fixed, runs: match.runs } };
}
