import stringWidth from 'string-width';
import { stripControls } from '../core/frame.js';

export type Style = 'red' | 'green' | 'yellow' | 'cyan' | 'dim' | 'bold';

export interface Span {
  text: string;
  style?: Style;
}

/** Text as a screen writes it. It may hold anything: only what `fit` and `wrap` make of it is drawn. */
export type Line = (string | Span)[];

/** Text to wrap, with no line breaks. Its later rows are indented past `lead`, and past its own indent or bullet. */
export interface Paragraph {
  lead?: Line;
  text: Line;
}

/** Wrapping costs more than in proportion to the length, and one line of output can be megabytes. */
const LONGEST_PARAGRAPH = 4000;
const PIECES = new RegExp(`[^]{1,${LONGEST_PARAGRAPH}}`, 'gu');
const ASCII = /^[ -~]*$/;
/** Joiners stay, since scripts and emoji need them. */
const UNSEEN = /(?![\u200c\u200d])\p{Cf}/gu;
const segmenter = new Intl.Segmenter();

export const BLANK: Paragraph = { text: [] };

export function styled(style: Style | undefined, text: string): Span {
  return { text, style };
}

export function widthOf(line: Line): number {
  return spansOf(line).reduce((sum, span) => sum + cellsIn(span.text), 0);
}

/** `line` on one row of at most `width` cells, ending in an ellipsis if anything was cut. */
export function fit(line: Line, width: number): Span[] {
  const spans = spansOf(line.map((each) => (typeof each === 'string' ? each.slice(0, LONGEST_PARAGRAPH) : each)));
  if (widthOf(spans) <= width) return spans;
  const kept: Span[] = [];
  let room = width - 1;
  for (const { text, style } of spans) {
    const head = headOf(text, room);
    kept.push({ text: head, style });
    room -= cellsIn(head);
    if (head !== text) break;
  }
  return width > 0 ? [...kept, { text: '…', style: kept.at(-1)?.style }] : [];
}

/** `line` in exactly `width` cells. */
export function column(line: Line, width: number): Span[] {
  const spans = fit(line, width);
  return [...spans, { text: ' '.repeat(Math.max(0, width - widthOf(spans))) }];
}

/** The rows of a paragraph, broken at spaces where it has them. */
export function wrap({ lead = [], text }: Paragraph, width: number): Span[][] {
  const first = fit(lead, Math.floor(width / 2));
  const spans = spansOf(text);
  const hang = /^ *(?:[-*] )?/.exec(spans[0]?.text ?? '')?.[0].length ?? 0;
  const indent = Math.min(widthOf(first) + hang, Math.floor(width / 2));
  let [row, used] = [first, widthOf(first)];
  const rows = [row];
  const newRow = (): void => {
    [row, used] = [[{ text: ' '.repeat(indent) }], indent];
    rows.push(row);
  };
  for (const span of spans) {
    for (let word of span.text.match(/ +|[^ ]+/g) ?? []) {
      const cells = cellsIn(word);
      if (used + cells > width && word.startsWith(' ')) {
        used = width;
        continue;
      }
      if (used + cells > width && indent + cells <= width) newRow();
      while (word) {
        // A row too narrow for one character still takes it, so that wrapping ends.
        const head = headOf(word, width - used) || (used === indent ? headOf(word, 2) || word : '');
        const last = row.at(-1);
        if (last && last.style === span.style) last.text += head;
        else row.push({ text: head, style: span.style });
        used += cellsIn(head);
        word = word.slice(head.length);
        if (word) newRow();
      }
    }
  }
  return rows;
}

/** A paragraph for each line of `text`. Only the first has `lead`; the others line up under it. */
export function paragraphs(text: string | Line, lead: Line = []): Paragraph[] {
  const indent = [' '.repeat(widthOf(lead))];
  let line: Line = [];
  const all: Paragraph[] = [{ lead, text: line }];
  for (const span of (typeof text === 'string' ? [text] : text).map(spanOf)) {
    const pieces = stripControls(span.text)
      .split('\n')
      .flatMap((each) => (each.length > LONGEST_PARAGRAPH ? (each.match(PIECES) ?? []) : each));
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) all.push({ lead: indent, text: (line = []) });
      line.push({ text: piece, style: span.style });
    }
  }
  return all;
}

/** Remembered text for a row of a list. */
export function flat(text: string): string {
  return text
    .slice(0, 1000)
    .replace(/^\s*[-*] /, '')
    .replace(/\s+/g, ' ')
    .trim();
}

function spanOf(part: string | Span): Span {
  return typeof part === 'string' ? { text: part } : part;
}

function spansOf(line: Line): Span[] {
  return line.map(spanOf).map(({ text, style }) => ({ text: ASCII.test(text) ? text : printable(text), style }));
}

function printable(text: string): string {
  return stripControls(text)
    .replace(UNSEEN, '')
    .replaceAll('\t', '    ')
    .replace(/[\n\u2028\u2029]/g, ' ');
}

function cellsIn(text: string): number {
  return ASCII.test(text) ? text.length : stringWidth(text);
}

/** The longest start of `text` that fits in `cells`, in whole characters. */
function headOf(text: string, cells: number): string {
  if (ASCII.test(text)) return text.slice(0, Math.max(0, cells));
  let room = cells;
  for (const { segment, index } of segmenter.segment(text)) {
    room -= cellsIn(segment);
    if (room < 0) return text.slice(0, index);
  }
  return text;
}
