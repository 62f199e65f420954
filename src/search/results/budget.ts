import { byteLength, clip } from '../../core/tokens.js';
import { formatResults } from './format.js';
import type { Hit, Results } from './hit.js';
import type { PreparedHit } from './hits.js';
import { divideRoom } from './room.js';

/** The claims of the first results on the room, where each one after them has 1. */
const WEIGHTS = [3, 1.7, 1.2];
/** Without a budget, the first results share so many bytes of text, and each later one gets its own. */
const [FIRST_RESULTS, FIRST_BYTES, OTHER_BYTES] = [5, 3000, 420];
/** Fewer results are shown rather than give each less text than this. */
const MIN_TEXT_BYTES = 130;
/** No result takes less than this, with its heading. */
export const MIN_RESULT_BYTES = 320;

/** Cuts the results, given best first, so that as text the whole answer takes at most `bytes`. */
export function fitResults(prepared: PreparedHit[], rest: Omit<Results, 'results'>, bytes?: number): Results {
  if (bytes === undefined) {
    const others = prepared.slice(FIRST_RESULTS).map((hit) => hit.cut(OTHER_BYTES));
    return { results: [...cutAll(prepared.slice(0, FIRST_RESULTS), FIRST_BYTES), ...others], ...rest };
  }
  const note = rest.note && clip(rest.note, Math.floor(bytes / 3));
  const measure = (results: Hit[]): number => byteLength(formatResults({ ...rest, note, results }).join('\n')) + 1;
  let kept = prepared;
  // Headings and line prefixes vary with the cut, so the room shrinks by what the last try had too much.
  for (let room = bytes; ;) {
    const results = cutAll(kept, room);
    const excess = measure(results) - bytes;
    if (excess <= 0 || kept.length === 0) return { results, ...rest, note };
    room = Math.min(room, sumText(results)) - Math.max(excess, 8);
    const least = kept.reduce((sum, { size }) => sum + Math.min(size, MIN_TEXT_BYTES), 0);
    if (room >= least) continue;
    if (kept.length === 1) return { results: [squeeze(kept[0] as PreparedHit, bytes, measure)], ...rest, note };
    kept = kept.slice(0, Math.floor(kept.length * 0.9));
    room = bytes;
  }
}

function cutAll(prepared: PreparedHit[], bytes: number): Hit[] {
  const claims = prepared.map(({ size }, at) => ({ size, weight: WEIGHTS[at] ?? 1 }));
  const shares = divideRoom(claims, bytes);
  return prepared.map((hit, at) => hit.cut(shares[at] ?? 0));
}

function sumText(results: Hit[]): number {
  return results.reduce((sum, { text }) => sum + byteLength(text), 0);
}

/** In the smallest budgets, what is said about the only result is cut as short as its text. */
function squeeze(prepared: PreparedHit, bytes: number, measure: (results: Hit[]) => number): Hit {
  for (let each = MIN_TEXT_BYTES; ; each -= 10) {
    const hit = prepared.cut(each);
    const freshness = { ...hit.freshness, reason: clip(hit.freshness.reason, each) };
    const repliedTo = hit.repliedTo && clip(hit.repliedTo, each);
    const passages = hit.passages
      .slice(0, 1)
      .map((own) => ({ ...own, repliedTo, freshness: own.freshness && freshness }));
    const pin = hit.pin && { ...hit.pin, current: undefined };
    const short = { ...hit, pin, subject: clip(hit.subject, each / 2), more: [], freshness, repliedTo, passages };
    if (each <= 0 || measure([short]) <= bytes) return short;
  }
}
