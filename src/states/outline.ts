import { bareTitle, findRole, type Role } from './sections.js';

/** A bullet, a paragraph or a fenced listing, without its marker and indentation. */
export interface Block {
  text: string;
  shape: 'bullet' | 'paragraph' | 'code';
  parent: Block | undefined;
  section: Section;
}

interface Section {
  title: string;
  role: Role;
  /** How its heading was written: `#` to `######`, `numbered`, `bold` or `plain`. */
  style: string;
}

/** A block that can still get children: blocks indented further, or the list below a line that ends in a colon. */
interface OpenBlock {
  block: Block;
  indent: number;
}

const BULLET = /^(?:[-*+•]|\d{1,3}[.)])[ \t]+|^・/;
const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})/;
const RULER = /^(?:-{3,80}|\*{3,80}|={3,80})$/;
const LEAD_IN = /[:：]\*{0,2}$|^\*\*[^*]{1,200}\*\*$/;
const MAX_DEPTH = 8;

/** Splits Markdown-like text into blocks and sections. With `only`, all of it is one section with that role. */
export function parseOutline(text: string, only?: Role): Block[] {
  const lines = text.split('\n');
  const findFenceEnd = createFenceFinder(lines);
  const blocks: Block[] = [];
  let section: Section = { title: '', role: only ?? 'other', style: '' };
  let open: OpenBlock[] = [];
  let lastLine: OpenBlock | undefined;

  const add = (content: string, shape: Block['shape'], indent: number): OpenBlock => {
    while (open.length >= MAX_DEPTH || (open.length && !acceptsChild(open.at(-1), shape, indent))) open.pop();
    const entry = { block: { text: content, shape, parent: open.at(-1)?.block, section }, indent };
    blocks.push(entry.block);
    if (shape !== 'code') open.push(entry);
    return entry;
  };

  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const content = line.trim();
    const indent = line.length - line.trimStart().length;
    const above = lastLine;
    lastLine = undefined;
    if (!content || RULER.test(content)) continue;
    const end = findFenceEnd(at, content);
    const heading = end || only ? undefined : parseHeading(content, indent, section);
    const marker = BULLET.exec(content)?.[0];
    if (end) {
      const listing = lines.slice(at, end + 1).map((each) => dedent(each, indent));
      add(listing.join('\n').trimEnd(), 'code', indent);
      at = end;
    } else if (heading) {
      section = heading.section;
      open = [];
      if (heading.rest) lastLine = add(heading.rest, 'paragraph', heading.indent);
    } else if (marker) {
      lastLine = add(content.slice(marker.length), 'bullet', indent);
    } else if (above && continues(above, content, indent)) {
      above.block.text += ` ${content}`;
      lastLine = above;
    } else {
      lastLine = add(content, 'paragraph', indent);
    }
  }
  return blocks;
}

function acceptsChild(parent: OpenBlock | undefined, shape: Block['shape'], indent: number): boolean {
  if (!parent) return false;
  if (parent.block.shape === 'bullet') return indent > parent.indent || (shape === 'code' && indent === parent.indent);
  if (parent.indent < 0) return true;
  return shape !== 'paragraph' && indent >= parent.indent && LEAD_IN.test(parent.block.text.slice(-210));
}

/** Whether a line is the rest of a wrapped sentence. */
function continues(above: OpenBlock, content: string, indent: number): boolean {
  const deepEnough = above.block.shape === 'bullet' ? indent > above.indent : above.indent >= 0;
  return deepEnough && /^[\p{Ll}(]/u.test(content) && above.block.text.length < 2000;
}

function parseHeading(
  content: string,
  indent: number,
  current: Section,
): { section: Section; rest: string; indent: number } | undefined {
  const [, hashes, marked] = indent < 4 ? (/^(#{1,6}) (.{1,200})$/.exec(content) ?? []) : [];
  if (hashes && marked) {
    const role = findRole(marked);
    const nested = !current.style.startsWith('#') || hashes.length > current.style.length;
    if (!role && nested && current.role !== 'other') return { section: current, rest: marked, indent: -1 };
    return { section: { title: bareTitle(marked), role: role ?? 'other', style: hashes }, rest: '', indent };
  }
  if (indent > 1 || /^[-+•]|^\* /.test(content)) return undefined;
  const [head = '', title = ''] = /^([^:：]{1,80})(?:[:：]\*{0,2}|$)/.exec(content) ?? [];
  const rest = content.slice(head.length).trim();
  const style = /^\*{0,2}\d{1,2}[.)] /.test(title) ? 'numbered' : title.startsWith('**') ? 'bold' : 'plain';
  if (!title || (style === 'plain' && (rest || head === title))) return undefined;
  const role = findRole(title);
  const isSibling = style === current.style && !rest && (style === 'bold' ? LEAD_IN.test(content) : head !== title);
  if (!role && !isSibling) return undefined;
  return { section: { title: bareTitle(title), role: role ?? 'other', style }, rest, indent };
}

/** Returns a function that finds the line which closes the code fence opened at `at`, or 0 if there is none. */
function createFenceFinder(lines: string[]): (at: number, content: string) => number {
  const unclosed = new Set<string>();
  return (at, content) => {
    const fence = FENCE.exec(content)?.[0];
    if (!fence || unclosed.has(fence)) return 0;
    for (let end = at + 1; end < lines.length; end++) {
      const line = lines[end]?.trim() ?? '';
      if (line.startsWith(fence) && /^[`~]+$/.test(line)) return end;
    }
    unclosed.add(fence);
    return 0;
  };
}

function dedent(line: string, indent: number): string {
  return line.slice(Math.min(indent, line.length - line.trimStart().length));
}
