import { isPlaceholder } from './looks.js';
import { matchAt, type Span } from './span.js';

/** Recognises a secret by its position after a trigger string, such as a program's name. */
export interface Rule {
  /** Lower-case strings of at least three characters, matched case-insensitively. */
  triggers: string[];
  /** A sticky pattern, tried at the trigger's end. Its only group is the secret, perhaps quoted, and ends the match. */
  pattern: RegExp;
  /** For a list of secrets: a sticky pattern, repeated after `pattern`. The secret's group is then in this one. */
  each?: RegExp;
  /** A further test of the value. By default, anything but a placeholder is a secret. */
  accepts?: (value: string) => boolean;
  /** The trigger is the start of the secret, and `pattern` matches the rest. */
  isPrefix?: boolean;
}

interface Table {
  isEnding: Uint8Array;
  byEnding: Map<number, { trigger: string; rule: Rule }[]>;
}

const HASHES = 1 << 15;
const MAX_LIST_ITEMS = 60;

/**
 * Returns a function that applies all the rules in one pass over a text. It looks triggers up by a hash of their last
 * three characters, which is several times faster than a regular expression with hundreds of alternatives.
 */
export function compileRules(rules: Rule[]): (text: string) => Span[] {
  let table: Table | undefined;
  return (text) => {
    table ??= buildTable(rules);
    const { isEnding, byEnding } = table;
    const spans: Span[] = [];
    let hash = 0;
    for (let end = 1; end <= text.length; end++) {
      hash = rollHash(hash, text.charCodeAt(end - 1));
      if (isEnding[hash] === 0) continue;
      // Reading a long secret again for each trigger inside it would take quadratic time.
      const last = spans.at(-1);
      if (last && last.start < end && end < last.end) continue;
      for (const { trigger, rule } of byEnding.get(hash) ?? []) {
        if (endsAt(text, end, trigger)) applyRule(rule, text, end - trigger.length, end, spans);
      }
    }
    return spans;
  };
}

function buildTable(rules: Rule[]): Table {
  const table: Table = { isEnding: new Uint8Array(HASHES), byEnding: new Map() };
  for (const rule of rules) {
    for (const trigger of rule.triggers) {
      const last = trigger.length - 1;
      const hash = rollHash(
        rollHash(rollHash(0, trigger.charCodeAt(last - 2)), trigger.charCodeAt(last - 1)),
        trigger.charCodeAt(last),
      );
      table.isEnding[hash] = 1;
      table.byEnding.set(hash, (table.byEnding.get(hash) ?? []).concat({ trigger, rule }));
    }
  }
  return table;
}

function rollHash(hash: number, code: number): number {
  return ((hash << 5) ^ (code | 0x20)) & (HASHES - 1);
}

function endsAt(text: string, end: number, trigger: string): boolean {
  for (let back = 1; back <= trigger.length; back++) {
    const code = text.charCodeAt(end - back);
    if ((code >= 0x41 && code <= 0x5a ? code | 0x20 : code) !== trigger.charCodeAt(trigger.length - back)) return false;
  }
  return true;
}

function applyRule(rule: Rule, text: string, triggerStart: number, triggerEnd: number, spans: Span[]): void {
  const { pattern, each, accepts, isPrefix } = rule;
  let match = matchAt(pattern, text, triggerEnd);
  if (match && isPrefix) spans.push({ start: triggerStart, end: pattern.lastIndex });
  for (let items = 0; match && !isPrefix && items < MAX_LIST_ITEMS; items++) {
    const end = match.index + match[0].length;
    const argument = match[1] ?? '';
    const quotes = Number(/^["']/.test(argument));
    const value = argument.slice(quotes, argument.length - quotes);
    if (value.length >= 3 && !isPlaceholder(value) && accepts?.(value) !== false)
      spans.push({ start: end - quotes - value.length, end: end - quotes });
    match = each ? matchAt(each, text, end) : null;
  }
}
