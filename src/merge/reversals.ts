import { describesDesign, isFix } from '../states/kinds.js';
import type { Item, Piece } from '../states/summary.js';
import { pairWords, extractWords } from '../states/terms.js';
import { countShared } from './term-index.js';

/** A later piece that makes an older one false: it gives another value, revokes it, or removes a name that it uses. */
export interface Replacement {
  by: Piece;
  /** Index of the summary that holds it. */
  summary: number;
  /** The identifier that is gone, if that is the reason. */
  name?: string;
  /** It is inferred from similar wording, and may be wrong. */
  unsure?: boolean;
}

type RemovedCode = { pairs: Set<string>; replacement: Replacement };
type Finder = (piece: Piece, summary: number) => Replacement | undefined;

/** "Move the check from save time to start time": `subject` is what moved, `from` the old place's word pairs. */
interface Move extends Replacement {
  subject: Set<string>;
  from: string[];
}

const MOVE = /\b(?:mov|switch|migrat)(?:e|ed|ing)? (.{3,80}?) from ([^.,;(]{3,60}?)(?: \([^)]{0,80}\))? to (.{1,60})/i;
/** A piece that itself describes a move names the old place without being out of date. */
const MOVES = /\b(?:mov|switch|migrat)(?:e|ed|ing)?\b/i;
/** Bounds the work on unusual input. */
const MAX_COMPARED = 50;

/**
 * Returns a function that finds whether a later summary seems to abandon the design in a piece, even though the piece
 * names no removed identifier. `findReplacement` finds the pieces that do name one.
 */
export function findReversals(summaries: Item[][], findReplacement: Finder): Finder {
  const pieces = summaries.map((items) => items.flatMap((item) => item.pieces).filter(({ kind }) => kind !== 'code'));
  const moves = pieces
    .flatMap((all, summary) => all.flatMap((by) => parseMove(by, summary) ?? []))
    .slice(-MAX_COMPARED);
  const gone = new Map<number, RemovedCode[]>();

  /** The summary's pieces about code that was later removed. */
  const listRemoved = (summary: number): RemovedCode[] => {
    const found =
      gone.get(summary) ??
      (pieces[summary] ?? []).flatMap((piece) => {
        const replacement = findReplacement(piece, summary);
        return replacement?.name && !/\brenam/i.test(replacement.by.text)
          ? { pairs: extractPhrases(piece), replacement }
          : [];
      });
    gone.set(summary, found.slice(0, MAX_COMPARED));
    return found;
  };
  const byMove: Finder = (piece, summary) => {
    const later = moves.filter((move) => move.summary > summary);
    if (!later.length || MOVES.test(piece.text)) return undefined;
    const words = extractWords(piece.text);
    const pairs = new Set(pairWords(words));
    // An old place of three words or more is enough. With a shorter one, the piece must also mention what was moved.
    return later.findLast(
      ({ subject, from }) =>
        from.every((pair) => pairs.has(pair)) &&
        (from.length > 1 || 2 * countShared(subject, new Set(words)) >= subject.size),
    );
  };
  const byRemoval: Finder = (piece, summary) => {
    if (!isFix(piece.text) && !describesDesign(piece.text)) return undefined;
    const phrases = extractPhrases(piece);
    return listRemoved(summary).find(({ pairs }) => countShared(pairs, phrases) >= 2)?.replacement;
  };
  return (piece, summary) => {
    if (['user', 'tried', 'code'].includes(piece.kind) || piece.role === 'messages') return undefined;
    const found = byMove(piece, summary) ?? byRemoval(piece, summary);
    return found && { by: found.by, summary: found.summary, unsure: true };
  };
}

function parseMove(by: Piece, summary: number): Move | undefined {
  if (by.open || by.role === 'analysis' || by.role === 'messages') return undefined;
  const [, subject = '', source = '', target = ''] = MOVE.exec(by.text) ?? [];
  const kept = pairWords(extractWords(target));
  const from = pairWords(extractWords(source)).filter((pair) => !kept.includes(pair));
  return from.length ? { by, summary, subject: new Set(extractWords(subject)), from } : undefined;
}

/** The word pairs of the prose. Paths would make any two notes on one folder look alike. */
function extractPhrases({ text }: Piece): Set<string> {
  return new Set(pairWords(extractWords(text.replace(/`[^`]*`|\bnot\b/gi, ''))));
}
