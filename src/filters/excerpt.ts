import { clip, byteLength } from '../core/tokens.js';

export interface Excerpt {
  /** Lines of the output, in their order. */
  lines: string[];
  /** The number of non-blank lines in the whole output. */
  total: number;
}

const LINE_BYTES = 240;
const CAUSE =
  /\w(?:Error|Exception)\b|\b(?:error|fatal|panic)(?:\[\w+\]| \w+\d)?:|\bE(?:CONN|ADDR|NO|ACC|PERM|TIMED|PIPE|RESOLVE|RR_|_)[A-Z_]*\b|\bpanicked\b|^E {2,}|:\d+ +error |Cannot find module|\b(?:command not found|No such file|denied|refused|timed out|undefined reference|CONFLICT)\b|\[rejected\]|\b(?:ERROR|FATAL|Error)\b/;
const TROUBLE = /\b(?:fail(?:ed|ure|ing|s)?|errors?|not ok|cannot|unable|expected|missing|invalid)\b|[✖✗×●]|!==/i;
const HARMLESS = /\b0 (?:fail|error)|\b(?:fail|errors?|failures):? 0\b|^\s*(?:ok\b|✔|✓|PASS)|\b(?:PASSED|ok)$|^\s*at\s/;
const LIBRARY_FRAME = /^\s+at .*(?:node:|node_modules)/;
const TOTALS = /\b\d+ (?:passed|failed|passing|failing|errors?|problems?)\b|^(?:#|ℹ) (?:pass|fail) \d/;

/** Picks the most useful lines that fit in `bytes`: causes of failure, then totals, the end and the start. */
export function buildExcerpt(output: string, bytes: number): Excerpt {
  const lines = output
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => clip(line.trimEnd(), LINE_BYTES));
  if (lines.reduce((sum, line) => sum + byteLength(line) + 1, 0) <= bytes) return { lines, total: lines.length };

  const scores = lines.map(scoreLine);
  const ranked = lines
    .map((line, index) => {
      const explains = (scores[index - 1] ?? 0) >= 4 || (scores[index - 2] ?? 0) >= 4 ? 2.5 : 0;
      const edge = index >= lines.length - 2 ? 2 : Number(index < 2);
      return { line, index, rank: Math.max(scores[index] ?? 0, explains, edge) };
    })
    .sort((a, b) => b.rank - a.rank || a.index - b.index);
  const shapes = new Set<string>();
  const kept: typeof ranked = [];
  let room = bytes;
  for (const each of ranked) {
    const shape = each.line.replace(/\d+/g, '0').trim();
    if (room < 20) break;
    if (each.rank === 0 && LIBRARY_FRAME.test(each.line)) continue;
    if (shapes.has(shape) || byteLength(each.line) >= room) continue;
    shapes.add(shape);
    kept.push(each);
    room -= byteLength(each.line) + 1;
  }
  return { lines: kept.sort((a, b) => a.index - b.index).map((each) => each.line), total: lines.length };
}

/** The one line that best says why a command failed. */
export function findHeadline(output: string): string {
  let best = { line: '', score: -1 };
  for (const whole of output.split('\n')) {
    const line = clip(whole.trim(), LINE_BYTES);
    const score = line ? scoreLine(line) : -2;
    // If no line shows a failure, the last one is the likeliest cause.
    if (score > best.score || (score === 0 && best.score === 0)) best = { line, score };
    if (score === 5) break;
  }
  return best.line;
}

/** Whether any line mentions an error or a failure. */
export function mentionsError(output: string): boolean {
  return findErrorLines(output).next().done === false;
}

export function* findErrorLines(output: string): Generator<string, void> {
  for (const whole of output.split('\n')) {
    const line = whole.slice(0, LINE_BYTES);
    if ((CAUSE.test(line) || TROUBLE.test(line)) && !HARMLESS.test(line)) yield whole;
  }
}

/** 5 for a cause with its message, 4 for a bare cause, 3 for totals or a mention of failure, else 0. */
function scoreLine(line: string): number {
  if (TOTALS.test(line)) return 3;
  if (HARMLESS.test(line) || !/\p{L}{2}/u.test(line)) return 0;
  if (CAUSE.test(line)) return /[:\]] +[^\s|]/.test(line) && !/^\s*(?:throw|raise)\b/.test(line) ? 5 : 4;
  return TROUBLE.test(line) ? 3 : 0;
}
