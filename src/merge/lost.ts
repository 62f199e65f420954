import type { PlacedState } from '../core/records.js';
import { isFix } from '../states/kinds.js';
import { findAntecedents } from '../states/replies.js';
import { splitProse } from '../states/sentences.js';
import { isLeadIn, joinPieces, parseSummary, type Item, type Piece } from '../states/summary.js';
import { normalizeText, extractWords } from '../states/terms.js';
import { splitClaims, withContext, findRestatement, listStatements, type Statement } from './claims.js';
import { byImportance, type DiffItem } from './diff.js';
import { findReplacements } from './replacements.js';
import { TermIndex } from './term-index.js';
import { isMarkedOutdated, splitMark, maskedSummary } from './wording.js';

export interface LostItem {
  from: PlacedState;
  item: DiffItem;
}

/** A rule, failed approach or fixed error, with the pieces that are shown for it. */
interface Lesson {
  piece: Piece;
  text: string;
  shown: Piece[];
}

const MAX_SENTENCES = 12;

/**
 * The user's rules, dead ends and fixed errors that older summaries had and the last one lacks. Most important first,
 * and within a kind the latest first.
 */
export function findLostItems(states: PlacedState[]): LostItem[] {
  const parsed = states
    .filter(({ state }) => state.kind === 'text' || state.kind === 'merged')
    .map((placed) => ({ placed, items: parseSummary(maskedSummary(placed.state)) }));
  // The agent has the last full summary and the partial ones after it. A later encrypted state was made from those.
  const lastFull = parsed.findLastIndex(({ placed }) => placed.state.covers === 'all');
  const start = Math.max(0, lastFull);
  const newest = parsed.slice(start).flatMap(({ items }) => listStatements(items));
  const findReplacement = findReplacements(parsed.map(({ items }) => items));
  const listed = new TermIndex<Statement>();
  const seen = new Set<string>();
  const lost: LostItem[] = [];
  for (const [at, { placed, items }] of [...parsed.entries()].slice(0, start).reverse()) {
    const antecedents = findAntecedents(items);
    for (const item of items) {
      for (const { piece, text, shown } of findLessons(item, antecedents)) {
        if (seen.has(text)) continue;
        seen.add(text);
        const isNew = splitClaims(piece).some(
          (claim) => !findRestatement(claim, newest) && !findRestatement(claim, listed.closest(new Set(claim.words))),
        );
        if (!isNew || shown.some((each) => isMarkedOutdated(each.text) || findReplacement(each, at))) continue;
        listed.add({ piece, lower: text.toLowerCase() }, new Set(extractWords(text)));
        lost.push({ from: placed, item: { text, kind: piece.kind, section: item.section } });
      }
    }
  }
  return dropContained(lost).sort((a, b) => byImportance(a.item, b.item));
}

/** Drops the items whose sentences are all part of a longer item. "Never push" is not part of "Never push to main". */
function dropContained(lost: LostItem[]): LostItem[] {
  const held = new Set<string>();
  for (const { item } of lost) {
    const sentences = splitProse(item.text).slice(0, MAX_SENTENCES);
    for (let start = 0; start < sentences.length; start++) {
      const last = start === 0 ? sentences.length - 1 : sentences.length;
      for (let end = start + 1; end <= last; end++) held.add(normalizeText(sentences.slice(start, end).join(' ')));
    }
  }
  return lost.filter(({ item }) => !held.has(normalizeText(item.text)));
}

function findLessons({ pieces, kind }: Item, antecedents: ReadonlyMap<Piece, Piece>): Lesson[] {
  const [head] = pieces;
  if (head && kind === 'error') {
    const shown = pieces.filter((piece) => piece.kind !== 'code');
    const unfinished = shown.some(({ open }) => open) && !shown.some(({ text }) => isFix(text));
    // Skips an error that is still open, or that has no detail, such as "the build failed once".
    if (unfinished || (shown.length === 1 && !/[:`;]| by /.test(head.text))) return [];
    return [{ piece: { ...head, kind }, text: splitMark(joinPieces(shown)).rest, shown }];
  }
  return pieces
    .filter((piece) => (piece.kind === 'user' || piece.kind === 'tried') && piece.role !== 'todo')
    .filter((piece) => !isLeadIn(piece))
    .map((piece) => {
      const antecedent = antecedents.get(piece);
      const after = antecedent ? ` (after ${splitMark(antecedent.text).rest})` : '';
      return { piece, text: withContext(piece) + after, shown: [piece] };
    });
}
