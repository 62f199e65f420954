import { cueWeight, FIRM_CUE } from '../states/cues.js';
import type { Item, Piece } from '../states/summary.js';
import { findAnchors, extractWords } from '../states/terms.js';
import { splitMark } from './wording.js';

/** One thing that a piece says, reduced to the words that a rewording would keep. */
export interface Claim {
  text: string;
  words: string[];
  /** File names and identifiers in it, in lower case. */
  names: string[];
  /** It is a prohibition, so a mere mention does not restate it: a list of files does not restate "never edit X". */
  forbids: boolean;
}

/** A piece of prose with its text in lower case, for matching against claims. */
export type Statement = { piece: Piece; lower: string };

const RULE_WORDS = new Set(
  extractWords(`user want said say ask told request explicitly rule ground never always must should not no don doesn ever even
  any all only use add make keep stay touch modify change edit new without need sure now still fail failing current
  currently bug error unresolved let going forward also set three two`),
);
const CLAUSE_END =
  /[;:,] (?:and |but )?|[.!?] | and (?=never|always|do not|don't|wants? no|no )| (?=without )|[。；，"“”]/;
const REASON = / (?:because|since|so that) .*| \(.*/;
const NEGATION = /\b(?:never|not|no|without|avoid|forbid\w*|leave|stop|off|frozen|untouched|\w+n't)\b|[不禁]|ない/i;
const MIN_SHARED_WORDS = 0.6;

/** Splits a piece into claims, since a sentence may state several rules and a later summary may keep only some. */
export function splitClaims(piece: Piece): Claim[] {
  const text = splitMark(piece.text).rest;
  const clauses = piece.kind === 'user' ? text.split(CLAUSE_END).filter((clause) => cueWeight(clause) >= FIRM_CUE) : [];
  const claims = clauses
    .map((clause) => makeClaim(clause.replace(REASON, ''), true))
    .filter(({ words }) => words.length);
  return claims.length ? claims : [makeClaim(text, piece.kind === 'user')].filter(({ words }) => words.length);
}

export function listStatements(items: Item[]): Statement[] {
  const pieces = items.flatMap((item) => item.pieces).filter((piece) => piece.kind !== 'code');
  return pieces.map((piece) => ({ piece, lower: piece.text.toLowerCase() }));
}

/** Finds the piece that repeats a claim, perhaps in other words. */
export function findRestatement(claim: Claim, statements: Statement[]): Piece | undefined {
  const allowed = Math.floor(claim.words.length * (1 - MIN_SHARED_WORDS));
  const lacksWords = (lower: string): boolean => {
    let missing = 0;
    for (const word of claim.words) {
      if (!lower.includes(word)) missing++;
      if (missing > allowed) return true;
    }
    return false;
  };
  return statements.find(({ piece, lower }) => {
    const named = claim.names.length > 0 && claim.names.every((name) => lower.includes(name));
    if (!named && (lacksWords(lower) || isAboutOthers(claim, piece, lower))) return false;
    // Any later statement by the user on the subject counts, so that a revoked rule is not reported as lost.
    return !claim.forbids || piece.kind === 'user' || NEGATION.test(lower) || lower.includes('user');
  })?.piece;
}

/** The text of a piece, preceded by the parents that it needs to be understood. */
export function withContext(piece: Piece): string {
  const { parent } = piece;
  const text = splitMark(piece.text).rest;
  const needsParent = parent && (piece.inline || piece.kind !== 'user' || parent.kind === 'user');
  return needsParent ? `${withContext(parent)} ${text}` : text;
}

/** Whether the piece names other things than the claim: "Never edit a.ts" and "Never edit b.ts" share most words. */
function isAboutOthers({ names }: Claim, piece: Piece, lower: string): boolean {
  return names.length > 0 && !names.some((name) => lower.includes(name)) && findAnchors(piece.text).names.length > 0;
}

function makeClaim(text: string, isRule: boolean): Claim {
  return {
    text,
    words: [...new Set(extractWords(text))].filter((word) => !RULE_WORDS.has(word)),
    names: findAnchors(text).names.map((name) => name.toLowerCase()),
    forbids: isRule && NEGATION.test(text),
  };
}
