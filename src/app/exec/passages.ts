import { displayable } from '../../core/frame.js';
import { oneLine } from '../../core/tokens.js';
import { filterOutput } from '../../filters/filter.js';
import type { Sample } from '../../filters/sample.js';

const NO_MATCH = 'no line matches the focus';

/** For each query, the lines of an output that answer it and are not in `shown`. One focus would let a query drown another. */
export function passagesFor(sample: Sample, queries: string[], shown: string, budget: number): string[] {
  const seen = new Set([...shown.split('\n'), '…']);
  return queries.flatMap((focus) => {
    const { text } = filterOutput(sample, { exitCode: 0, focus, budget });
    const lines = text.includes(NO_MATCH) ? [] : text.split('\n').filter((line) => line.trim() && !seen.has(line));
    for (const line of lines) seen.add(line);
    return lines.length > 0 ? [`[for "${oneLine(displayable(focus), 80)}"]`, ...lines] : [];
  });
}
