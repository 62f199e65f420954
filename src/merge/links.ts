import { isFix } from '../states/kinds.js';
import { isLeadIn, type Item, type Piece } from '../states/summary.js';
import { plain, type Anchors } from '../states/terms.js';

/** A piece that could go into the merged text. */
export interface Candidate {
  piece: Piece;
  item: Item;
  summary: number;
  live: boolean;
  standing: boolean;
  anchors: Anchors;
  /** The piece as it would be written, with its marks. */
  line: string;
  /** Follows the line if it introduces a list or a listing and none of that is kept. */
  ifBare: string;
  bytes: number;
  /** What has to be kept if this is: its parent, its fix, and what later summaries say of the same thing. */
  needs: Candidate[];
  replacedBy: Piece | undefined;
  /** A later summary says the same word for word, or, for a listing, speaks of its file again. */
  superseded: boolean;
}

/** An identifier in more pieces than this is a topic, not one thing with a history. */
const RARE = 4;
const FIRST_HALF = /^\W{0,2}(?:old|before|was|problem)\W{0,2}:/i;

/** Fills in what each candidate needs beside it, and which ones a later summary has overtaken. Oldest first. */
export function link(byPiece: ReadonlyMap<Piece, Candidate>, antecedents: ReadonlyMap<Piece, Piece>): void {
  const candidates = [...byPiece.values()];
  candidates.forEach((candidate, at) => {
    const { piece, replacedBy, needs } = candidate;
    const parent = piece.parent && byPiece.get(piece.parent);
    const replacement = replacedBy && byPiece.get(replacedBy);
    const next = candidates[at + 1];
    if (parent) needs.push(parent);
    if (replacement) needs.push(replacement);
    const antecedent = antecedents.get(piece);
    if (antecedent) needs.push(byPiece.get(antecedent) ?? candidate);
    // A problem without its solution would read as still open.
    const half =
      FIRST_HALF.test(piece.text) ||
      (next?.piece.parent === piece && next.piece.kind !== 'code' && isLeadIn(piece) && isFix(piece.text));
    if (half && next?.summary === candidate.summary) needs.push(next);
    if (parent && piece.kind !== 'code' && parent.needs.length < 3 && isFix(piece.text)) parent.needs.push(candidate);
  });
  flagRepeats(candidates);
  const mentions = mentionsOf(candidates);
  for (const found of mentions.values()) if (found.length <= RARE) linkSuccessor(found);
  for (const candidate of candidates) {
    if (candidate.piece.kind !== 'code' || candidate.live) continue;
    const head = byPiece.get(candidate.item.pieces[0] ?? candidate.piece);
    const lastMention = mentions.get(head?.anchors.names[0] ?? '')?.at(-1)?.summary ?? 0;
    // A listing has no line to carry a mark, so one from a plan is safe only under its lead-in.
    const unmarked = head === candidate && ['todo', 'current'].includes(candidate.piece.role);
    if (unmarked || lastMention > candidate.summary) candidate.superseded = true;
  }
}

/** Of equal pieces only the last competes, so that a value that came back is shown after the one it displaced. */
function flagRepeats(candidates: Candidate[]): void {
  const seen = new Set<string>();
  for (const candidate of candidates.toReversed()) {
    const { text, parent, open, role } = candidate.piece;
    const key = `${open}\n${parent?.text.slice(0, 80)}\n${plain(text)}`;
    candidate.superseded = seen.has(key);
    if (role !== 'analysis') seen.add(key);
  }
}

function mentionsOf(candidates: Candidate[]): Map<string, Candidate[]> {
  const mentions = new Map<string, Candidate[]>();
  for (const candidate of candidates) {
    const { kind, role } = candidate.piece;
    if (candidate.superseded || kind === 'code' || role === 'analysis') continue;
    for (const name of candidate.anchors.names) {
      const found = mentions.get(name);
      if (!found) mentions.set(name, [candidate]);
      else if (found.at(-1) !== candidate) found.push(candidate);
    }
  }
  return mentions;
}

/** What an old piece says of an identifier may have stopped being true, so the last word on it comes along. */
function linkSuccessor(mentions: Candidate[]): void {
  const latest = mentions.filter(({ summary }) => summary === mentions.at(-1)?.summary);
  const successor = latest.find(({ piece }) => !piece.open) ?? latest[0];
  if (!successor) return;
  for (const older of mentions) if (older.summary < successor.summary) older.needs.push(successor);
}
