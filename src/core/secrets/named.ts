import { findAfterBlanks, findAfterOperator, findAfterSign } from './assigned.js';
import { mayBePlainWord, nextName, type Name } from './names.js';
import { findNearby } from './nearby.js';
import { findInColumn, findPaired } from './pairs.js';
import { findInSentence } from './sentences.js';
import type { Span } from './span.js';
import { wholeSpan, type Value } from './value.js';

const MIXED = /\d(?:(?<=[A-Za-z]\d)|[A-Za-z])/;
const [BEFORE, AFTER] = [100, 240];

/** The secrets that a name or a word such as `API_KEY` or "password" announces. */
export function findNamed(text: string): Span[] {
  const spans: Span[] = [];
  const isAscii = !/[^\0-\x7f]/.test(text);
  let name = nextName(text, 0, isAscii);
  while (name) {
    const found = findValues(text, name).map((value) => wholeSpan(text, value));
    spans.push(...found);
    // No name is looked for inside a secret, but one may stand between a name and its secret.
    const next = nextName(text, name.end, isAscii);
    const around = next && found.find(({ start, end }) => start <= next.start && next.start < end);
    name = around ? nextName(text, around.end, isAscii) : next;
  }
  return spans;
}

function findValues(text: string, name: Name): Value[] {
  const assigned = findAfterSign(text, name);
  if (assigned) return [assigned];
  // Code is full of `key` and `token`. Names whose value is never a plain word need a digit nearby.
  const mayBeWord = mayBePlainWord(name);
  if (!mayBeWord && !MIXED.test(text.slice(Math.max(0, name.start - BEFORE), name.end + AFTER))) return [];
  const value =
    findAfterOperator(text, name) ??
    findAfterBlanks(text, name) ??
    findPaired(text, name) ??
    findInSentence(text, name);
  if (value) return [value];
  const cells = findInColumn(text, name);
  return cells.length > 0 ? cells : [findNearby(text, name) ?? []].flat();
}
