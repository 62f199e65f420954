import { RANK, indentOf, isOpen, type Line, type Sheet } from './sheet.js';
import { hasLocation, isExcerpt, isFrame, isWarning } from './signals.js';
import type { Templates } from './templates.js';

const AFTER = 14;
const NEAR = 4;
const BEFORE = 2;
const HEADING_REACH = 300;
const PLACE = /^\s*(?:\S{1,8} )?\S+\.\w+:\d+(?::\d+)?:?(?: \+0x\w+)?$/;
const HEADING = /^(?:={2,}>? |>{2,} |#{1,4} |-{2,}>? |\$ |Step \d|(?:TASK|PLAY) \[|> Task |\[\d+\/\d+\] |In \S+ line )/;

/** Keeps what explains each error: the lines just before it, and those after it until routine output resumes. */
export function keepContext(sheet: Sheet, errors: Line[], { groups }: Templates): void {
  const copies = new Map<string, number>();
  const keep = (line: Line, rank: number): void => {
    if (!isOpen(line)) return;
    const seen = copies.get(line.head) ?? 0;
    copies.set(line.head, seen + 1);
    if (seen < 2) sheet.keep(line, rank);
  };
  // Lines of a pattern that mostly occurs beside errors are part of them, as in "expected: 3".
  const beside = new Set<Line>();
  for (const error of errors)
    for (const line of sheet.lines.slice(Math.max(0, error.index - BEFORE), error.index + AFTER + 1)) beside.add(line);
  const routine = new Set(
    [...new Set(groups.values())].filter(
      (group) => group.filter((line) => beside.has(line)).length < 0.7 * group.length,
    ),
  );
  const isRoutine = (line: Line): boolean => routine.has(groups.get(line) ?? []);

  for (const error of errors) {
    const rank = error.rank === RANK.error ? RANK.context : RANK.detail;
    let taken = 0;
    for (const line of sheet.lines.slice(error.index + 1, error.index + 4 * AFTER)) {
      if (line.cut === 'general.blank' || line.cut?.endsWith('.frames')) continue;
      if (isExcerpt(line.head) && isRoutine(line)) continue;
      const belongs = isFrame(line.head) || (indentOf(line) > indentOf(error) && taken < NEAR);
      if (line.cut || (isRoutine(line) && !belongs) || taken++ >= AFTER) break;
      keep(line, taken <= NEAR || hasLocation(line.head) || isWarning(line.head) ? rank : rank - 1);
    }
    const before = sheet.lines.slice(Math.max(0, error.index - BEFORE), error.index).reverse();
    // The step before an error often names what was being worked on, however routine it looks.
    for (const [at, line] of before.entries())
      if (!isRoutine(line) || (at === 0 && error.rank === RANK.error)) keep(line, rank - 1);
  }
}

/** Keeps a bare `file:line` next to each of `lines`. All such lines look alike, but this one says where. */
export function keepPlaces(sheet: Sheet, lines: Line[]): void {
  for (const line of lines) {
    const next = sheet.lines[line.index + 1];
    if (next && PLACE.test(next.head)) sheet.keep(next, Math.min(line.rank, RANK.context));
  }
}

/** Keeps the line under which each of `lines` stands: the file, suite or step that it is about. */
export function keepHeadings(sheet: Sheet, lines: Line[], evenIfCut = false): void {
  for (const line of lines.slice(0, 200)) {
    let indent = indentOf(line);
    let found = 0;
    for (let at = line.index - 1; at >= Math.max(0, line.index - HEADING_REACH) && found < 2; at--) {
      const above = sheet.lines[at];
      if (!above || above.cut === 'general.blank') continue;
      if (indentOf(above) >= indent && (indent > 0 || !HEADING.test(above.head))) continue;
      if (evenIfCut && above.cut !== 'drop') above.cut = undefined;
      sheet.keep(above, Math.min(line.rank, RANK.context));
      indent = indentOf(above);
      found += indent === 0 ? 2 : 1;
    }
  }
}
