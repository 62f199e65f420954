import type { PlacedState } from '../core/records.js';
import { anyOf, FIRM } from '../states/cues.js';
import { isFix } from '../states/kinds.js';
import { isLeadIn, type Item, type Piece } from '../states/summary.js';
import { claimsOf, inContext, restatement, type Claim, type Statements } from './claims.js';
import { byImportance, type DiffItem } from './diff.js';
import { isPermission, liftedBy, liftings, liftsBeside } from './lifts.js';
import { memoryStart, readablesOf } from './readable.js';
import { isMarkedOutdated, splitMark } from './wording.js';

interface Drift {
  from: PlacedState;
  dropped: DiffItem[];
}

/** A rule or an open failure that the thread still knows of, in the best wording that it has had. */
interface Watched {
  claim: Claim;
  piece: Piece;
  section: string;
  /** Index of the summary with that wording. */
  at: number;
}

const ALL_WELL = anyOf(
  '(?:tests?|suite|checks?|build|lint|ci)(?: (?:now|all|is|are)){0,2} (?:pass(?:es|ed|ing)?|green|clean)',
  'none outstanding|all (?:\\w+ ){0,5}(?:completed?|fixed|resolved)',
);
const STANDING = anyOf('never|always|must|from now on|going forward|rules?');
/** In a text this long, a "don't" is more often a turn of speech than a rule. */
const RAMBLING = 220;
/** A summary has room for far fewer rules than this; the limit only bounds the work on odd input. */
const MOST_WATCHED = 200;

/** For each full summary that dropped a rule or an open failure which the newest still lacks: what it dropped. */
export function findDrift(states: PlacedState[]): Map<PlacedState, Drift> {
  const readables = readablesOf(states);
  const newest = readables.slice(memoryStart(readables)).flatMap(({ statements }) => statements);
  const drifts = new Map<PlacedState, Drift>();
  let watched: Watched[] = [];
  readables.forEach(({ placed, items, statements }, at) => {
    const lifts = liftings(statements);
    watched = placed.state.kind === 'merged' ? [] : watched.filter(({ claim }) => !liftedBy(claim, lifts));
    if (placed.state.covers === 'all') {
      const gone = watched.filter((each) => !isHeld(each, statements));
      const lost = gone.filter((each) => !isHeld(each, newest) && !seemsFixed(each, statements));
      const from = readables[Math.min(...lost.map((each) => each.at))]?.placed;
      if (from) drifts.set(placed, { from, dropped: itemsOf(lost) });
      // A failure that is still open is said again; one that is merely mentioned is over.
      watched = watched.filter((each) => each.piece.kind === 'user' && !gone.includes(each));
    }
    for (const item of items) {
      for (const piece of item.pieces.filter((each) => isWatchable(each, item))) {
        if (lifts.some((lift) => lift.piece === piece && isPermission(lift))) continue;
        for (const claim of claimsOf(piece)) {
          if (piece.kind === 'user' && liftedBy(claim, liftsBeside(piece, lifts))) continue;
          if (isDeliberate(claim, piece)) watch(watched, { claim, piece, section: item.section, at });
        }
      }
    }
  });
  return drifts;
}

function isWatchable(piece: Piece, item: Item): boolean {
  if (piece.kind === 'user') {
    return piece.cue >= FIRM && !piece.open && !isLeadIn(piece) && !isMarkedOutdated(piece.text);
  }
  // A failure that a merge restored was already old then.
  if (piece.kind !== 'failing' || splitMark(item.text).mark || splitMark(piece.text).mark) return false;
  return !item.pieces.slice(0, 50).some(({ text }) => isFix(text));
}

function isDeliberate(claim: Claim, { kind, role, text }: Piece): boolean {
  if (kind !== 'user' || role === 'rules' || text.length < RAMBLING) return true;
  return STANDING.test(text) && claim.words.length <= 6;
}

/** Summaries wear a rule down as they pass it on, so a later wording takes over only if it is no shorter. */
function watch(watched: Watched[], next: Watched): void {
  const { words } = next.claim;
  const at = watched.findIndex(({ claim, piece }) => {
    const shared = claim.words.filter((word) => words.includes(word)).length;
    return piece.kind === next.piece.kind && shared >= 0.75 * Math.max(words.length, claim.words.length);
  });
  const known = watched[at];
  if (!known && watched.length < MOST_WATCHED) watched.push(next);
  if (known && next.piece.text.length >= known.piece.text.length) watched[at] = next;
}

function isHeld({ claim, piece }: Watched, statements: Statements): boolean {
  if (restatement(claim, statements)) return true;
  return piece.kind === 'failing' && claim.names.some((name) => statements.some(({ lower }) => lower.includes(name)));
}

/** Most failures are put right in the next window and rightly forgotten, so any sign of that is believed. */
function seemsFixed({ piece }: Watched, next: Statements): boolean {
  const isReport = (later: Piece): boolean =>
    later.role !== 'messages' && (later.role !== 'todo' || /^none/i.test(later.text));
  return piece.kind === 'failing' && next.some(({ piece: later, lower }) => isReport(later) && ALL_WELL.test(lower));
}

/** Of a sentence with several rules, only those that were lost. */
function itemsOf(lost: Watched[]): DiffItem[] {
  const items = [...new Map(lost.map(({ piece, section }) => [piece, section]))].map(([piece, section]) => {
    const clauses = lost.filter((each) => each.piece === piece).map(({ claim }) => claim.text);
    const text = clauses.length < claimsOf(piece).length ? clauses.join('; ') : inContext(piece);
    return { text, kind: piece.kind, section };
  });
  return byImportance(items, (item) => item);
}
