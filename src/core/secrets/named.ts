import { findAfterBlanks, findAfterOperator, findAfterSign } from './assigned.js';
import { mayBePlainWord, nextName, type Name } from './names.js';
import { findNearby } from './nearby.js';
import { findInColumn, findPaired } from './pairs.js';
import { findInSentence } from './sentences.js';
import type { Span } from './span.js';
import { extendToWholeValue, type Value } from './value.js';

const MIXED = /\d(?:(?<=[A-Za-z]\d)|[A-Za-z])/;
const [BEFORE, AFTER] = [100, 240];

/** Finds the secrets that are introduced by a name such as `API_KEY` or a word such as "password". */
export function findNamed(text: string): Span[] {
  const spans: Span[] = [];
  const isAscii = !/[^\0-\x7f]/.test(text);
  let name = nextName(text, 0, isAscii);
  while (name) {
    const found = findValues(text, name).map((value) => extendToWholeValue(text, value));
    spans.push(...found);
    // Skip names inside a secret that was found, but not names between this name and its secret.
    const next = nextName(text, name.end, isAscii);
    const around = next && found.find(({ start, end }) => start <= next.start && next.start < end);
    name = around ? nextName(text, around.end, isAscii) : next;
  }
  return spans;
}

function findValues(text: string, name: Name): Value[] {
  const assigned = findAfterSign(text, name);
  if (assigned) return [assigned];
  // Code is full of `key` and `token`. Names whose value is never a plain word need a digit nearby, or an "is".
  const needsDigit = !mayBePlainWord(name) && !text.startsWith(' is ', name.end);
  if (needsDigit && !MIXED.test(text.slice(Math.max(0, name.start - BEFORE), name.end + AFTER))) return [];
  const value =
    findAfterOperator(text, name) ??
    findAfterBlanks(text, name) ??
    findPaired(text, name) ??
    findInSentence(text, name);
  if (value) return [value];
  const cells = findInColumn(text, name);
  return cells.length > 0 ? cells : [findNearby(text, name) ?? []].flat();
}
