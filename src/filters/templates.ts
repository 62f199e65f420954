import { groupBy, indentOf, type Line } from './sheet.js';

/** So many lines of one form make a pattern. */
export const PATTERN_LINES = 5;
const MAX_TOKENS = 40;
const TOKEN = /[^\s"',;=()[\]{}<>|]+/g;
const MAX_UNKNOWN_WORDS = 3;

export interface Templates {
  /** For each line that follows a pattern, all the lines that do. */
  groups: Map<Line, Line[]>;
  /** Lines that follow a pattern but for one value that stands out. */
  outliers: Set<Line>;
}

/** The line with each number, path and identifier replaced by a mark. */
export function shapeOf(text: string): string {
  return tokensOf(text).map(generalised).join(' ');
}

/**
 * Finds the patterns that lines follow. Words that are frequent in the output are a pattern's fixed part, and the
 * others its blanks. So a line with a rare word where the others have a frequent one matches no pattern.
 */
export function templatesOf(lines: Line[]): Templates {
  const tokens = new Map(lines.map((line) => [line, tokensOf(line.head)]));
  const shapes = new Map(lines.map((line) => [line, (tokens.get(line) ?? []).map(generalised)]));
  const frequency = new Map<string, number>();
  for (const words of shapes.values())
    for (const word of new Set(words)) frequency.set(word, (frequency.get(word) ?? 0) + 1);

  const templates: Templates = { groups: new Map(), outliers: new Set() };
  // Broad patterns first. Each pass calls fewer words rare, and the last none.
  let left = lines;
  for (const least of new Set([Math.max(8, lines.length / 8), Math.max(8, lines.length / 40), 8, 0])) {
    const keyOf = (line: Line): string => {
      const words = shapes.get(line) ?? [];
      const blanked = words.map((word) => (word === '#' || (frequency.get(word) ?? 0) >= least ? word : '?'));
      const unknown = blanked.filter((word) => word === '?').length;
      const fixed = blanked.filter((word) => word !== '?' && word !== '#').length;
      const fits = unknown === 0 || (fixed > 0 && unknown <= MAX_UNKNOWN_WORDS && unknown <= words.length / 2);
      return fits ? `${Math.min(indentOf(line), 1)} ${blanked.join(' ')}` : `${line.index}`;
    };
    for (const [key, group] of groupBy(left, keyOf)) {
      if (group.length < (key.includes('?') ? 2 * PATTERN_LINES : PATTERN_LINES)) continue;
      for (const line of group) templates.groups.set(line, group);
      for (const line of outliersOf(group, tokens)) templates.outliers.add(line);
    }
    left = left.filter((line) => !templates.groups.has(line));
  }
  return templates;
}

function tokensOf(text: string): string[] {
  // Marks that open a line, as in `== name ==`, are as much its form as a word is.
  const opening = /^\s*([=>|[]{2,})/.exec(text)?.slice(1) ?? [];
  return [...opening, ...(text.match(TOKEN) ?? [])].slice(0, MAX_TOKENS);
}

function generalised(token: string): string {
  return /\d|\w[./_:\\]\w|::|^\.?\/|\/$|[a-z][A-Z]/.test(token) ? '#' : token.replace(/(.)\1{2,}/g, '$1');
}

/** Lines with a rare value in a column of few values, or a number far above the others of its column. */
function outliersOf(group: Line[], tokens: Map<Line, string[]>): Line[] {
  const [first] = group;
  if (!first || group.length < 2 * PATTERN_LINES) return [];
  const few = Math.min(5, Math.ceil(group.length / 20));
  return (tokens.get(first) ?? []).flatMap((_, column) => {
    const valueOf = (line: Line): string => tokens.get(line)?.[column] ?? '';
    // A clock passes through values that say nothing.
    if (/\d:\d\d|\d-\d\d-\d/.test(valueOf(first))) return [];
    const values = [...groupBy(group, valueOf).values()];
    const rare = values.filter((same) => same.length <= few).flat();
    if (rare.length <= 2 * few && values.length <= 4 + rare.length && rare.length > 0) return rare;
    const sizeOf = (line: Line): number => Number(/^\d{1,12}(?:\.\d+)?(?=[a-zA-Z%]{0,2}$)/.exec(valueOf(line))?.[0]);
    const sizes = Float64Array.from(group, sizeOf).sort();
    const usual = sizes[Math.floor(group.length * 0.9) - 1] ?? 0;
    const large = usual > 0 ? group.filter((line) => sizeOf(line) > 10 * usual) : [];
    return large.length <= few ? large : [];
  });
}
