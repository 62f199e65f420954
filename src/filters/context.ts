import { indentWidth, isUndecided, RANK, type Line, type OutputLines } from './output-lines.js';
import { hasLocation, isExcerpt, isFrame, isWarning } from './signals.js';
import type { Templates } from './templates.js';

const AFTER = 14;
const NEAR = 4;
const BEFORE = 2;
const MAX_HEADING_DISTANCE = 300;
const LOCATION = /^\s*(?:\S{1,8} )?\S+\.\w+:\d+(?::\d+)?:?(?: \+0x\w+)?$/;
const HEADING = /^(?:={2,}>? |>{2,} |#{1,4} |-{2,}>? |\$ |Step \d|(?:TASK|PLAY) \[|> Task |\[\d+\/\d+\] |In \S+ line )/;

/** Keeps what explains each error: the lines just before it, and those after it until routine output resumes. */
export function keepContext(output: OutputLines, errors: Line[], { groups }: Templates): void {
  const copies = new Map<string, number>();
  const keep = (line: Line, rank: number): void => {
    if (!isUndecided(line)) return;
    const seen = copies.get(line.head) ?? 0;
    copies.set(line.head, seen + 1);
    if (seen < 2) output.keep(line, rank);
  };
  // A template whose lines mostly occur beside errors, as "expected: 3" does, is not routine output.
  const beside = new Set<Line>();
  for (const error of errors)
    for (const line of output.lines.slice(Math.max(0, error.index - BEFORE), error.index + AFTER + 1)) beside.add(line);
  const routine = new Set(
    [...new Set(groups.values())].filter(
      (group) => group.filter((line) => beside.has(line)).length < 0.7 * group.length,
    ),
  );
  const isRoutine = (line: Line): boolean => routine.has(groups.get(line) ?? []);

  for (const error of errors) {
    const rank = error.rank === RANK.error ? RANK.context : RANK.detail;
    let taken = 0;
    for (const line of output.lines.slice(error.index + 1, error.index + 4 * AFTER)) {
      if (line.cut === 'general.blank' || line.cut?.endsWith('.frames')) continue;
      if (isExcerpt(line.head) && isRoutine(line)) continue;
      const belongs = isFrame(line.head) || (indentWidth(line) > indentWidth(error) && taken < NEAR);
      if (line.cut || (isRoutine(line) && !belongs) || taken++ >= AFTER) break;
      keep(line, taken <= NEAR || hasLocation(line.head) || isWarning(line.head) ? rank : rank - 1);
    }
    const before = output.lines.slice(Math.max(0, error.index - BEFORE), error.index).reverse();
    // The line before an error often names what was being processed, so it is kept even if it looks routine.
    for (const [at, line] of before.entries())
      if (!isRoutine(line) || (at === 0 && error.rank === RANK.error)) keep(line, rank - 1);
  }
}

/** Keeps a bare `file:line` that follows one of `lines`. It would otherwise be cut as a repeat. */
export function keepLocations(output: OutputLines, lines: Line[]): void {
  for (const line of lines) {
    const next = output.lines[line.index + 1];
    if (next && LOCATION.test(next.head)) output.keep(next, Math.min(line.rank, RANK.context));
  }
}

/** Keeps the heading above each of `lines`: the file, suite or step that it belongs to. */
export function keepHeadings(output: OutputLines, lines: Line[], evenIfCut = false): void {
  for (const line of lines.slice(0, 200)) {
    let indent = indentWidth(line);
    let found = 0;
    for (let at = line.index - 1; at >= Math.max(0, line.index - MAX_HEADING_DISTANCE) && found < 2; at--) {
      const above = output.lines[at];
      if (!above || above.cut === 'general.blank') continue;
      if (indentWidth(above) >= indent && (indent > 0 || !HEADING.test(above.head))) continue;
      if (evenIfCut && above.cut !== 'drop') above.cut = undefined;
      output.keep(above, Math.min(line.rank, RANK.context));
      indent = indentWidth(above);
      found += indent === 0 ? 2 : 1;
    }
  }
}
