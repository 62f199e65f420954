import { bytesOf } from '../core/tokens.js';
import { FIRM } from '../states/cues.js';
import { describesDesign } from '../states/kinds.js';
import { antecedentsOf } from '../states/replies.js';
import { isLeadIn, layOut, type Item, type Piece } from '../states/summary.js';
import { anchorsOf } from '../states/terms.js';
import { link, type Candidate } from './links.js';
import { findReplacements } from './replacements.js';
import type { Replacement } from './reversals.js';
import { isMarkedOutdated, MARKS, splitMark } from './wording.js';

/** A text source, parsed. */
export interface Summary {
  label: string;
  /** Its "Analysis" items, then those of its body. */
  items: Item[];
  /** It is the newest source, so its open work is still open. */
  live: boolean;
  /** Only partial summaries follow it, so most of it still holds. */
  standing: boolean;
}

const VERDICT = /^(?:all|the) (?:\w+ ){0,2}(?:tests|suite|checks) (?:now )?(?:pass|is green|are green)/i;

/** Every piece of the summaries, oldest first. */
export function candidatesOf(summaries: Summary[]): Candidate[] {
  const replacementOf = findReplacements(summaries.map(({ items }) => items));
  const byPiece = new Map<Piece, Candidate>();
  summaries.forEach(({ items, live: newest, standing }, summary) => {
    for (const item of items) {
      for (const piece of item.pieces) {
        const live = newest && piece.role !== 'analysis';
        const replacement = replacementOf(piece, summary);
        const line = layOut(piece, outdatedMark(replacement, summaries) + markOf(piece, item, live, !replacement));
        const ifBare = isLeadIn(piece) ? MARKS.cut : '';
        const written = { line, ifBare, bytes: bytesOf(line + ifBare) };
        const links = { needs: [], replacedBy: replacement?.by, superseded: false };
        byPiece.set(piece, {
          piece,
          item,
          summary,
          live,
          standing,
          anchors: anchorsOf(piece.text),
          ...written,
          ...links,
        });
      }
    }
  });
  link(byPiece, new Map(summaries.flatMap(({ items }) => [...antecedentsOf(items)])));
  return [...byPiece.values()];
}

function outdatedMark(replacement: Replacement | undefined, summaries: Summary[]): string {
  if (!replacement) return '';
  const label = summaries[replacement.summary]?.label ?? '';
  if (replacement.unsure) return MARKS.reversed(label);
  return replacement.name ? MARKS.retired(replacement.name, label) : MARKS.replaced(label);
}

/** Says what the section's heading said, since headings are not restored. A parent's mark covers its children. */
function markOf(piece: Piece, item: Item, live: boolean, unmarked: boolean): string {
  if (splitMark(piece.text).mark || isMarkedOutdated(piece.text)) return '';
  const { parent, role } = piece;
  if (piece.open && !(parent?.open && parent.role === role)) {
    if (live) return role === 'todo' ? MARKS.live : '';
    return role === 'current' ? MARKS.current : MARKS.open;
  }
  // No wording shows every change of design, so an old one never passes for the present one.
  const covered = role === 'messages' || (parent && (parent.open || role === 'analysis'));
  if (!live && unmarked && !covered && piece.kind !== 'user' && describesDesign(piece.text)) return MARKS.current;
  if (parent) return '';
  if (role === 'messages') return MARKS.said;
  if (role === 'request' && piece.cue >= FIRM) return /\buser\b/i.test(piece.text) ? '' : MARKS.rule;
  if (role === 'request') return live ? '' : MARKS.asked;
  if (role === 'analysis' || (!live && VERDICT.test(piece.text))) return MARKS.current;
  const titled = role === 'other' || role === 'rules' || role === 'tried';
  return titled && item.section && item.section.length <= 60 ? `(${item.section}) ` : '';
}
