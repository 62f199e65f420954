import { bytesOf } from '../core/tokens.js';
import { isFix } from '../states/kinds.js';
import { layOut, type Item, type Piece } from '../states/summary.js';
import { anchorsOf, plain, type Anchors } from '../states/terms.js';
import { findReplacements, type Replacement } from './replacements.js';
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

/** A piece that could go into the merged text. */
export interface Candidate {
  piece: Piece;
  item: Item;
  summary: number;
  live: boolean;
  standing: boolean;
  anchors: Anchors;
  /** The piece as it would be written, with its marks, and the size of that. */
  line: string;
  bytes: number;
  /** What has to be kept if this is: its parent, its fix, and what later summaries say of the same thing. */
  needs: Candidate[];
  replaced: boolean;
  /** A later summary says the same, word for word. */
  repeated: boolean;
}

/** An identifier in more pieces than this is a topic, not one thing with a history. */
const RARE = 4;

/** Every piece of the summaries, oldest first. */
export function candidatesOf(summaries: Summary[]): Candidate[] {
  const replacementOf = findReplacements(summaries.map(({ items }) => items));
  const candidates = new Map<Piece, Candidate>();
  const replacements = new Map<Candidate, Piece>();
  summaries.forEach(({ items, live, standing }, summary) => {
    for (const item of items) {
      for (const piece of item.pieces) {
        const replacement = replacementOf(piece, summary);
        const outdated = replacement ? outdatedMark(replacement, summaries) : '';
        const line = layOut(piece, outdated + markOf(piece, item, live && piece.role !== 'analysis'));
        const parent = piece.parent && candidates.get(piece.parent);
        const candidate: Candidate = {
          piece,
          item,
          summary,
          live: live && piece.role !== 'analysis',
          standing,
          anchors: anchorsOf(piece.text),
          line,
          bytes: bytesOf(line),
          needs: parent ? [parent] : [],
          replaced: replacement !== undefined,
          repeated: false,
        };
        candidates.set(piece, candidate);
        if (replacement) replacements.set(candidate, replacement.by);
        // An error without its fix would read as still open.
        if (parent && piece.kind !== 'code' && parent.needs.length < 3 && isFix(piece.text))
          parent.needs.push(candidate);
      }
    }
  });
  for (const [candidate, by] of replacements) candidate.needs.push(candidates.get(by) ?? candidate);
  const all = [...candidates.values()];
  flagRepeats(all);
  linkSuccessors(all);
  return all;
}

function outdatedMark({ what, summary }: Replacement, summaries: Summary[]): string {
  return (what === 'value' ? MARKS.replaced : MARKS.retired)(summaries[summary]?.label ?? '');
}

/** Says what the section's heading said, since headings are not restored. A parent's mark covers its children. */
function markOf(piece: Piece, item: Item, live: boolean): string {
  if (splitMark(piece.text).mark || isMarkedOutdated(piece.text)) return '';
  const { parent, role } = piece;
  if (piece.open && !(parent?.open && parent.role === role)) {
    if (live) return role === 'todo' ? MARKS.live : '';
    return role === 'current' ? MARKS.current : MARKS.open;
  }
  if (parent) return '';
  if (role === 'messages') return MARKS.said;
  if (role === 'request' && piece.kind !== 'user' && !live) return MARKS.asked;
  if (role === 'analysis') return MARKS.current;
  const titled = role === 'other' || role === 'rules' || role === 'tried';
  return titled && item.section && item.section.length <= 60 ? `(${item.section}) ` : '';
}

/** Of equal pieces only the last competes, so that a value that came back is shown after the one it displaced. */
function flagRepeats(candidates: Candidate[]): void {
  const seen = new Set<string>();
  for (const candidate of candidates.toReversed()) {
    const { text, parent, open, role } = candidate.piece;
    const key = `${open}\n${plain(parent?.text.slice(0, 80) ?? '')}\n${plain(text)}`;
    candidate.repeated = seen.has(key);
    if (role !== 'analysis') seen.add(key);
  }
}

/** What an old piece says of an identifier may have stopped being true, so the last word on it comes along. */
function linkSuccessors(candidates: Candidate[]): void {
  const mentions = new Map<string, Candidate[]>();
  for (const candidate of candidates) {
    const { kind, role } = candidate.piece;
    if (candidate.repeated || kind === 'code' || role === 'analysis') continue;
    for (const name of new Set(candidate.anchors.names)) {
      const found = mentions.get(name);
      if (found) found.push(candidate);
      else mentions.set(name, [candidate]);
    }
  }
  for (const found of mentions.values()) {
    if (found.length > RARE) continue;
    const latest = found.filter(({ summary }) => summary === found.at(-1)?.summary);
    const successor = latest.find(({ piece }) => !piece.open) ?? latest[0];
    if (!successor) continue;
    for (const older of found) if (older.summary < successor.summary) older.needs.push(successor);
  }
}
