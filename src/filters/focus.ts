import { keepHeadings } from './context.js';
import { indentWidth, RANK, type Line, type OutputLines } from './output-lines.js';

const MAX_HITS = 25;
const MAX_TERMS = 24;
const BLOCK_LINES = 8;
const STOP_WORD =
  /^(?:the|and|are|was|were|for|from|with|that|this|what|which|why|when|where|who|how|did|does|has|have|any|all|about|show|find|only|lines?|output|there|many|much|not|is|in|of|to|on|it|do|me|an|at|be|by|or)$/;

/** Splits a focus into search terms: its words without suffixes, and its identifiers both whole and in parts. */
export function parseFocusTerms(focus: string): string[] {
  const wholes = focus.slice(0, 2000).match(/[\p{L}\p{N}_]+(?:[./:@-]{1,2}[\p{L}\p{N}_]+)*/gu) ?? [];
  const parts = wholes.flatMap((whole) => whole.split(/[./:@_-]+|(?<=[a-z])(?=[A-Z])/));
  const terms = [...wholes, ...parts]
    .map((term) => term.toLowerCase())
    .filter((term) => (term.length > 1 || /[^a-z]/.test(term)) && !STOP_WORD.test(term))
    .map((term) => (/^[a-z]{5,}$/.test(term) ? term.replace(/(?<=.{4})(?:ing|ed|es|s|ures?)$/, '') : term));
  return [...new Set(terms)].slice(0, MAX_TERMS);
}

/** Keeps the lines that answer `focus`, and drops those that are neither an answer nor the cause of a failure. */
export function applyFocus(output: OutputLines, focus: string): void {
  const hits = findFocusMatches(output.lines, parseFocusTerms(focus));
  if (hits.length === 0) return void output.notes.push('no line matches the focus');
  for (const line of output.lines) {
    if (line.rank === 0 || line.spared || line.rank >= (output.failed ? RANK.unusual : RANK.error)) continue;
    line.rank = 0;
    output.cut(line, 'general.focus');
  }
  for (const [position, hit] of hits.slice(0, MAX_HITS).entries()) {
    output.restore(hit, position < 3 ? RANK.asked : RANK.context);
    if (position >= 8) continue;
    const block = output.following(
      hit,
      (next) => next.index <= hit.index + BLOCK_LINES && indentWidth(next) > indentWidth(hit),
    );
    const around = hits.length > 8 ? [] : output.lines.slice(Math.max(0, hit.index - 1), hit.index + 2);
    for (const line of [...around, ...block]) if (line.head && line.cut !== 'drop') output.restore(line, RANK.unusual);
  }
  keepHeadings(output, hits.slice(0, MAX_HITS), true);
  if (hits.length > MAX_HITS) output.notes.push(`${hits.length - MAX_HITS} more lines match the focus`);
}

/** The lines that match nearly as well as the best one, best first. A rare term counts for more. */
export function findFocusMatches(lines: Line[], terms: string[]): Line[] {
  const texts = lines.map((line) => (line.cut === 'drop' ? '' : line.text.toLowerCase()));
  const scores = new Map<Line, number>();
  for (const term of terms) {
    const matching = lines.filter((line) => containsTerm(texts[line.index] ?? '', term));
    const weight = Math.log(1 + lines.length / matching.length);
    for (const line of matching) scores.set(line, (scores.get(line) ?? 0) + weight);
  }
  const ranked = [...scores].sort(([a, first], [b, second]) => second - first || a.index - b.index);
  const best = ranked[0]?.[1] ?? 0;
  return ranked.filter(([, score]) => score >= 0.6 * best).map(([line]) => line);
}

/** A number or a short word must match whole, or `42` would match most hashes. */
function containsTerm(text: string, term: string): boolean {
  if (!/^(?:\d+|[a-z]{1,2})$/.test(term)) return text.includes(term);
  const joins = /\d/.test(term) ? /\d/ : /[a-z]/;
  for (let at = text.indexOf(term); at >= 0; at = text.indexOf(term, at + 1))
    if (!joins.test(text[at - 1] ?? '') && !joins.test(text[at + term.length] ?? '')) return true;
  return false;
}
