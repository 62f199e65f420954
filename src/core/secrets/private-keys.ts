/** A key's lines are recognised as base64, so prefixes added by a log, `grep` or a diff do not matter. */
import { isRandom } from './looks.js';
import { lineBefore, matchAt, type Span } from './span.js';

/** A header or footer, PuTTY's header, or the first bytes of a key in OpenSSH's, PKCS #1's, PKCS #8's or SEC 1's format. */
const KEY_MARKER =
  /(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+|(b3BlbnNzaC1rZXktdjE|MII[\w+/]{3}IBA(?:AK[BC]|DANBg)|MIGHAgEAMBMG|MHcCAQEEI|MC4CAQAwBQYDK2V)/g;
const BASE64_RUN = /\\[nrt]|(?:[A-Za-z\d+/=]|\\\/){16,}/g;
/** Empty lines do not count. */
const LINE_BREAK = /(?:\n|\\n)(?:\s|\\[nr])*/g;
const FOOTER = /-{4,5} ?END /;
/** The last line, which may be too short to tell from a word. */
const SHORT_LINE = /(?<=^|[^\w+/\\]|\\[nt])[A-Za-z\d+/]{2,80}={0,2}(?=(?:\\r)?\\n|["',; +|│]{0,4}\r?\n| -{4})/g;
/** A word that is valid base64: its length is a multiple of four. */
const PADDED_WORD = /(?<=[^\w+/\\]|\\[nt])(?:[A-Za-z\d+/]{4})+(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?(?![\w+/=])/g;
const CUT_LINE = /(?<![A-Za-z\d])[A-Za-z\d+/]{2,39}={0,2}(?=\r?\n|\\[nr]|["'…]|$)/y;
const MIN_FULL_LINE = 60;
/** How far apart two lines of a key may be, and how much of a key is looked for before a lone footer. */
const [MAX_GAP, MAX_KEY_LENGTH] = [400, 8000];

/** The body of each private key, even when its start or its end was cut off. */
export function findPrivateKeys(text: string): Span[] {
  const spans: Span[] = [];
  let done = 0;
  for (let match = matchAt(KEY_MARKER, text, 0); match; match = matchAt(KEY_MARKER, text, done)) {
    const [edge, word, opening] = match;
    const after = match.index + edge.length;
    const start = opening ? match.index : after;
    const pieces = word === 'END' ? findLinesBefore(text, done, match.index) : findLinesAfter(text, start);
    const [first, last] = [pieces[0], pieces.at(-1)];
    if (first && last) spans.push({ start: word === 'END' ? first.start : start, end: last.end, pieces });
    done = Math.max(after, last?.end ?? 0);
  }
  return spans;
}

function findLinesAfter(text: string, start: number): Span[] {
  const pieces: Span[] = [];
  let end = start;
  for (let run = nextRun(text, end); run; run = nextRun(text, end)) {
    // Headers such as `Proc-Type` and an empty line may come first.
    const gap = text.slice(end, run.start);
    if (FOOTER.test(gap) || countBreaks(gap) > (pieces.length === 0 ? 5 : 2)) break;
    pieces.push(run, ...findShortLines(text, end, pieces.length === 0 ? end : run.start));
    end = run.end;
  }
  const rest = text.slice(end, end + MAX_GAP);
  const footer = rest.search(FOOTER);
  if (pieces.length > 0 && footer >= 0 && countBreaks(rest.slice(0, footer)) <= 4)
    pieces.push(...findLastLine(text, start, end, end + footer));
  const last = pieces.at(-1);
  if (last && footer < 0) pieces.push(...findCutLine(text, last));
  return pieces.sort((a, b) => a.start - b.start);
}

/** The lines of a key that end at a footer, when no header came before them. */
function findLinesBefore(text: string, limit: number, footer: number): Span[] {
  let pieces: Span[] = [];
  for (let at = Math.max(limit, footer - MAX_KEY_LENGTH); at < footer;) {
    const run = nextRun(text, at);
    if (run && run.start >= footer) break;
    const found = run ? findLinesAfter(text, run.start) : [];
    if (found.length > 0) pieces = found;
    at = found.at(-1)?.end ?? at + MAX_GAP;
  }
  const end = pieces.at(-1)?.end ?? footer;
  return end < footer && countBreaks(text.slice(end, footer)) <= 2 ? pieces : [];
}

/** The next run of base64 within `MAX_GAP`. Skips a path or a hash in a line's prefix. */
function nextRun(text: string, from: number): Span | undefined {
  const ahead = text.slice(from, from + MAX_GAP + 64);
  for (let match = matchAt(BASE64_RUN, ahead, 0); match && match.index < MAX_GAP; match = BASE64_RUN.exec(ahead)) {
    const [run] = match;
    if (!isKeyLine(run, ahead.slice(BASE64_RUN.lastIndex, BASE64_RUN.lastIndex + 2))) continue;
    const start = from + match.index;
    const end = start + (matchAt(BASE64_RUN, text, start)?.[0].length ?? 0);
    // The plus sign of a diff.
    return { start: start + Number(run.startsWith('+') && text[start - 1] === '\n'), end };
  }
  return undefined;
}

/** Random characters can spell words and slashes, so a long run counts unless what follows it continues a path or a call. */
function isKeyLine(run: string, next: string): boolean {
  if (!/[A-Z]/.test(run) || !/[a-z]|A{8}/.test(run)) return false;
  const isInName = /^(?:[.:_(]|-\w)/.test(next);
  const capitals = run.replace(/[^A-Z]/g, '').length;
  return isRandom(run) || /^[^/]{40}|A{8}/.test(run) || (!isInName && (run.length >= 40 || capitals > run.length / 4));
}

/** Where more text follows it on its line, the last line is the base64 that no earlier line had beside it. */
function findLastLine(text: string, start: number, from: number, footer: number): Span[] {
  const endingLines = findShortLines(text, from, footer + 5);
  const earlier = text.slice(start, from);
  const others = [...text.slice(from, footer).matchAll(PADDED_WORD)]
    .filter(({ 0: word }) => /[a-z]/.test(word) && /[A-Z]/.test(word) && !earlier.includes(word))
    .map(({ 0: word, index }) => ({ start: from + index, end: from + index + word.length }));
  return [...endingLines, ...others.filter((other) => !endingLines.some(({ end }) => end === other.end))];
}

/** With no footer, a short last line is known by standing right below a full one, and by not being a word. */
function findCutLine(text: string, above: Span): Span[] {
  const lineBreak = text.slice(above.end, above.end + MAX_GAP).search(/\n|\\n/);
  if (above.end - above.start < MIN_FULL_LINE || lineBreak < 0) return [];
  const lineStart = above.end + lineBreak + (text[above.end + lineBreak] === '\n' ? 1 : 2);
  const start = lineStart + lineBefore(text, above.start, MAX_GAP).length;
  const line = matchAt(CUT_LINE, text, start)?.[0];
  const isBelow = line !== undefined && !text.slice(lineStart, start).includes('\n');
  return isBelow && !/^(?:[A-Z]?[a-z]+|[A-Z]+|\d+)$/.test(line) ? [{ start, end: start + line.length }] : [];
}

function findShortLines(text: string, from: number, to: number): Span[] {
  const gap = text.slice(from, to);
  const firstBreak = gap.search(/\s|\\n/);
  return [...gap.matchAll(SHORT_LINE)]
    .filter(({ index }) => index > firstBreak)
    .map(({ 0: line, index }) => ({ start: from + index, end: from + index + line.length }));
}

function countBreaks(text: string): number {
  return text.match(LINE_BREAK)?.length ?? 0;
}
