import { FIRM_CUE } from './cues.js';
import { KINDS, classify, type Kind, type Classification } from './kinds.js';
import { parseOutline, type Block } from './outline.js';
import { findRole, type Role } from './sections.js';
import { splitProse } from './sentences.js';
import { unwrap } from './wrapper.js';

/** A bullet with its children and code, or a sentence of a paragraph with the list that it introduces. */
export interface Item {
  text: string;
  /** The title of its section; empty above the first heading. */
  section: string;
  kind: Kind;
  /** In reading order. The first is the parent of all the others. */
  pieces: Piece[];
}

/** The smallest unit that a merge keeps or leaves out: one sentence or one code block. */
export interface Piece extends Classification {
  text: string;
  role: Role;
  /** The piece that it is nested under, or the first sentence of its bullet. */
  parent: Piece | undefined;
  depth: number;
  /** It continues its parent's line. */
  inline: boolean;
}

/** The summary without the host's wrapper and without the "Analysis" preamble. */
export function summaryBody(text: string): string {
  return unwrap(text).body;
}

/** The items of a summary's body, in order. */
export function parseSummary(text: string): Item[] {
  return parseText(summaryBody(text));
}

/** Whether a piece ends in a colon, and so only introduces its children. */
export function isLeadIn({ text }: Piece): boolean {
  return /[:：]\**$/.test(text.slice(-3));
}

/** Pieces as indented text. The first has no bullet. */
export function joinPieces(pieces: readonly Piece[]): string {
  return pieces
    .map((piece, at) => (at ? formatPiece(piece) : piece.text))
    .join('')
    .trim();
}

/** Formats a piece with its leading separator: a space, or a new line and a bullet. */
export function formatPiece(piece: Piece, mark = ''): string {
  if (piece.inline) return ` ${mark}${piece.text}`;
  const newLine = `\n${'  '.repeat(piece.depth)}`;
  return piece.kind === 'code' ? newLine + piece.text.replaceAll('\n', newLine) : `${newLine}- ${mark}${piece.text}`;
}

/** The items of text that has no wrapper. With `only`, all of it is one section with that role. */
export function parseText(source: string, only?: Role): Item[] {
  const groups: Pick<Item, 'section' | 'pieces'>[] = [];
  const heads = new Map<Block, Piece>();
  for (const block of parseOutline(source, only).filter(({ text }) => !PLACEHOLDER.test(text))) {
    const above = block.parent && heads.get(block.parent);
    const role = resolveRole(above, block);
    let head: Piece | undefined;
    for (const text of splitBlock(block, role)) {
      const lineStart = block.shape === 'bullet' ? head : undefined;
      const parent = lineStart ?? above;
      const depth = lineStart?.depth ?? (above ? above.depth + 1 : 0);
      const { kind, cue, open } = block.shape === 'code' ? CODE_BLOCK : classify(text, role);
      const piece = { text, kind, cue, open, role, parent, depth, inline: lineStart !== undefined };
      if (parent) groups.at(-1)?.pieces.push(piece);
      else groups.push({ section: block.section.title, pieces: [piece] });
      head = lineStart ?? piece;
    }
    if (head) heads.set(block, head);
  }
  return groups.map((group) => ({ text: joinPieces(group.pieces), ...group, kind: classifyItem(group.pieces) }));
}

/** Splits a block into sentences. A bullet on an error stays whole unless very long, so it keeps its fix. */
function splitBlock({ shape, text }: Block, role: Role): string[] {
  const whole = shape === 'code' || (shape === 'bullet' && role === 'errors' && text.length < 600);
  return whole ? [text] : splitProse(text);
}

const CODE_BLOCK: Classification = { kind: 'code', cue: 0, open: false };
/** What pi and OpenCode tell the model to write in an empty section. */
const PLACEHOLDER = /^\(none\)\.?$/i;
/** Gemini CLI keeps finished steps in the list of open ones. */
const DONE = /^\[(?:DONE|COMPLETED?)\]/;
const INHERITED = new Set<Role | undefined>(['rules', 'todo', 'tried', 'blocked', 'current']);

/** A block has its section's role, unless a parent such as "Next steps:" or "The user said never to:" sets one. */
function resolveRole(parent: Piece | undefined, block: Block): Role {
  if (block.section.role === 'todo' && DONE.test(block.text)) return 'facts';
  if (!parent) return block.section.role;
  if (parent.role === 'analysis' || !isLeadIn(parent)) return parent.role;
  const titled = findRole(parent.text);
  if (titled && INHERITED.has(titled)) return titled;
  return parent.cue >= FIRM_CUE && parent.text.length < 80 ? 'rules' : parent.role;
}

function classifyItem(pieces: Piece[]): Kind {
  const present = new Set(pieces.map((piece) => piece.kind));
  const important = KINDS.slice(0, KINDS.indexOf('command')).find((kind) => present.has(kind));
  if (important) return important;
  const codeLead = pieces.reduce((sum, { kind, text }) => sum + (kind === 'code' ? 1 : -2) * text.length, 0);
  return codeLead > 0 ? 'code' : (pieces[0]?.kind ?? 'fact');
}
