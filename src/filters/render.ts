import { byteLength, clip } from '../core/tokens.js';
import { RANK, type Line, type OutputLines } from './output-lines.js';
import { errorOffset } from './signals.js';

export interface Rendered {
  text: string;
  /** The lines shown in part, with the bytes left out and the rule. */
  clipped: Map<Line, { rule: string; bytes: number }>;
}

export interface Layout {
  /** The maximum size of the text in bytes, and the rule that sets it. */
  room: number;
  rule: 'budget' | 'general.bytes';
  width: number;
  /** What to look for in a line that is too long to show whole. */
  terms: string[];
}

const GAP = '…';
const MIN_CLIP_BYTES = 40;
/** Cuts by these rules are marked with `…`, so that the lines around them do not read as adjacent. */
const MARKED = /^(?:general\.(?:other|repeats|errors|bytes|focus)|budget)$/;

/** Writes out the kept lines. Those that do not fit are cut, the least important first. */
export function render(output: OutputLines, layout: Layout): Rendered {
  const kept = output.lines.filter((line) => line.rank > 0);
  const shown = new Map(kept.map((line) => [line, shortenLine(line, layout)]));
  const clipRules = new Map<Line, string>();
  const notes = output.notes.map((note) => `[${note}]`);
  let text = joinLines(output, shown, notes);
  if (byteLength(text) > layout.room) {
    let room = layout.room + 1;
    const take = (bytes: number): boolean => {
      const fits = bytes <= room;
      if (fits) room -= bytes;
      return fits;
    };
    const fitting = notes.filter((note) => byteLength(note) < layout.room / 4 && take(byteLength(note) + 1));
    const overhead = byteLength(GAP) + 2;
    for (const line of sortByImportance(kept)) {
      if (layout.rule !== 'budget' && (line.spared || line.rank === RANK.asked)) continue;
      const whole = shown.get(line) ?? '';
      if (take(byteLength(whole) + overhead)) {
        if (line.note && !take(byteLength(line.note) + 3)) line.note = undefined;
      } else if (line.rank >= RANK.error && (room >= MIN_CLIP_BYTES || room > layout.room) && room > overhead + 6) {
        shown.set(line, clip(whole, room - overhead));
        clipRules.set(line, layout.rule);
        line.note = undefined;
        room = 0;
      } else {
        shown.delete(line);
        Object.assign(line, { rank: 0, cut: layout.rule });
      }
    }
    text = joinLines(output, shown, fitting);
  }
  const clipped: Rendered['clipped'] = new Map();
  for (const [line, part] of shown) {
    const bytes = Math.max(1, byteLength(line.text) - byteLength(part));
    if (part !== line.text) clipped.set(line, { rule: clipRules.get(line) ?? 'general.width', bytes });
  }
  return { text, clipped };
}

/** Sorts by rank, with the first error above the totals. Within a rank, lines near the start or the end come first. */
function sortByImportance(lines: Line[]): Line[] {
  const firstError = lines.find((line) => line.rank === RANK.error);
  const priority = (line: Line): number => (line === firstError ? RANK.total + 0.5 : line.rank);
  const distance = new Map(lines.map((line, at) => [line, Math.min(at, 2 * (lines.length - at))]));
  return lines.toSorted((a, b) => priority(b) - priority(a) || (distance.get(a) ?? 0) - (distance.get(b) ?? 0));
}

function joinLines(output: OutputLines, shown: Map<Line, string>, notes: string[]): string {
  const out: string[] = [];
  let gap = false;
  let previous = 0;
  for (const line of output.lines) {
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

/** Shortens a long line to its start, plus either the part with a focus term or an error, or its end. */
function shortenLine({ text, rank }: Line, { width, terms }: Layout): string {
  const bytes = rank >= RANK.context ? 2 * width : width;
  if (byteLength(text) <= bytes) return text;
  const start = clip(text, Math.floor(bytes * 0.7));
  const rest = bytes - byteLength(start);
  const lower = terms.length > 0 ? text.toLowerCase() : '';
  const offsets = [...terms.map((term) => lower.indexOf(term)), errorOffset(text)];
  const offset = offsets.find((at) => at >= start.length);
  const whole = (part: string): string => part.replace(/^[\udc00-\udfff]/, '');
  if (offset !== undefined) return start + clip(whole(text.slice(Math.max(start.length - 1, offset - 40))), width);
  let end = text.slice(text.length - rest);
  while (byteLength(end) > rest) end = end.slice(Math.ceil((byteLength(end) - rest) / 3));
  return start + whole(end);
}
