import { groupBy, indentWidth, type Line } from './output-lines.js';

/** A template needs at least this many lines. */
export const MIN_TEMPLATE_LINES = 5;
const MAX_TOKENS = 40;
const TOKEN = /[^\s"',;=()[\]{}<>|]+/g;
const MAX_UNKNOWN_WORDS = 3;

export interface Templates {
  /** Maps each line that matches a template to all the lines of that template. */
  groups: Map<Line, Line[]>;
  /** Lines that match a template but have one unusual value. */
  outliers: Set<Line>;
}

/** The line with each number, path and identifier replaced by a mark. */
export function generaliseLine(text: string): string {
  return tokenize(text).map(generalise).join(' ');
}

/**
 * Groups lines by template. Words that are frequent in the output are a template's fixed part, and the others its
 * wildcards. So a line with a rare word where the others have a frequent one matches no template.
 */
export function findTemplates(lines: Line[]): Templates {
  const tokens = new Map(lines.map((line) => [line, tokenize(line.head)]));
  const shapes = new Map(lines.map((line) => [line, (tokens.get(line) ?? []).map(generalise)]));
  const frequency = new Map<string, number>();
  for (const words of shapes.values())
    for (const word of new Set(words)) frequency.set(word, (frequency.get(word) ?? 0) + 1);

  const templates: Templates = { groups: new Map(), outliers: new Set() };
  // Broad templates first. Each pass treats fewer words as wildcards, and the last treats none.
  let left = lines;
  for (const minFrequency of new Set([Math.max(8, lines.length / 8), Math.max(8, lines.length / 40), 8, 0])) {
    const templateKey = (line: Line): string => {
      const words = shapes.get(line) ?? [];
      const blanked = words.map((word) => (word === '#' || (frequency.get(word) ?? 0) >= minFrequency ? word : '?'));
      const unknown = blanked.filter((word) => word === '?').length;
      const fixed = blanked.filter((word) => word !== '?' && word !== '#').length;
      const fits = unknown === 0 || (fixed > 0 && unknown <= MAX_UNKNOWN_WORDS && unknown <= words.length / 2);
      return fits ? `${Math.min(indentWidth(line), 1)} ${blanked.join(' ')}` : `${line.index}`;
    };
    for (const [key, group] of groupBy(left, templateKey)) {
      if (group.length < (key.includes('?') ? 2 * MIN_TEMPLATE_LINES : MIN_TEMPLATE_LINES)) continue;
      for (const line of group) templates.groups.set(line, group);
      for (const line of findOutliers(group, tokens)) templates.outliers.add(line);
    }
    left = left.filter((line) => !templates.groups.has(line));
  }
  return templates;
}

function tokenize(text: string): string[] {
  // Leading punctuation, as in `== name ==`, counts as a token.
  const opening = /^\s*([=>|[]{2,})/.exec(text)?.slice(1) ?? [];
  return [...opening, ...(text.match(TOKEN) ?? [])].slice(0, MAX_TOKENS);
}

function generalise(token: string): string {
  return /\d|\w[./_:\\]\w|::|^\.?\/|\/$|[a-z][A-Z]/.test(token) ? '#' : token.replace(/(.)\1{2,}/g, '$1');
}

/** Lines with a rare value in a column of few values, or a number far above the others of its column. */
function findOutliers(group: Line[], tokens: Map<Line, string[]>): Line[] {
  const [first] = group;
  if (!first || group.length < 2 * MIN_TEMPLATE_LINES) return [];
  const few = Math.min(5, Math.ceil(group.length / 20));
  return (tokens.get(first) ?? []).flatMap((_, column) => {
    const cell = (line: Line): string => tokens.get(line)?.[column] ?? '';
    // Times and dates are never outliers.
    if (/\d:\d\d|\d-\d\d-\d/.test(cell(first))) return [];
    const values = [...groupBy(group, cell).values()];
    const rare = values.filter((same) => same.length <= few).flat();
    if (rare.length <= 2 * few && values.length <= 4 + rare.length && rare.length > 0) return rare;
    const parseSize = (line: Line): number => Number(/^\d{1,12}(?:\.\d+)?(?=[a-zA-Z%]{0,2}$)/.exec(cell(line))?.[0]);
    const sizes = Float64Array.from(group, parseSize).sort();
    const usual = sizes[Math.floor(group.length * 0.9) - 1] ?? 0;
    const large = usual > 0 ? group.filter((line) => parseSize(line) > 10 * usual) : [];
    return large.length <= few ? large : [];
  });
}
