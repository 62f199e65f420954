import { sanitize } from '../../core/frame.js';
import { byteLength, clip, count, oneLine } from '../../core/tokens.js';
import { findFocusMatches, parseFocusTerms } from '../../filters/focus.js';
import { decodeSampleLines } from '../../filters/lines.js';
import type { Line } from '../../filters/output-lines.js';
import type { Sample } from '../../filters/sample.js';

const LINE_BYTES = 300;
const MAX_HITS = 12;
/** The best few hits come with the lines around them. */
const [IN_CONTEXT, BEFORE, AFTER] = [3, 1, 3];

/** For each query, the numbered lines of an output that answer it, within `bytes` in all. None is given twice. */
export function findPassages(sample: Sample, queries: string[], shown: string, bytes: number): string {
  const lines = decodeSampleLines(sample, true);
  const seen = new Set(shown.split('\n'));
  const found = queries.map((query) => ({ query, hits: findFocusMatches(lines, parseFocusTerms(query)) }));
  const answered = found.filter(({ hits }) => hits.length > 0);
  if (answered.length === 0) return '[no line matches]';
  return answered
    .flatMap(({ query, hits }) => {
      const terms = parseFocusTerms(query);
      const around = ({ index }: Line): Line[] => lines.slice(Math.max(0, index - BEFORE), index + AFTER + 1);
      const unseen = hits.filter(({ text }) => !seen.has(text));
      const wanted = [...unseen.slice(0, MAX_HITS), ...unseen.slice(0, IN_CONTEXT).flatMap(around)];
      const kept = new Map<number, string>();
      let room = bytes / answered.length;
      for (const { number, text } of wanted) {
        const row = `${number}: ${clipAroundTerm(text, terms)}`;
        if (!text.trim() || seen.has(text) || (kept.size > 0 && byteLength(row) >= room)) continue;
        seen.add(text);
        kept.set(number, row);
        room -= byteLength(row) + 1;
      }
      const more = hits.filter(({ text }) => !seen.has(text)).length;
      const heading = `[for "${oneLine(sanitize(query), 80)}"${more > 0 ? `; ${count(more, 'more line')} not shown` : ''}]`;
      return kept.size > 0 ? [heading, ...[...kept].sort(([a], [b]) => a - b).map(([, row]) => row)] : [];
    })
    .join('\n');
}

/** Clips a long line to the part around the first matching term. */
function clipAroundTerm(text: string, terms: string[]): string {
  if (byteLength(text) <= LINE_BYTES) return text;
  const lower = text.toLowerCase();
  const place = terms.map((term) => lower.indexOf(term)).find((at) => at >= 0) ?? 0;
  const from = Math.max(0, place - LINE_BYTES / 5);
  return (from > 0 ? '…' : '') + clip(text.slice(from).replace(/^[\udc00-\udfff]/, ''), LINE_BYTES);
}
