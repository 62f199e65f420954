/** Finds values that are not next to their name: in a `name` and `value` pair, or in a table's column. */
import { isSecret } from './judge.js';
import { isHash } from './looks.js';
import type { Name } from './names.js';
import { lineBefore, matchAt } from './span.js';
import { looksLikeSecret, readValue, type Value } from './value.js';

const VALUE_LABEL =
  /(?:(?:value|default|secret-?string)\\?["']?[ \t]{0,20}(?:=>|[:=>])[ \t]{0,20}|(?:--value|--body|--secret-string| -b)[ =]|<string>)/i;
/** The name is itself the value of a label such as `name`, a block's title, or the argument of `set`. */
const NAMED =
  /(?:(?:name|key|variable|output|id|\bset)\\?["']?[ \t]*(?:=>|[:=> ])[ \t]*\\?["']?[\w./:-]*|^\s*\\?["'])$/i;
const NEXT_PAIR = /\b(?:name|key|variable)\\?["']?[ \t]*[:=>]|\}|\/>|\n\s*\n|\n\s*- /i;
const VALUE_FIRST =
  /value\\?["']?\s?[:=]\s?(?=\\?["'][^"'\n]{6,200}["'],?\s{1,40}\\?["']?(?:name|key)\\?["']?\s?[:=]\s?\\?["']$)/i;
const ELEMENT_TEXT = /["'](?: [\w:]{1,20}="[^"\n]{0,40}"){0,3}>(?=[^<\s]{6,300}<\/)/y;
const MAX_DISTANCE = 200;
const MAX_ROWS = 200;
const CELL_GAP = / ?[|│] ?|\t| {2,}|,(?=\S)/;

export function findPaired(text: string, name: Name): Value | undefined {
  if (!NAMED.test(lineBefore(text, name.start, 60))) return undefined;
  const at = findValueAfter(text, name) ?? findValueBefore(text, name);
  if (at === undefined) return undefined;
  const value = readValue(text, at);
  // `{key: "a", value: "b"}` is a pair of its own, whose name is "a".
  if (/^keys?$/i.test(name.text)) return undefined;
  const isLiteral = /^[^\sA-Z]+$/.test(value.text) && name.kind === 'password' && !/[._]/.test(value.text);
  const isPlain = isLiteral && isSecret(text, name, ': ', { ...value, quoted: true });
  const kind = name.kind === 'token' && /^[A-Z\d_]+$/.test(name.text) ? 'password' : name.kind;
  return isPlain || looksLikeSecret(value.text, kind) ? value : undefined;
}

/** The cells under a heading such as `password`, in a table or a CSV file. */
export function findInColumn(text: string, name: Name): Value[] {
  if (!/^(?: {0,40}[|│]|\t| {2}|,\w|\r?\n)/.test(text.slice(name.end, name.end + 41)) || name.kind === 'maybe')
    return [];
  const lineStart = name.start - lineBefore(text, name.start, MAX_DISTANCE).length;
  const heading = readLine(text, lineStart);
  const headings = heading.trim().split(CELL_GAP);
  if (headings.length < 2 || !/^[\w\s|│,-]+$/.test(heading)) return [];
  const column = text.slice(lineStart, name.end).trimStart().split(CELL_GAP).length - 1;
  const found: Value[] = [];
  let start = lineStart + heading.length + 1;
  for (let row = 0; row < MAX_ROWS && start < text.length; row++) {
    const line = readLine(text, start);
    const cells = line.trim().split(CELL_GAP);
    if (!/^[\s|│:+=─┼├┤-]+$/.test(line)) {
      const cell = cells[column]?.trim().replace(/^[`"]|[`"]$/g, '') ?? '';
      if (cells.length !== headings.length || !looksLikeSecret(cell, name.kind)) break;
      const at = start + line.lastIndexOf(cell);
      if (!isHash(cell) || cell.length >= 20)
        found.push({ start: at, end: at + cell.length, text: cell, quoted: false });
    }
    start += line.length + 1;
  }
  return found;
}

function findValueAfter(text: string, name: Name): number | undefined {
  const element = matchAt(ELEMENT_TEXT, text, name.end);
  if (element) return name.end + element[0].length;
  const ahead = text.slice(name.end, name.end + MAX_DISTANCE);
  const label = VALUE_LABEL.exec(ahead);
  if (!label || NEXT_PAIR.test(ahead.slice(0, label.index).replace(/^<\/\w+>/, ''))) return undefined;
  return name.end + label.index + label[0].length;
}

function findValueBefore(text: string, name: Name): number | undefined {
  const from = Math.max(0, name.start - MAX_DISTANCE - 60);
  const label = VALUE_FIRST.exec(text.slice(from, name.start));
  return label ? from + label.index + label[0].length : undefined;
}

function readLine(text: string, start: number): string {
  return text.slice(start, start + 2 * MAX_DISTANCE).split('\n', 1)[0] as string;
}
