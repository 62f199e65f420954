import stringWidth from 'string-width';
import { stripControls } from '../core/frame.js';

export type Style = 'red' | 'green' | 'yellow' | 'cyan' | 'dim' | 'bold';

export interface Span {
  text: string;
  style?: Style;
}

/** Styled text, which may hold control characters. `fit` and `wrap` remove them before it is drawn. */
export type Line = (string | Span)[];

/** Text to wrap, with no line breaks. Its later rows are indented past `lead`, and past its own indent or bullet. */
export interface Paragraph {
  lead?: Line;
  text: Line;
}

/** Longer paragraphs are split: wrapping time grows faster than length, and one line of output can be megabytes. */
const MAX_PARAGRAPH_LENGTH = 4000;
const PIECES = new RegExp(`[^]{1,${MAX_PARAGRAPH_LENGTH}}`, 'gu');
const ASCII = /^[ -~]*$/;
/** Joiners stay, since scripts and emoji need them. */
const INVISIBLE = /(?![\u200c\u200d])\p{Cf}/gu;
const segmenter = new Intl.Segmenter();

export const BLANK: Paragraph = { text: [] };

export function styled(style: Style | undefined, text: string): Span {
  return { text, style };
}

export function measureWidth(line: Line): number {
  return toPrintableSpans(line).reduce((sum, span) => sum + countCells(span.text), 0);
}

/** `line` on one row of at most `width` cells, ending in an ellipsis if anything was cut. */
export function fit(line: Line, width: number): Span[] {
  const spans = toPrintableSpans(
    line.map((each) => (typeof each === 'string' ? each.slice(0, MAX_PARAGRAPH_LENGTH) : each)),
  );
  if (measureWidth(spans) <= width) return spans;
  const kept: Span[] = [];
  let room = width - 1;
  for (const { text, style } of spans) {
    const head = takeCells(text, room);
    kept.push({ text: head, style });
    room -= countCells(head);
    if (head !== text) break;
  }
  return width > 0 ? [...kept, { text: '…', style: kept.at(-1)?.style }] : [];
}

/** `line` in exactly `width` cells. */
export function column(line: Line, width: number): Span[] {
  const spans = fit(line, width);
  return [...spans, { text: ' '.repeat(Math.max(0, width - measureWidth(spans))) }];
}

/** The rows of a paragraph, broken at spaces where it has them. */
export function wrap({ lead = [], text }: Paragraph, width: number): Span[][] {
  const first = fit(lead, Math.floor(width / 2));
  const spans = toPrintableSpans(text);
  const hang = /^ *(?:[-*] )?/.exec(spans[0]?.text ?? '')?.[0].length ?? 0;
  const indent = Math.min(measureWidth(first) + hang, Math.floor(width / 2));
  let [row, used] = [first, measureWidth(first)];
  const rows = [row];
  const newRow = (): void => {
    [row, used] = [[{ text: ' '.repeat(indent) }], indent];
    rows.push(row);
  };
  for (const span of spans) {
    for (let word of span.text.match(/ +|[^ ]+/g) ?? []) {
      const cells = countCells(word);
      if (used + cells > width && word.startsWith(' ')) {
        used = width;
        continue;
      }
      if (used + cells > width && indent + cells <= width) newRow();
      while (word) {
        // A row too narrow for one character still takes it, so that wrapping ends.
        const head = takeCells(word, width - used) || (used === indent ? takeCells(word, 2) || word : '');
        const last = row.at(-1);
        if (last && last.style === span.style) last.text += head;
        else row.push({ text: head, style: span.style });
        used += countCells(head);
        word = word.slice(head.length);
        if (word) newRow();
      }
    }
  }
  return rows;
}

/** A paragraph for each line of `text`. Only the first has `lead`; the others line up under it. */
export function paragraphs(text: string | Line, lead: Line = []): Paragraph[] {
  const indent = [' '.repeat(measureWidth(lead))];
  let line: Line = [];
  const all: Paragraph[] = [{ lead, text: line }];
  for (const span of (typeof text === 'string' ? [text] : text).map(toSpan)) {
    const pieces = stripControls(span.text)
      .split('\n')
      .flatMap((each) => (each.length > MAX_PARAGRAPH_LENGTH ? (each.match(PIECES) ?? []) : each));
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) {
        line = [];
        all.push({ lead: indent, text: line });
      }
      line.push({ text: piece, style: span.style });
    }
  }
  return all;
}

/** Puts text on one line, without its bullet, for a row of a list. */
export function flat(text: string): string {
  return text
    .slice(0, 1000)
    .replace(/^\s*[-*] /, '')
    .replace(/\s+/g, ' ')
    .trim();
}

function toSpan(part: string | Span): Span {
  return typeof part === 'string' ? { text: part } : part;
}

function toPrintableSpans(line: Line): Span[] {
  return line.map(toSpan).map(({ text, style }) => ({ text: ASCII.test(text) ? text : printable(text), style }));
}

function printable(text: string): string {
  return stripControls(text)
    .replace(INVISIBLE, '')
    .replaceAll('\t', '    ')
    .replace(/[\n\u2028\u2029]/g, ' ');
}

function countCells(text: string): number {
  return ASCII.test(text) ? text.length : stringWidth(text);
}

/** The longest start of `text` that fits in `cells`, in whole characters. */
function takeCells(text: string, cells: number): string {
  if (ASCII.test(text)) return text.slice(0, Math.max(0, cells));
  let room = cells;
  for (const { segment, index } of segmenter.segment(text)) {
    room -= countCells(segment);
    if (room < 0) return text.slice(0, index);
  }
  return text;
}
