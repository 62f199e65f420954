import type { PlacedState } from '../core/records.js';
import { anyOf, FIRM } from '../states/cues.js';
import { isFix } from '../states/kinds.js';
import type { Item, Piece } from '../states/summary.js';
import { claimsOf, inContext, restatement, type Claim, type Statements } from './claims.js';
import { byImportance, type DiffItem } from './diff.js';
import { memoryStart, readablesOf, type Readable } from './readable.js';
import { isMarkedOutdated, splitMark } from './wording.js';

interface Drift {
  from: PlacedState;
  dropped: DiffItem[];
}

const ALL_WELL = anyOf(
  '(?:tests?|suite|checks?|build|lint|ci)(?: (?:now|all|is|are)){0,2} (?:pass(?:es|ed|ing)?|green|clean)',
  'none outstanding|all (?:\\w+ ){0,3}(?:completed?|fixed|resolved)',
);
/** How many summaries back a better wording of a rule is looked for. */
const LOOK_BACK = 20;

/** For each full summary that dropped a rule or an open failure which the newest still lacks: what it dropped. */
export function findDrift(states: PlacedState[]): Map<PlacedState, Drift> {
  const readables = readablesOf(states);
  const newest = readables.slice(memoryStart(readables)).flatMap(({ statements }) => statements);
  const drifts = new Map<PlacedState, Drift>();
  readables.forEach((next, at) => {
    if (next.placed.state.kind !== 'text' || next.placed.state.covers !== 'all') return;
    const dropped: DiffItem[] = [];
    const reported: Statements = [];
    let from = at;
    for (let before = memoryStart(readables, at); before < at; before++) {
      for (const item of readables[before]?.items ?? []) {
        for (const piece of item.pieces) {
          const lost = lostClaims(piece, item, next.statements, newest);
          for (const claim of lost) from = Math.min(from, bestStated(claim, piece, readables, before));
          if (lost.every((claim) => restatement(claim, reported.slice(-50)))) continue;
          dropped.push({ text: inContext(piece), kind: piece.kind, section: item.section });
          reported.push({ piece, lower: piece.text.toLowerCase() });
        }
      }
    }
    const start = readables[from]?.placed;
    if (start && dropped.length)
      drifts.set(next.placed, { from: start, dropped: byImportance(dropped, (each) => each) });
  });
  return drifts;
}

function lostClaims(piece: Piece, item: Item, next: Statements, newest: Statements): Claim[] {
  const isRule = piece.kind === 'user' && piece.cue >= FIRM && !piece.open;
  if ((!isRule && piece.kind !== 'failing') || isMarkedOutdated(piece.text)) return [];
  if (!isRule && !staysOpen(piece, item, next)) return [];
  const mentions = (claim: Claim, statements: Statements): boolean =>
    restatement(claim, statements) !== undefined ||
    (!isRule && claim.names.some((name) => statements.some(({ lower }) => lower.includes(name))));
  return claimsOf(piece).filter((claim) => !mentions(claim, next) && !mentions(claim, newest));
}

/** Most failures are put right in the next window and rightly forgotten, so any sign of that is believed. */
function staysOpen(piece: Piece, item: Item, next: Statements): boolean {
  if (splitMark(item.text).mark || splitMark(piece.text).mark) return false;
  const fixedBelow = item.pieces.slice(item.pieces.indexOf(piece)).some(({ text }) => isFix(text));
  return !fixedBelow && !next.some(({ piece: later, lower }) => !later.open && ALL_WELL.test(lower));
}

/** Summaries wear a rule down as they pass it on, so the longest of its unbroken run of wordings is the best. */
function bestStated(claim: Claim, last: Piece, readables: Readable[], lastAt: number): number {
  let best = { at: lastAt, length: last.text.length };
  for (let at = lastAt - 1; at >= Math.max(0, lastAt - LOOK_BACK); at--) {
    const piece = restatement(claim, readables[at]?.statements ?? []);
    if (!piece) break;
    if (piece.kind === last.kind && piece.text.length > best.length) best = { at, length: piece.text.length };
  }
  return best.at;
}
