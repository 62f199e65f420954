import { bytesOf, clip } from '../core/tokens.js';
import { RANK, type Line, type Sheet } from './sheet.js';
import { errorOffset } from './signals.js';

export interface Rendered {
  text: string;
  /** The lines shown in part, with the bytes left out and the rule. */
  clipped: Map<Line, { rule: string; bytes: number }>;
}

export interface Layout {
  /** The most bytes that the text may take, and the rule that says so. */
  room: number;
  rule: 'budget' | 'general.bytes';
  width: number;
  /** What to look for in a line that is too long to show whole. */
  terms: string[];
}

const GAP = '…';
const LEAST_CLIP = 40;
/** Where these cut, the lines on both sides would otherwise read as neighbours. */
const MARKED = /^(?:general\.(?:other|repeats|errors|bytes|focus)|budget)$/;

/** Writes out the kept lines. Those that do not fit are cut, the least important first. */
export function render(sheet: Sheet, layout: Layout): Rendered {
  const kept = sheet.lines.filter((line) => line.rank > 0);
  const shown = new Map(kept.map((line) => [line, narrowed(line, layout)]));
  const ruleOf = new Map<Line, string>();
  const notes = sheet.notes.map((note) => `[${note}]`);
  let text = written(sheet, shown, notes);
  if (bytesOf(text) > layout.room) {
    let room = layout.room + 1;
    const take = (bytes: number): boolean => bytes <= room && (room -= bytes) >= 0;
    const fitting = notes.filter((note) => bytesOf(note) < layout.room / 4 && take(bytesOf(note) + 1));
    const overhead = bytesOf(GAP) + 2;
    for (const line of byImportance(kept)) {
      if (layout.rule !== 'budget' && (line.spared || line.rank === RANK.asked)) continue;
      const whole = shown.get(line) ?? '';
      if (take(bytesOf(whole) + overhead)) {
        if (line.note && !take(bytesOf(line.note) + 3)) line.note = undefined;
      } else if (line.rank >= RANK.error && (room >= LEAST_CLIP || room > layout.room) && room > overhead + 6) {
        shown.set(line, clip(whole, room - overhead));
        ruleOf.set(line, layout.rule);
        line.note = undefined;
        room = 0;
      } else {
        shown.delete(line);
        Object.assign(line, { rank: 0, cut: layout.rule });
      }
    }
    text = written(sheet, shown, fitting);
  }
  const clipped: Rendered['clipped'] = new Map();
  for (const [line, part] of shown) {
    const bytes = Math.max(1, bytesOf(line.text) - bytesOf(part));
    if (part !== line.text) clipped.set(line, { rule: ruleOf.get(line) ?? 'general.width', bytes });
  }
  return { text, clipped };
}

/** By rank. The first error comes before the totals, and within a rank the end is not starved by the start. */
function byImportance(lines: Line[]): Line[] {
  const firstError = lines.find((line) => line.rank === RANK.error);
  const rankOf = (line: Line): number => (line === firstError ? RANK.total + 0.5 : line.rank);
  const distance = new Map(lines.map((line, at) => [line, Math.min(at, 2 * (lines.length - at))]));
  return lines.toSorted((a, b) => rankOf(b) - rankOf(a) || (distance.get(a) ?? 0) - (distance.get(b) ?? 0));
}

function written(sheet: Sheet, shown: Map<Line, string>, notes: string[]): string {
  const out: string[] = [];
  let gap = false;
  let previous = 0;
  for (const line of sheet.lines) {
    gap ||= line.number > previous + 1 || MARKED.test(line.cut ?? '');
    previous = line.number;
    const text = shown.get(line);
    if (text === undefined) continue;
    if (gap && out.length > 0 && !out.at(-1)?.startsWith('[+')) out.push(GAP);
    gap = false;
    out.push(text);
    if (line.note) out.push(`[${line.note}]`);
  }
  return [...out, ...notes].join('\n');
}

/** A long line as its start and its end, or its start and the part that matters. */
function narrowed({ text, rank }: Line, { width, terms }: Layout): string {
  const bytes = rank >= RANK.context ? 2 * width : width;
  if (bytesOf(text) <= bytes) return text;
  const start = clip(text, Math.floor(bytes * 0.7));
  const rest = bytes - bytesOf(start);
  const lower = terms.length > 0 ? text.toLowerCase() : '';
  const places = [...terms.map((term) => lower.indexOf(term)), errorOffset(text)];
  const place = places.find((at) => at >= start.length);
  const whole = (part: string): string => part.replace(/^[\udc00-\udfff]/, '');
  if (place !== undefined) return start + clip(whole(text.slice(Math.max(start.length - 1, place - 40))), width);
  let end = text.slice(text.length - rest);
  while (bytesOf(end) > rest) end = end.slice(Math.ceil((bytesOf(end) - rest) / 3));
  return start + whole(end);
}
