import { isFix } from '../states/kinds.js';
import { isLeadIn, type Item, type Piece } from '../states/summary.js';
import { normalizeText, type Anchors } from '../states/terms.js';
import { append } from './term-index.js';

/** A piece that could go into the merged text. */
export interface Candidate {
  piece: Piece;
  item: Item;
  /** The index of its summary. `isNewest` and `stillHolds` are as in `Summary`. */
  summary: number;
  isNewest: boolean;
  stillHolds: boolean;
  anchors: Anchors;
  /** The piece as it would be written, with its marks. */
  line: string;
  /** Added to a line that introduces a list or code block if none of that is kept. */
  cutMark: string;
  bytes: number;
  /** What must be kept with it: its parent, its fix, and what later summaries say about the same thing. */
  needs: Candidate[];
  replacedBy: Piece | undefined;
  /** A later summary repeats it word for word or, for a code block, mentions its file again. */
  superseded: boolean;
}

/** An identifier in more pieces than this is a general topic, so its mentions are not linked. */
const MAX_LINKED_MENTIONS = 4;
const STATES_PROBLEM = /^\W{0,2}(?:old|before|was|problem)\W{0,2}:/i;

/** Sets `needs` and `superseded` on the candidates, which are given oldest first. */
export function linkCandidates(byPiece: ReadonlyMap<Piece, Candidate>, antecedents: ReadonlyMap<Piece, Piece>): void {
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
    const needsNext =
      STATES_PROBLEM.test(piece.text) ||
      (next?.piece.parent === piece && next.piece.kind !== 'code' && isLeadIn(piece) && isFix(piece.text));
    if (needsNext && next?.summary === candidate.summary) needs.push(next);
    if (parent && piece.kind !== 'code' && parent.needs.length < 3 && isFix(piece.text)) parent.needs.push(candidate);
  });
  flagRepeats(candidates);
  const mentions = indexMentions(candidates);
  for (const found of mentions.values()) if (found.length <= MAX_LINKED_MENTIONS) linkSuccessor(found);
  for (const candidate of candidates) {
    if (candidate.piece.kind !== 'code' || candidate.isNewest) continue;
    const head = byPiece.get(candidate.item.pieces[0] ?? candidate.piece);
    const lastMention = mentions.get(head?.anchors.names[0] ?? '')?.at(-1)?.summary ?? 0;
    // A code block cannot carry a mark such as "(open then)", so one from a plan is kept only under a parent that can.
    const unmarked = head === candidate && ['todo', 'current'].includes(candidate.piece.role);
    if (unmarked || lastMention > candidate.summary) candidate.superseded = true;
  }
}

/** Marks all but the last of equal pieces as superseded, so that a value that changed back is shown last. */
function flagRepeats(candidates: Candidate[]): void {
  const seen = new Set<string>();
  for (const candidate of candidates.toReversed()) {
    const { text, parent, open, role } = candidate.piece;
    const key = `${open}\n${parent?.text.slice(0, 80)}\n${normalizeText(text)}`;
    candidate.superseded = seen.has(key);
    if (role !== 'analysis') seen.add(key);
  }
}

function indexMentions(candidates: Candidate[]): Map<string, Candidate[]> {
  const mentions = new Map<string, Candidate[]>();
  for (const candidate of candidates) {
    const { kind, role } = candidate.piece;
    if (candidate.superseded || kind === 'code' || role === 'analysis') continue;
    for (const name of new Set(candidate.anchors.names)) append(mentions, name, candidate);
  }
  return mentions;
}

/** Makes older mentions of an identifier need the latest one, since they may no longer be true. */
function linkSuccessor(mentions: Candidate[]): void {
  const latest = mentions.filter(({ summary }) => summary === mentions.at(-1)?.summary);
  const successor = latest.find(({ piece }) => !piece.open) ?? latest[0];
  if (!successor) return;
  for (const older of mentions) if (older.summary < successor.summary) older.needs.push(successor);
}
