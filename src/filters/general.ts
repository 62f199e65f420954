import { keepContext, keepHeadings, keepPlaces } from './context.js';
import { RANK, groupBy, isOpen, type Line, type Sheet } from './sheet.js';
import {
  hasLocation,
  isDecoration,
  isError,
  isExcerpt,
  isFrame,
  isPass,
  isReport,
  isTotal,
  isWarning,
  stable,
} from './signals.js';
import { PATTERN_LINES, shapeOf, templatesOf, type Templates } from './templates.js';

const RAW_HEAD = 5;
const RAW_TAIL = 15;
const MAX_EXAMPLES = 8;
const MAX_MENTIONS = 15;
const LOGGED =
  /^\W{0,2}(?:\d{2,4}[-/:]\d\d|\w{3} +\d+ \d\d:|[EWIF]\d{4} |\d+\.\d+\.\d+\.\d+ )|^\{"|^(?:time|ts|level)=/;
const FINDING = /^[\w./@-]{1,200}\.[a-zA-Z]\w{0,9}(?::\d+(?::\d+)?:?|\(\d+,\d+\):) +\S/;
const NO_ID = /^\s*(?:Traceback \(|The above exception|During handling|hint:|throw |raise )/;
const QUIET_LEVEL = /^.{0,60}\b(?:DEBUG|TRACE|INFO)\b|\blevel"?[=:] ?"?(?:debug|trace|info)/;

/** Decides every line that no tool's filter has. It keeps errors with their context, totals, and what is unusual. */
export function readGeneral(sheet: Sheet): void {
  const explained = sheet.lines.some((line) => line.rank === RANK.error);
  const shown = sheet.lines.some((line) => line.rank > 0);
  const summed = sheet.lines.some((line) => line.rank === RANK.total);
  for (const line of sheet.open()) if (isDecoration(line.head)) sheet.cut(line, 'general.blank');
  const passes = sheet.open().filter((line) => isPass(line.head) && !isTotal(line.head));
  if (passes.length >= PATTERN_LINES) sheet.cut(passes, 'general.passed');

  const lines = sheet.open();
  const templates = templatesOf(lines);
  const errors = withoutMentions(keepErrors(sheet, lines, templates));
  if (sheet.failures.size === 0) nameFailures(sheet, errors);
  keepContext(sheet, errors, templates);
  for (const line of lines) if (line.hint) sheet.keep(line, line.hint);
  keepTotals(sheet, lines, templates);
  const odd = keepUnusual(sheet, templates);
  keepHeadings(sheet, [...errors, ...odd]);
  keepPlaces(
    sheet,
    lines.filter((line) => line.rank > 0 && !templates.groups.has(line)),
  );
  if (sheet.run.exitCode !== 0 && !explained && errors.length === 0)
    keepEnds(sheet, sheet.lines, odd.length > 0 ? 2 : RAW_HEAD, odd.length > 0 ? 5 : RAW_TAIL);
  else if (!summed && !explained) keepEnds(sheet, lines.length > 0 || shown ? lines : sheet.lines, 1, 3);
  foldRepeats(sheet, templates, explained || summed);
}

function keepErrors(sheet: Sheet, lines: Line[], { groups }: Templates): Line[] {
  const isRoutine = (line: Line): boolean => groups.has(line) && QUIET_LEVEL.test(line.head);
  // When a command fails, a line that starts with a place in a file is a finding, whatever its words.
  const isFinding = ({ head }: Line): boolean =>
    !!sheet.run.exitCode && FINDING.test(head) && !/\b(?:warning|note|info)\b/i.test(head);
  const found = lines.filter(
    (line) =>
      !isFrame(line.head) &&
      !isExcerpt(line.head) &&
      (isError(line.head) || isFinding(line)) &&
      !isRoutine(line) &&
      !line.head.startsWith('+ '),
  );
  const kept: Line[] = [];
  const limit = sheet.limit('general.errors');
  for (const alike of groupBy(found, (line) => shapeOf(line.head)).values()) {
    // A log repeats one event, while a checker that repeats a message names a new place each time.
    const distinct = [...groupBy(alike, (line) => stable(line.head)).values()].flatMap((same) => {
      const repeated = same.length > 3 && same.every((line) => LOGGED.test(line.head) || line.head === same[0]?.head);
      return repeated ? same.filter((_, at) => at < limit / 10 || at === same.length - 1) : same.slice(0, limit / 2);
    });
    const shown = distinct.sort((a, b) => a.index - b.index).slice(0, limit);
    for (const [at, line] of shown.entries()) sheet.keep(line, at < 3 ? RANK.error : RANK.context);
    sheet.cut(alike, 'general.errors');
    const last = shown.at(-1);
    if (last && alike.length > shown.length) last.note = `+${alike.length - shown.length} like this`;
    kept.push(...shown.slice(0, 1000));
  }
  return kept.sort((a, b) => a.index - b.index);
}

/** Many lines that only mention an error, as the names of tests do, must not take the room of those that report one. */
function withoutMentions(errors: Line[]): Line[] {
  const mentions = new Set(errors.filter(({ head }) => !isReport(head) && !hasLocation(head)));
  if (mentions.size <= MAX_MENTIONS || mentions.size === errors.length) return errors;
  // They compete with the other unusual lines, unless they stand for a group that was cut.
  for (const line of mentions) line.rank = line.note ? RANK.detail : 0;
  return errors.filter((line) => !mentions.has(line));
}

function nameFailures(sheet: Sheet, errors: Line[]): void {
  const certain = /^\W{0,8}(?:FAIL(?:ED)?\b|not ok)|\bFAILED$|: (?:fatal )?error\b/;
  const failed = sheet.run.exitCode !== 0 && sheet.run.exitCode !== null;
  for (const { head } of errors)
    if (!isTotal(head) && !NO_ID.test(head) && (failed || certain.test(head))) sheet.failures.add(stable(head));
}

function keepTotals(sheet: Sheet, lines: Line[], { groups }: Templates): void {
  const totals = lines.filter((line) => !groups.has(line) && isTotal(line.head));
  sheet.keep(totals.slice(-4), RANK.total);
}

/** Keeps the lines that follow no pattern, the most telling first, and returns those that break one. */
function keepUnusual(sheet: Sheet, { groups, outliers }: Templates): Line[] {
  const isRegular = (line: Line | undefined): boolean =>
    !!line && (groups.has(line) || !!line.cut?.endsWith('.passed'));
  const size = sheet.lines.length;
  const scored = sheet
    .open()
    .filter((line) => !groups.has(line) || outliers.has(line) || isScarce(line, groups, size))
    .map((line) => {
      const around = [-2, -1, 1, 2].filter((offset) => isRegular(sheet.lines[line.index + offset])).length;
      const breaks = outliers.has(line) || (!groups.has(line) && around >= 2);
      const signs =
        2 * Number(isWarning(line.head)) + Number(hasLocation(line.head) || isError(line.head)) + 2 * Number(breaks);
      const edge = line.index >= size - RAW_TAIL ? 2 : Number(line.index < RAW_HEAD);
      const lateness = sheet.failed ? line.index / size : -line.index / size;
      return { line, breaks, signs, score: signs + edge + lateness / 2 - 2 * Number(groups.has(line) && !breaks) };
    })
    .sort((a, b) => b.score - a.score);
  const limit = sheet.limit('general.other') / (sheet.failed ? 1 : 2);
  const shown = new Set<string>();
  const odd: Line[] = [];
  for (const { line, breaks, signs } of scored) {
    if (shown.has(line.head) && sheet.limit('general.repeats') < 2) sheet.cut(line, 'general.repeats');
    else if (shown.size >= limit) {
      if (!groups.has(line)) sheet.cut(line, 'general.other');
    } else {
      shown.add(line.head);
      sheet.keep(line, signs >= 2 ? RANK.odd : RANK.detail);
      if (breaks) odd.push(line);
    }
  }
  return odd;
}

/** A pattern of a few lines among very many is more likely a list of findings than noise. */
function isScarce(line: Line, groups: Templates['groups'], size: number): boolean {
  const alike = groups.get(line)?.length ?? 0;
  return alike <= 12 && alike <= size / 25 && (isWarning(line.head) || hasLocation(line.head) || alike <= size / 50);
}

function keepEnds(sheet: Sheet, lines: Line[], head: number, tail: number): void {
  const filled = lines.filter((line) => line.head);
  for (const line of filled.slice(0, head)) sheet.restore(line, RANK.detail);
  for (const line of filled.slice(-tail)) sheet.restore(line, RANK.odd);
  sheet.keep(filled.slice(-1), RANK.total);
}

/** Of each pattern, shows an example and the count. Once a tool's filter has the gist, only warnings get one. */
function foldRepeats(sheet: Sheet, { groups }: Templates, gistKnown: boolean): void {
  const limit = sheet.limit('general.repeats');
  const warns = (group: Line[]): boolean => isWarning(group[0]?.head ?? '');
  const patterns = [...new Set(groups.values())].sort(
    (a, b) => Number(warns(b)) - Number(warns(a)) || b.length - a.length,
  );
  for (const [place, group] of patterns.entries()) {
    const wanted = limit > 1 || (place < MAX_EXAMPLES && (!gistKnown || warns(group)));
    if (wanted) sheet.keep(group.slice(0, limit), warns(group) ? RANK.detail : RANK.sample);
    const folded = group.filter(isOpen);
    sheet.cut(folded, 'general.repeats');
    const example = group.find((line, at) => line.rank > 0 && !group[at + 1]?.rank);
    if (example && folded.length > 1) example.note ??= `+${folded.length} like this`;
  }
  sheet.cut(sheet.open(), 'general.other');
}
