import type { PlacedState } from '../core/records.js';
import { isFix } from '../states/kinds.js';
import { antecedentsOf } from '../states/replies.js';
import { sentencesOf } from '../states/sentences.js';
import { isLeadIn, joinPieces, type Item, type Piece } from '../states/summary.js';
import { plain, wordsOf } from '../states/terms.js';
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

const MOST_SENTENCES = 12;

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
    const antecedents = antecedentsOf(items);
    for (const item of items) {
      for (const { piece, text, shown } of lessonsIn(item, antecedents)) {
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
  return byImportance(withoutParts(lost), ({ item }) => item);
}

/** Whole sentences are compared, since "Never push" says more than "Never push to main" does. */
function withoutParts(lost: LostItem[]): LostItem[] {
  const held = new Set<string>();
  for (const { item } of lost) {
    const sentences = sentencesOf(item.text).slice(0, MOST_SENTENCES);
    for (let start = 0; start < sentences.length; start++) {
      const last = start === 0 ? sentences.length - 1 : sentences.length;
      for (let end = start + 1; end <= last; end++) held.add(plain(sentences.slice(start, end).join(' ')));
    }
  }
  return lost.filter(({ item }) => !held.has(plain(item.text)));
}

function lessonsIn({ pieces, kind }: Item, antecedents: ReadonlyMap<Piece, Piece>): Lesson[] {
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
    .map((piece) => {
      const antecedent = antecedents.get(piece);
      const after = antecedent ? ` (after ${splitMark(antecedent.text).rest})` : '';
      return { piece, text: inContext(piece) + after, shown: [piece] };
    });
}
