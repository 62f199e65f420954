import { cueWeight, FIRM } from '../states/cues.js';
import type { Item, Piece } from '../states/summary.js';
import { anchorsOf, wordsOf } from '../states/terms.js';
import { splitMark } from './wording.js';

/** One thing that a piece says, cut down to the words that any rewording would keep. */
export interface Claim {
  text: string;
  words: string[];
  /** File names and identifiers in it, in lower case. */
  names: string[];
  /** Naming its subject is not enough to say it again: "never edit X" is not kept by a list of files. */
  forbids: boolean;
}

/** A summary made ready for looking claims up. */
export type Statements = { piece: Piece; lower: string }[];

const WORDING = new Set(
  wordsOf(`user want said say ask told request explicitly rule ground never always must should not no don doesn ever even
  any all only use add make keep stay touch modify change edit new without need sure now still fail failing current
  currently bug error unresolved let going forward also set three two`),
);
const CLAUSE_END =
  /[;:,] (?:and |but )?|[.!?] | and (?=never|always|do not|don't|wants? no|no )| (?=without )|[。；，"“”]/;
const REASON = / (?:because|since|so that) .*| \(.*/;
const NEGATION = /\b(?:never|not|no|without|avoid|forbid\w*|leave|stop|off|frozen|untouched|\w+n't)\b|[不禁]|ない/i;
const ENOUGH = 0.6;

/** A sentence may state several rules, and a later summary may keep only some. */
export function claimsOf(piece: Piece): Claim[] {
  const text = splitMark(piece.text).rest;
  const clauses = piece.kind === 'user' ? text.split(CLAUSE_END).filter((clause) => cueWeight(clause) >= FIRM) : [];
  const claims = clauses.map((clause) => claimOf(clause.replace(REASON, ''), true)).filter(({ words }) => words.length);
  return claims.length ? claims : [claimOf(text, piece.kind === 'user')].filter(({ words }) => words.length);
}

export function statementsOf(items: Item[]): Statements {
  const pieces = items.flatMap((item) => item.pieces).filter((piece) => piece.kind !== 'code');
  return pieces.map((piece) => ({ piece, lower: piece.text.toLowerCase() }));
}

/** The piece that says a claim again, in whatever words. */
export function restatement(claim: Claim, statements: Statements): Piece | undefined {
  const allowed = Math.floor(claim.words.length * (1 - ENOUGH));
  return statements.find(({ piece, lower }) => {
    const named = claim.names.length > 0 && claim.names.every((name) => lower.includes(name));
    let missing = 0;
    if (!named && claim.words.some((word) => !lower.includes(word) && ++missing > allowed)) return false;
    if (!named && isAboutOthers(claim, piece, lower)) return false;
    // The user's later word on the subject counts too: a rule that was lifted is not lost.
    return !claim.forbids || piece.kind === 'user' || NEGATION.test(lower) || lower.includes('user');
  })?.piece;
}

/** A piece as it reads by itself: after the lead-in or bullet that it belongs to. */
export function inContext(piece: Piece): string {
  const { parent } = piece;
  const text = splitMark(piece.text).rest;
  const leans = parent && (piece.inline || piece.kind !== 'user' || parent.kind === 'user');
  return leans ? `${inContext(parent)} ${text}` : text;
}

/** "Never edit src/a.ts" and "Never edit src/b.ts" share most of their words. */
function isAboutOthers({ names }: Claim, piece: Piece, lower: string): boolean {
  return names.length > 0 && !names.some((name) => lower.includes(name)) && anchorsOf(piece.text).names.length > 0;
}

function claimOf(text: string, isRule: boolean): Claim {
  return {
    text,
    words: [...new Set(wordsOf(text))].filter((word) => !WORDING.has(word)),
    names: anchorsOf(text).names.map((name) => name.toLowerCase()),
    forbids: isRule && NEGATION.test(text),
  };
}
