import { keepContext, keepHeadings, keepLocations } from './context.js';
import { groupBy, isUndecided, RANK, type Line, type OutputLines } from './output-lines.js';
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
  normaliseMessage,
} from './signals.js';
import { findTemplates, generaliseLine, MIN_TEMPLATE_LINES, type Templates } from './templates.js';

const RAW_HEAD = 5;
const RAW_TAIL = 15;
const MAX_EXAMPLES = 8;
const MAX_MENTIONS = 15;
const LOGGED =
  /^\W{0,2}(?:\d{2,4}[-/:]\d\d|\w{3} +\d+ \d\d:|[EWIF]\d{4} |\d+\.\d+\.\d+\.\d+ )|^\{"|^(?:time|ts|level)=/;
const FINDING = /^[\w./@-]{1,200}\.[a-zA-Z]\w{0,9}(?::\d+(?::\d+)?:?|\(\d+,\d+\):) +\S/;
const NO_ID = /^\s*(?:Traceback \(|The above exception|During handling|hint:|throw |raise )/;
const QUIET_LEVEL = /^.{0,60}\b(?:DEBUG|TRACE|INFO)\b|\blevel"?[=:] ?"?(?:debug|trace|info)/;

/** Decides the lines that no tool filter did. It keeps errors with their context, totals and unusual lines. */
export function applyGeneralFilter(output: OutputLines): void {
  const hasErrors = output.lines.some((line) => line.rank === RANK.error);
  const shown = output.lines.some((line) => line.rank > 0);
  const hasTotals = output.lines.some((line) => line.rank === RANK.total);
  for (const line of output.undecided()) if (isDecoration(line.head)) output.cut(line, 'general.blank');
  const passes = output.undecided().filter((line) => isPass(line.head) && !isTotal(line.head));
  if (passes.length >= MIN_TEMPLATE_LINES) output.cut(passes, 'general.passed');

  const lines = output.undecided();
  const templates = findTemplates(lines);
  const errors = demoteMentions(keepErrors(output, lines, templates));
  if (output.failures.size === 0) recordFailures(output, errors);
  keepContext(output, errors, templates);
  for (const line of lines) if (line.hint) output.keep(line, line.hint);
  const totals = lines.filter((line) => !templates.groups.has(line) && isTotal(line.head));
  output.keep(totals.slice(-4), RANK.total);
  const unusual = keepUnusual(output, templates);
  keepHeadings(output, [...errors, ...unusual]);
  const keptSingles = lines.filter((line) => line.rank > 0 && !templates.groups.has(line));
  keepLocations(output, keptSingles);
  if (output.run.exitCode !== 0 && !hasErrors && errors.length === 0)
    keepEnds(output, output.lines, unusual.length > 0 ? 2 : RAW_HEAD, unusual.length > 0 ? 5 : RAW_TAIL);
  else if (!hasTotals && !hasErrors) keepEnds(output, lines.length > 0 || shown ? lines : output.lines, 1, 3);
  collapseRepeats(output, templates, hasErrors || hasTotals);
}

function keepErrors(output: OutputLines, lines: Line[], { groups }: Templates): Line[] {
  const isRoutine = (line: Line): boolean => groups.has(line) && QUIET_LEVEL.test(line.head);
  // If the command failed, any line that starts with `file:line` counts as an error.
  const isFinding = ({ head }: Line): boolean =>
    !!output.run.exitCode && FINDING.test(head) && !/\b(?:warning|note|info)\b/i.test(head);
  const found = lines.filter(
    (line) =>
      !isFrame(line.head) &&
      !isExcerpt(line.head) &&
      (isError(line.head) || isFinding(line)) &&
      !isRoutine(line) &&
      !line.head.startsWith('+ '),
  );
  const kept: Line[] = [];
  const limit = output.limit('general.errors');
  for (const alike of groupBy(found, (line) => generaliseLine(line.head)).values()) {
    // Repeats in a log are one event, so few are shown. A checker's repeats each name a new location.
    const distinct = [...groupBy(alike, (line) => normaliseMessage(line.head)).values()].flatMap((same) => {
      const repeated = same.length > 3 && same.every((line) => LOGGED.test(line.head) || line.head === same[0]?.head);
      return repeated ? same.filter((_, at) => at < limit / 10 || at === same.length - 1) : same.slice(0, limit / 2);
    });
    const shown = distinct.sort((a, b) => a.index - b.index).slice(0, limit);
    for (const [at, line] of shown.entries()) output.keep(line, at < 3 ? RANK.error : RANK.context);
    output.cut(alike, 'general.errors');
    const last = shown.at(-1);
    if (last && alike.length > shown.length) last.note = `+${alike.length - shown.length} like this`;
    kept.push(...shown.slice(0, 1000));
  }
  return kept.sort((a, b) => a.index - b.index);
}

/** Demotes lines that only mention an error, as test names do, if there are enough to displace real errors. */
function demoteMentions(errors: Line[]): Line[] {
  const mentions = new Set(errors.filter(({ head }) => !isReport(head) && !hasLocation(head)));
  if (mentions.size <= MAX_MENTIONS || mentions.size === errors.length) return errors;
  // Rank 0 hands a line to `keepUnusual`. A line with a "+N like this" note stays.
  for (const line of mentions) line.rank = line.note ? RANK.detail : 0;
  return errors.filter((line) => !mentions.has(line));
}

function recordFailures(output: OutputLines, errors: Line[]): void {
  const certain = /^\W{0,8}(?:FAIL(?:ED)?\b|not ok)|\bFAILED$|: (?:fatal )?error\b/;
  const failed = Boolean(output.run.exitCode);
  for (const { head } of errors)
    if (!isTotal(head) && !NO_ID.test(head) && (failed || certain.test(head)))
      output.failures.add(normaliseMessage(head));
}

/** Keeps the best-scoring lines that match no template. Returns those that are outliers or interrupt repeated lines. */
function keepUnusual(output: OutputLines, { groups, outliers }: Templates): Line[] {
  const isRegular = (line: Line | undefined): boolean =>
    !!line && (groups.has(line) || !!line.cut?.endsWith('.passed'));
  const size = output.lines.length;
  const scored = output
    .undecided()
    .filter((line) => !groups.has(line) || outliers.has(line) || isScarce(line, groups, size))
    .map((line) => {
      const around = [-2, -1, 1, 2].filter((offset) => isRegular(output.lines[line.index + offset])).length;
      const breaks = outliers.has(line) || (!groups.has(line) && around >= 2);
      const signs =
        2 * Number(isWarning(line.head)) + Number(hasLocation(line.head) || isError(line.head)) + 2 * Number(breaks);
      const edge = line.index >= size - RAW_TAIL ? 2 : Number(line.index < RAW_HEAD);
      const positionBonus = output.failed ? line.index / size : -line.index / size;
      return { line, breaks, signs, score: signs + edge + positionBonus / 2 - 2 * Number(groups.has(line) && !breaks) };
    })
    .sort((a, b) => b.score - a.score);
  const limit = output.limit('general.other') / (output.failed ? 1 : 2);
  const shown = new Set<string>();
  const unusual: Line[] = [];
  for (const { line, breaks, signs } of scored) {
    if (shown.has(line.head) && output.limit('general.repeats') < 2) output.cut(line, 'general.repeats');
    else if (shown.size >= limit) {
      if (!groups.has(line)) output.cut(line, 'general.other');
    } else {
      shown.add(line.head);
      output.keep(line, signs >= 2 ? RANK.unusual : RANK.detail);
      if (breaks) unusual.push(line);
    }
  }
  return unusual;
}

/** A template with only a few lines in a long output is more likely a list of findings than noise. */
function isScarce(line: Line, groups: Templates['groups'], size: number): boolean {
  const alike = groups.get(line)?.length ?? 0;
  return alike <= 12 && alike <= size / 25 && (isWarning(line.head) || hasLocation(line.head) || alike <= size / 50);
}

function keepEnds(output: OutputLines, lines: Line[], head: number, tail: number): void {
  const filled = lines.filter((line) => line.head);
  for (const line of filled.slice(0, head)) output.restore(line, RANK.detail);
  for (const line of filled.slice(-tail)) output.restore(line, RANK.unusual);
  output.keep(filled.slice(-1), RANK.total);
}

/** Shows an example and a count for each template. If a tool filter found errors or totals, only warnings get one. */
function collapseRepeats(output: OutputLines, { groups }: Templates, hasErrorsOrTotals: boolean): void {
  const limit = output.limit('general.repeats');
  const warns = (group: Line[]): boolean => isWarning(group[0]?.head ?? '');
  const templates = [...new Set(groups.values())].sort(
    (a, b) => Number(warns(b)) - Number(warns(a)) || b.length - a.length,
  );
  for (const [position, group] of templates.entries()) {
    const wanted = limit > 1 || (position < MAX_EXAMPLES && (!hasErrorsOrTotals || warns(group)));
    if (wanted) output.keep(group.slice(0, limit), warns(group) ? RANK.detail : RANK.sample);
    const omitted = group.filter(isUndecided);
    output.cut(omitted, 'general.repeats');
    const example = group.find((line, at) => line.rank > 0 && !group[at + 1]?.rank);
    if (example && omitted.length > 1) example.note ??= `+${omitted.length} like this`;
  }
  output.cut(output.undecided(), 'general.other');
}
