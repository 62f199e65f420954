import { isPlaceholder } from './looks.js';
import { matchAt, type Span } from './span.js';

/** A secret that is known by its place after a cue, such as a program's name. */
export interface Rule {
  /** In small letters, and of three characters or more. Each matches in any case. */
  cues: string[];
  /** Sticky, and tried at the end of the cue. Its only group is the secret, perhaps in quotes, and ends the match. */
  pattern: RegExp;
  /** For a list: sticky, and tried after `pattern` for as long as it matches. It has the group then. */
  each?: RegExp;
  /** Without it, all but a placeholder is a secret. */
  accepts?: (value: string) => boolean;
  /** The cue is the start of the secret, and `pattern` matches the rest. */
  isPrefix?: boolean;
}

interface Table {
  isEnding: Uint8Array;
  byEnding: Map<number, { cue: string; rule: Rule }[]>;
}

const HASHES = 1 << 15;
const LONGEST_LIST = 60;

/**
 * A function that finds the secrets of all the rules in one pass over a text. It looks cues up by a hash of their last
 * three characters, which is several times faster than a regular expression of hundreds of alternatives.
 */
export function compileRules(rules: Rule[]): (text: string) => Span[] {
  let table: Table | undefined;
  return (text) => {
    table ??= buildTable(rules);
    const { isEnding, byEnding } = table;
    const spans: Span[] = [];
    let hash = 0;
    for (let end = 1; end <= text.length; end++) {
      hash = roll(hash, text.charCodeAt(end - 1));
      if (isEnding[hash] === 0) continue;
      // Reading a long secret again for each cue inside it would take quadratic time.
      const last = spans.at(-1);
      if (last && last.start < end && end < last.end) continue;
      for (const { cue, rule } of byEnding.get(hash) ?? []) {
        if (endsAt(text, end, cue)) applyRule(rule, text, end - cue.length, end, spans);
      }
    }
    return spans;
  };
}

function buildTable(rules: Rule[]): Table {
  const table: Table = { isEnding: new Uint8Array(HASHES), byEnding: new Map() };
  for (const rule of rules) {
    for (const cue of rule.cues) {
      const last = cue.length - 1;
      const hash = roll(roll(roll(0, cue.charCodeAt(last - 2)), cue.charCodeAt(last - 1)), cue.charCodeAt(last));
      table.isEnding[hash] = 1;
      table.byEnding.set(hash, (table.byEnding.get(hash) ?? []).concat({ cue, rule }));
    }
  }
  return table;
}

function roll(hash: number, code: number): number {
  return ((hash << 5) ^ (code | 0x20)) & (HASHES - 1);
}

function endsAt(text: string, end: number, cue: string): boolean {
  for (let back = 1; back <= cue.length; back++) {
    const code = text.charCodeAt(end - back);
    if ((code >= 0x41 && code <= 0x5a ? code | 0x20 : code) !== cue.charCodeAt(cue.length - back)) return false;
  }
  return true;
}

function applyRule(rule: Rule, text: string, cueStart: number, cueEnd: number, spans: Span[]): void {
  const { pattern, each, accepts, isPrefix } = rule;
  let match = matchAt(pattern, text, cueEnd);
  if (match && isPrefix) spans.push({ start: cueStart, end: pattern.lastIndex });
  for (let items = 0; match && !isPrefix && items < LONGEST_LIST; items++) {
    const end = match.index + match[0].length;
    const argument = match[1] ?? '';
    const quotes = Number(/^["']/.test(argument));
    const value = argument.slice(quotes, argument.length - quotes);
    if (value.length >= 3 && !isPlaceholder(value) && accepts?.(value) !== false)
      spans.push({ start: end - quotes - value.length, end: end - quotes });
    match = each ? matchAt(each, text, end) : null;
  }
}
