import type { PlacedState } from '../core/records.js';
import { isFix } from '../states/kinds.js';
import { isLeadIn, joinPieces, type Item, type Piece } from '../states/summary.js';
import { wordsOf } from '../states/terms.js';
import { claimsOf, inContext, restatement, type Statements } from './claims.js';
import { byImportance, type DiffItem } from './diff.js';
import { memoryStart, readablesOf } from './readable.js';
import { findReplacements } from './replacements.js';
import { TermIndex } from './term-index.js';
import { isMarkedOutdated, splitMark } from './wording.js';

export interface LostItem {
  from: PlacedState;
  item: DiffItem;
}

/** A piece worth remembering, with the pieces that it is shown with. */
interface Lesson {
  piece: Piece;
  text: string;
  shown: Piece[];
}

/**
 * The user's rules, dead ends and fixed errors that older summaries had and the last one lacks. Most important first,
 * and within a kind the latest first.
 */
export function lostItems(states: PlacedState[]): LostItem[] {
  const readables = readablesOf(states);
  const start = memoryStart(readables);
  const newest = readables.slice(start).flatMap(({ statements }) => statements);
  const replacementOf = findReplacements(readables.map(({ items }) => items));
  const listed = new TermIndex<Statements[number]>();
  const seen = new Set<string>();
  const lost: LostItem[] = [];
  for (const [at, { placed, items }] of [...readables.entries()].slice(0, start).reverse()) {
    for (const item of items) {
      for (const { piece, text, shown } of lessonsIn(item)) {
        if (seen.has(text)) continue;
        seen.add(text);
        const isNews = claimsOf(piece).some(
          (claim) => !restatement(claim, newest) && !restatement(claim, listed.closest(new Set(claim.words))),
        );
        if (!isNews || shown.some((each) => isMarkedOutdated(each.text) || replacementOf(each, at))) continue;
        listed.add({ piece, lower: text.toLowerCase() }, new Set(wordsOf(text)));
        lost.push({ from: placed, item: { text, kind: piece.kind, section: item.section } });
      }
    }
  }
  return byImportance(lost, ({ item }) => item);
}

function lessonsIn({ pieces, kind }: Item): Lesson[] {
  const [head] = pieces;
  if (head && kind === 'error') {
    const shown = pieces.filter((piece) => piece.kind !== 'code');
    const unfinished = shown.some(({ open }) => open) && !shown.some(({ text }) => isFix(text));
    // A bare "the build failed once" has nothing to teach.
    if (unfinished || (shown.length === 1 && !/[:`;]| by /.test(head.text))) return [];
    return [{ piece: { ...head, kind }, text: splitMark(joinPieces(shown)).rest, shown }];
  }
  return pieces
    .filter((piece) => (piece.kind === 'user' || piece.kind === 'tried') && piece.role !== 'todo')
    .filter((piece) => !isLeadIn(piece))
    .map((piece) => ({ piece, text: inContext(piece), shown: [piece] }));
}
