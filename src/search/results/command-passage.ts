import type { CommandRecord } from '../../core/records.js';
import { byteLength, BYTES_PER_TOKEN, clip } from '../../core/tokens.js';
import { filteredOutput } from '../../evidence/filtered.js';
import type { FilterConfig } from '../../filters/config.js';
import { findHeadline } from '../../filters/excerpt.js';
import type { Stored } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import type { Searchable } from '../indexing/searchable.js';
import { weighMarks, type Mark, type Marker } from './marks.js';
import { findBestRange, growRange, marksWithin, quoteRanges, rankSentences, tidy, type Range } from './passage.js';

/** A record's masked text, prepared once for quoting at any size. */
export interface Quotable {
  /** The bytes that it could use. */
  size: number;
  quote(bytes: number): string;
}

/** The start of a long command line, which says what was run. */
const COMMAND_START_BYTES = 100;
/** A command line gets this much even if the query is about its output. */
const COMMAND_BYTES = 200;
/** More of an output than this is rarely worth its room. `recover` gives the rest. */
const OUTPUT_BYTES = 700;
/** How far after a test's name its assertion may come. */
const ASSERTION_REACH = 4000;
/** The line of a failed assertion in Go, pytest, Rust, Jest, Vitest, Node and JUnit. */
const ASSERTION =
  /^ *(?:\S+_test\.go:\d+: |E |.{0,80}(?:Assertion\w*Error|panicked at)|Error: expect\(|assertion .{0,40}failed)/m;

/** A call's first line, then the part of its output that matched. A failed command also shows why it failed. */
export function prepareCall(
  store: Store,
  stored: Stored,
  { head, body }: Searchable,
  { mark, config }: { mark: Marker; config?: FilterConfig },
): Quotable {
  const [headMarks, allMarks] = [mark(head), mark(body)];
  // Output lines that only repeat the start of the command line, or say "failed", add nothing.
  const named = new Set(marksWithin(headMarks, { at: 0, end: COMMAND_BYTES }).map(({ term }) => term));
  const isNews = ({ term }: Mark): boolean => !named.has(term) && !/^fail(?:ed|ing|ures?|s)?$/.test(term);
  const marks = allMarks.filter(isNews);
  const isAboutHead = weighMarks(headMarks.filter(isNews)) >= weighMarks(marks);
  const outputSize = Math.min(byteLength(body), OUTPUT_BYTES);

  const quoteOutput = (bytes: number): string => {
    if (byteLength(body) <= bytes && (marks.length === 0 || body.split('\n', 13).length <= 12)) return body;
    if (marks.length > 0 || stored.record.type !== 'command') return quoteMatch(body, marks, bytes, stored.failed);
    if (stored.failed && ASSERTION.test(body)) return quoteMatch(body, allMarks, bytes, true);
    const budget = Math.ceil(bytes / BYTES_PER_TOKEN);
    const filtered = filteredOutput(store, stored as Stored<CommandRecord>, { budget, config }).text;
    // The query may name what the command searched for, on a line that the filters cut.
    if (!stored.failed && weighMarks(mark(filtered)) < weighMarks(allMarks))
      return quoteMatch(body, allMarks, bytes, false);
    const shown = tidy(filtered);
    return shown === body || shown.includes('…')
      ? clip(shown, bytes)
      : `${clip(shown, bytes - 4)}\n…`.replace('…\n…', '…');
  };
  return {
    size: Math.min(byteLength(head), isAboutHead ? Infinity : COMMAND_BYTES) + outputSize + 1,
    quote(bytes) {
      const forOutput = Math.min(outputSize, bytes * (isAboutHead && !stored.failed ? 0.25 : 0.6));
      const forHead = Math.min(bytes - forOutput - 1, isAboutHead ? Infinity : COMMAND_BYTES);
      const line = quoteCommand(head, headMarks, forHead).replace(/\s+/g, ' ');
      const output = quoteOutput(Math.min(OUTPUT_BYTES, bytes - byteLength(line) - 1));
      return output ? `${line}\n${output}` : line;
    },
  };
}

/** The start of a command line, and the part that matched, such as a paragraph of a commit message. */
function quoteCommand(line: string, marks: Mark[], bytes: number): string {
  const whole = growRange(line, { at: 0, end: 0 }, bytes);
  if (byteLength(line) <= bytes) return line;
  if (weighMarks(marksWithin(marks, whole)) === weighMarks(marks)) return quoteRanges(line, [whole]);
  const startBytes = Math.min(COMMAND_START_BYTES, bytes / 3);
  const start = growRange(line, { at: 0, end: 0 }, startBytes);
  const later = marks.filter(({ at }) => at >= start.end);
  return quoteRanges(line, [start, findBestRange(line, later, bytes - startBytes)]);
}

function quoteMatch(output: string, marks: Mark[], bytes: number, failed: boolean): string {
  const around = (room: number): Range => dropRepeatedLines(output, findBestRange(output, marks, room), marks);
  const match = around(bytes);
  const cause = failed ? findCause(output, rankSentences(output, marks)[0]?.at ?? 0) : undefined;
  if (!cause || (cause.at >= match.at && cause.end <= match.end)) return quoteRanges(output, [match], true);
  const first = around(bytes * 0.4);
  const rest = bytes - byteLength(output.slice(first.at, first.end)) - 8;
  const explained = dropRepeatedLines(output, growRange(output, cause, rest), [{ ...cause, term: '', weight: 1 }]);
  return quoteRanges(output, [first, explained], true);
}

/** The assertion that follows offset `from`, else the output's first, else the line that best says why it failed. */
function findCause(output: string, from: number): Range | undefined {
  const near = output.slice(from, from + ASSERTION_REACH).search(ASSERTION);
  let at = near >= 0 ? from + near : output.search(ASSERTION);
  if (at < 0) at = output.indexOf(findHeadline(output).replace(/…$/, ''));
  const end = output.indexOf('\n', at);
  return at < 0 ? undefined : { at, end: end < 0 ? output.length : end };
}

/** Narrows a range to the lines around its best one that are not a counter's, such as `step 17 finished`. */
function dropRepeatedLines(output: string, range: Range, marks: Mark[]): Range {
  const text = output.slice(range.at, range.end);
  const lines = [...text.matchAll(/.+/g)].map(({ index, 0: line }) => ({
    at: range.at + index,
    end: range.at + index + line.length,
    shape: line.replace(/\d+/g, '0'),
  }));
  const weights = lines.map((line) => weighMarks(marksWithin(marks, line)));
  const best = weights.indexOf(Math.max(...weights));
  const isRepeated = ({ shape }: { shape: string }): boolean =>
    shape.length > 4 && lines.filter((line) => line.shape === shape).length > 3;
  const before = lines.findLastIndex((line, index) => index < best && isRepeated(line));
  const after = lines.findIndex((line, index) => index > best && isRepeated(line));
  return { at: lines[before + 1]?.at ?? range.at, end: after < 0 ? range.end : (lines[after - 1]?.end ?? range.end) };
}
