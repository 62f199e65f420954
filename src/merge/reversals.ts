import { describesDesign, isFix } from '../states/kinds.js';
import type { Item, Piece } from '../states/summary.js';
import { pairsOf, wordsOf } from '../states/terms.js';
import { sharedCount } from './term-index.js';

/** A later piece that makes an older one false: it gives another value, takes it back, or retires a name in it. */
export interface Replacement {
  by: Piece;
  /** Index of the summary that holds it. */
  summary: number;
  /** The identifier that is gone, if that is the reason. */
  name?: string;
  /** Only the wording suggests it. */
  unsure?: boolean;
}

type Finder = (piece: Piece, summary: number) => Replacement | undefined;

/** "Move the check from save time to start time": what was moved, and the word pairs of where it no longer is. */
interface Move extends Replacement {
  subject: Set<string>;
  from: string[];
}

const MOVE = /\b(?:mov|switch|migrat)(?:e|ed|ing)? (.{3,80}?) from ([^.,;(]{3,60}?)(?: \([^)]{0,80}\))? to (.{1,60})/i;
/** A note on a move names the old place without saying that anything is still there. */
const MOVES = /\b(?:mov|switch|migrat)(?:e|ed|ing)?\b/i;
/** The limit only bounds the work on odd input. */
const MOST = 50;

/**
 * Finds the pieces that describe a design which a later summary seems to have left, although they name nothing that
 * is gone. `replacementOf` gives the sure cases.
 */
export function findReversals(summaries: Item[][], replacementOf: Finder): Finder {
  const pieces = summaries.map((items) => items.flatMap((item) => item.pieces).filter(({ kind }) => kind !== 'code'));
  const moves = pieces.flatMap((all, summary) => all.flatMap((by) => moveIn(by, summary) ?? [])).slice(-MOST);
  const gone = new Map<number, { pairs: Set<string>; replacement: Replacement }[]>();

  /** What the summary says of the code that was later removed. */
  const goneFrom = (summary: number): { pairs: Set<string>; replacement: Replacement }[] => {
    const found =
      gone.get(summary) ??
      (pieces[summary] ?? []).flatMap((piece) => {
        const replacement = replacementOf(piece, summary);
        return replacement?.name && !/\brenam/i.test(replacement.by.text)
          ? { pairs: phrasesOf(piece), replacement }
          : [];
      });
    gone.set(summary, found.slice(0, MOST));
    return found;
  };
  const byMove: Finder = (piece, summary) => {
    const later = moves.filter((move) => move.summary > summary);
    if (!later.length || MOVES.test(piece.text)) return undefined;
    const words = wordsOf(piece.text);
    const pairs = new Set(pairsOf(words));
    // A place of three words is telling by itself; with a shorter one, the piece must be about what was moved.
    return later.findLast(
      ({ subject, from }) =>
        from.every((pair) => pairs.has(pair)) &&
        (from.length > 1 || 2 * sharedCount(subject, new Set(words)) >= subject.size),
    );
  };
  const byRemoval: Finder = (piece, summary) => {
    if (!isDesign(piece)) return undefined;
    const phrases = phrasesOf(piece);
    return goneFrom(summary).find(({ pairs }) => sharedCount(pairs, phrases) >= 2)?.replacement;
  };
  return (piece, summary) => {
    if (['user', 'tried', 'code'].includes(piece.kind) || piece.role === 'messages') return undefined;
    const found = byMove(piece, summary) ?? byRemoval(piece, summary);
    return found && { by: found.by, summary: found.summary, unsure: true };
  };
}

function moveIn(by: Piece, summary: number): Move | undefined {
  if (by.open || by.role === 'analysis' || by.role === 'messages') return undefined;
  const [, subject = '', source = '', target = ''] = MOVE.exec(by.text) ?? [];
  const kept = pairsOf(wordsOf(target));
  const from = pairsOf(wordsOf(source)).filter((pair) => !kept.includes(pair));
  return from.length ? { by, summary, subject: new Set(wordsOf(subject)), from } : undefined;
}

function isDesign({ text }: Piece): boolean {
  return isFix(text) || describesDesign(text);
}

/** The word pairs of the prose. Paths would make any two notes on one folder look alike. */
function phrasesOf({ text }: Piece): Set<string> {
  return new Set(pairsOf(wordsOf(text.replace(/`[^`]*`|\bnot\b/gi, ''))));
}
