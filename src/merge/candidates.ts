import { byteLength } from '../core/tokens.js';
import { FIRM_CUE } from '../states/cues.js';
import { describesDesign } from '../states/kinds.js';
import { findAntecedents } from '../states/replies.js';
import { isLeadIn, formatPiece, type Item, type Piece } from '../states/summary.js';
import { findAnchors } from '../states/terms.js';
import { linkCandidates, type Candidate } from './links.js';
import { findReplacements } from './replacements.js';
import type { Replacement } from './reversals.js';
import { isMarkedOutdated, MARKS, splitMark } from './wording.js';

/** A text source, parsed. */
export interface Summary {
  label: string;
  /** Its "Analysis" items, then those of its body. */
  items: Item[];
  /** It is the newest source, so its unfinished work is still to do. */
  isNewest: boolean;
  /** No full summary follows it, so most of it is still true. */
  stillHolds: boolean;
}

const TESTS_PASS = /^(?:all|the) (?:\w+ ){0,2}(?:tests|suite|checks) (?:now )?(?:pass|is green|are green)/i;

/** Every piece of the summaries, oldest first. */
export function listCandidates(summaries: Summary[]): Candidate[] {
  const findReplacement = findReplacements(summaries.map(({ items }) => items));
  const byPiece = new Map<Piece, Candidate>();
  summaries.forEach(({ items, isNewest: newest, stillHolds }, summary) => {
    for (const item of items) {
      for (const piece of item.pieces) {
        const isNewest = newest && piece.role !== 'analysis';
        const replacement = findReplacement(piece, summary);
        const mark = chooseOutdatedMark(replacement, summaries) + chooseMark(piece, item, isNewest, !replacement);
        const line = formatPiece(piece, mark);
        const cutMark = isLeadIn(piece) ? MARKS.cut : '';
        const written = { line, cutMark, bytes: byteLength(line + cutMark), anchors: findAnchors(piece.text) };
        const links = { needs: [], replacedBy: replacement?.by, superseded: false };
        byPiece.set(piece, { piece, item, summary, isNewest, stillHolds, ...written, ...links });
      }
    }
  });
  linkCandidates(byPiece, new Map(summaries.flatMap(({ items }) => [...findAntecedents(items)])));
  return [...byPiece.values()];
}

function chooseOutdatedMark(replacement: Replacement | undefined, summaries: Summary[]): string {
  if (!replacement) return '';
  const label = summaries[replacement.summary]?.label ?? '';
  if (replacement.unsure) return MARKS.reversed(label);
  return replacement.name ? MARKS.retired(replacement.name, label) : MARKS.replaced(label);
}

/** The prefix that replaces a piece's section heading, such as "(user said)". A parent's mark covers its children. */
function chooseMark(piece: Piece, item: Item, isNewest: boolean, unmarked: boolean): string {
  if (splitMark(piece.text).mark || isMarkedOutdated(piece.text)) return '';
  const { parent, role } = piece;
  if (piece.open && !(parent?.open && parent.role === role)) {
    if (isNewest) return role === 'todo' ? MARKS.live : '';
    return role === 'current' ? MARKS.current : MARKS.open;
  }
  // Not every change of design can be detected, so each old design is marked "at that time".
  const covered = role === 'messages' || (parent && (parent.open || role === 'analysis'));
  if (!isNewest && unmarked && !covered && piece.kind !== 'user' && describesDesign(piece.text)) return MARKS.current;
  if (parent) return '';
  if (role === 'messages') return MARKS.said;
  if (role === 'request' && piece.cue >= FIRM_CUE) return /\buser\b/i.test(piece.text) ? '' : MARKS.rule;
  if (role === 'request') return isNewest ? '' : MARKS.asked;
  if (role === 'analysis' || (!isNewest && TESTS_PASS.test(piece.text))) return MARKS.current;
  const titled = role === 'other' || role === 'rules' || role === 'tried';
  return titled && item.section && item.section.length <= 60 ? `(${item.section}) ` : '';
}
