/** The fallback for any syntax: a word shortly after the name that is almost certainly a secret. */
import { isHash, isObviousPassword, looksLikeToken } from './looks.js';
import { isAttribute, type Name } from './names.js';
import { matchAt } from './span.js';
import type { Value } from './value.js';

const MAX_DISTANCE = 100;
/** A word that stands on its own, or is all of a literal or of a setting's value. */
const CANDIDATE =
  /(?<=[\s"'`=>(]|^:|[\w\]]:)(?=[^\s"'`\\]{0,60}\d)[^\s"'`\\,;:=<>()[\]{}]{8,}={0,2}(?=[\s"'`\\,;<)]|$)/g;
const REST = /[\w+/=.-]*/y;
const LABEL = /([A-Za-z]+)\d*["']?[ :=]{1,3}["']?$/;
/** The next line or two may hold the answer to a line that ends in words or with a colon. */
const PROMPT_AND_ANSWER =
  /^(?:[^\n]{0,80}[:：]|[ A-Za-z[\]]{0,60}\W{0,3})\r?\n(?:[^\n]{0,30}\n)?[ \t]*(?:- |[\w -]{1,30}: )?\S+[ \t\r]*(?:\n|$)/;

export function findNearby(text: string, name: Name): Value | undefined {
  if (name.ambiguous && !/^(?:creds|secrets|passwords)$/i.test(name.text)) return undefined;
  const ahead = text.slice(name.end, name.end + 3 * MAX_DISTANCE);
  if (isAttribute(/^ ?([A-Za-z]*)/.exec(ahead)?.[1] ?? '')) return undefined;
  const scope = PROMPT_AND_ANSWER.exec(ahead)?.[0] ?? ahead.split(/\n|\\n|[.!?] [A-Z][a-z]* /, 1)[0] ?? '';
  for (const { 0: found, index } of scope.matchAll(CANDIDATE)) {
    if (index > MAX_DISTANCE) break;
    const word = found.replace(/\.$/, '');
    const label = LABEL.exec(scope.slice(Math.max(0, index - 20), index))?.[1] ?? '';
    if (isAttribute(label) || /^(?:user|h$)|id$/i.test(label)) continue;
    // Hex digits count only as the whole line below a "secret", and not at the length of a commit's id.
    const isPasted = /^secret$/i.test(name.text) && scope[index - 1] === '\n' && /^(?:\w{32}|\w{64})$/.test(word);
    const isToken =
      word.length >= 20 && looksLikeToken(word) && (isPasted || !isHash(word)) && !/^[a-z]{2,8}[_-]/.test(word);
    const mayBeChosen = name.kind === 'password' || /secret|credential/i.test(name.text);
    if (!isToken && !(mayBeChosen && isObviousPassword(word))) continue;
    const start = name.end + index;
    const rest = index + found.length === 3 * MAX_DISTANCE ? (matchAt(REST, text, start + word.length)?.[0] ?? '') : '';
    return { start, end: start + word.length + rest.length, text: word, quoted: false };
  }
  return undefined;
}
