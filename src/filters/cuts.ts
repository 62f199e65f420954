import type { Line } from './output-lines.js';
import type { Rendered } from './render.js';
import type { Sample } from './sample.js';

export interface Cut {
  /** The config key that loosens it, or one of `budget`, `drop`, `binary` and `oversize`, which are not rules. */
  rule: string;
  /** Lines left out whole. A line that was only shortened counts in `bytes` and `ranges`. */
  lines: number;
  bytes: number;
  /** The first few ranges of line numbers, counted from 1 and inclusive. */
  ranges: [number, number][];
}

const MAX_RANGES = 8;

/** What each rule left out, the largest first. */
export function summariseCuts(sample: Sample, lines: Line[], clipped: Rendered['clipped']): Cut[] {
  const cuts = new Map<string, Cut>();
  const add = (rule: string, from: number, to: number, whole: boolean, bytes: number): void => {
    const cut = cuts.get(rule) ?? { rule, lines: 0, bytes: 0, ranges: [] };
    cuts.set(rule, cut);
    cut.lines += whole ? to - from + 1 : 0;
    cut.bytes += bytes;
    const last = cut.ranges.at(-1);
    if (last && last[1] >= from - 1) last[1] = to;
    else if (cut.ranges.length < MAX_RANGES) cut.ranges.push([from, to]);
  };
  let previous = 0;
  for (const line of lines) {
    const { number } = line;
    if (number > previous + 1) add('oversize', previous + 1, number - 1, true, 0);
    previous = number;
    if (sample.shortened.has(number)) add('oversize', number, number, false, 0);
    const part = clipped.get(line);
    if (line.cut) add(line.cut, number, number, true, line.bytes);
    else if (line.overwritten > 0) add('general.progress', number, number, false, line.overwritten);
    if (part) add(part.rule, number, number, false, part.bytes);
  }
  const oversize = cuts.get('oversize');
  if (oversize) oversize.bytes = Math.max(0, sample.bytes - lines.reduce((sum, line) => sum + line.bytes, 0));
  return [...cuts.values()].sort((a, b) => b.bytes - a.bytes);
}
