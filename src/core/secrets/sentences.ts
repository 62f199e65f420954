/** Finds secrets in prose and after prompts. With no syntax to rely on, the word itself must look like a secret. */
import { isHash, isStrongPassword, isVariableName, mayBeToken } from './looks.js';
import { isAttribute, type Name } from './names.js';
import { lineBefore, matchAt } from './span.js';
import { endsLine, looksLikeSecret, readValue, type Value } from './value.js';

/** What separates two words: spaces, commas, arrows, dashes and non-ASCII letters. */
const GAP = /(?:[ \t,|]|(?<= )\((?=["'`])|'s\b|[-=]>|[-:=/](?= )|\*\*|[^\0-\x7f“‘«「]){0,24}/y;
const PLAIN_WORD = /^[A-Za-z][\w@./\u00c0-\u024f-]*[:?]?$|^\d{1,4}:?$|^[!?]$/;
const MAX_WORDS = 8;
const LINK = /(?:\b(?:is|was|be|to|as|now|ist|lautet|est|es|is|er|on)|[éè:：=>是为為は는은—]|это)[ \t*]*$/i;
/** The rest of a prompt, and the blanks or empty lines after it. */
const PROMPT =
  /(?: (?:[^\n:：]|:\/\/){1,90})?[:：?](?:[ \t]{1,40}|(?:[ \t]{0,4}\r?\n){1,3}(?:```\w{0,9}\n)?[ \t]{0,20})/y;
const NAMED_AFTER = /(\S{6,200}?)(?: is|(?: in)? as| for|,) (?:the|my|your|our|a|its) (?:[\w-]+ ){0,2}$/;
/** The key of a cache or a table is often a hash, but that of an environment or an API is a secret. */
const KEY_OF_ENVIRONMENT = /^key for .{0,20}\b(?:prod(?:uction)?|staging|dev|sandbox|api)\b/i;

export function findInSentence(text: string, name: Name): Value | undefined {
  // In `token.value` or `keys[0]` the name is code.
  const isSpaced = /[a-z\d]$/i.test(name.text);
  if (isSpaced && !/^(?:[\s,:?]|'s|\*\*|["'`] |[^\0-\x7f]|\.(?:\s|$)|$)/.test(text.slice(name.end, name.end + 2)))
    return undefined;
  const next = /^ ([A-Za-z]+)/.exec(text.slice(name.end, name.end + 16))?.[1];
  if (next !== undefined && isAttribute(next)) return undefined;
  if (name.text === 'PASS' || (name.ambiguous && /[_-]|[a-z][A-Z]/.test(name.text))) return undefined;
  return findInFollowingWords(text, name) ?? findAfterPrompt(text, name) ?? findBeforeName(text, name);
}

function findInFollowingWords(text: string, name: Name): Value | undefined {
  let at = name.end + Number(/^["'`] /.test(text.slice(name.end, name.end + 2)));
  for (let words = 0; words < MAX_WORDS; words++) {
    const from = at + (matchAt(GAP, text, at)?.[0].length ?? 0);
    const value = readValue(text, from);
    if (value.text === '') return undefined;
    const isLinked = (): boolean => LINK.test(text.slice(Math.max(name.end, from - 12), from));
    if (value.text.length >= 6 && isSecretInProse(text, name, value, words, isLinked())) return trimPunctuation(value);
    if (!PLAIN_WORD.test(value.text) || isAttribute(value.text)) return undefined;
    at = value.end + Number(value.quoted);
  }
  return undefined;
}

/** The further a word is from the name, and the weaker the name, the more it must look like a secret. */
function isSecretInProse(text: string, name: Name, found: Value, distance: number, isLinked: boolean): boolean {
  const value = trimPunctuation(found).text.replace(/^(?!h1:|sha\d+:)[\w.@-]+:(?=[^:/]{6})/i, '');
  if (looksLikeSecret(value, 'token')) {
    // After a weak name, a prefixed value such as `call_…` is more likely an id than a token.
    if (name.kind === 'maybe' && (value.length < 20 || /^[a-z]{2,8}_/.test(value))) return false;
    if (!isHash(value)) return true;
    if (name.kind === 'maybe') return isLinked && KEY_OF_ENVIRONMENT.test(text.slice(name.start, found.start));
    return value.length >= 20 && (distance === 0 || isLinked);
  }
  if (name.kind === 'token' && !name.ambiguous && isLinked && mayBeToken(value)) return true;
  const mayBePassword =
    name.kind === 'password' || (/(?:secret|credentials)$/i.test(name.text) && (isLinked || distance === 0));
  const isTooFar = name.ambiguous && distance > (isLinked ? 2 : 0);
  if (!mayBePassword || isTooFar || /^pass to/.test(text.slice(name.start, name.end + 3))) return false;
  if (found.quoted && isLinked && distance <= 1 && !name.ambiguous && /^[a-z]{8,}$/.test(value))
    return !isVariableName(value);
  if (!looksLikeSecret(value, 'password') || isHash(value)) return false;
  if (isLinked || endsLine(text, found.end + Number(found.quoted)))
    return (distance <= 1 && !name.ambiguous) || isStrongPassword(value);
  return distance === 0 && isStrongPassword(value);
}

function findAfterPrompt(text: string, name: Name): Value | undefined {
  if (name.ambiguous) return undefined;
  const prompt = matchAt(PROMPT, text, name.end)?.[0];
  if (prompt === undefined || /[;{=]|\. /.test(prompt)) return undefined;
  const value = readValue(text, name.end + prompt.length);
  if (!endsLine(text, value.end + Number(value.quoted)) || !looksLikeSecret(value.text, name.kind)) return undefined;
  return isStrongPassword(value.text) && !(isHash(value.text) && (name.kind === 'maybe' || value.text.length < 20))
    ? value
    : undefined;
}

/** "Use hunter22 as the password". */
function findBeforeName(text: string, name: Name): Value | undefined {
  if (name.ambiguous || !/(?: is| as| for|,) (?:the|my|your|our|a|its) /.test(lineBefore(text, name.start, 40)))
    return undefined;
  const before = lineBefore(text, name.start, 240);
  const match = NAMED_AFTER.exec(before);
  const value = match && readValue(text, name.start - before.length + match.index);
  if (!value || !looksLikeSecret(value.text, name.kind) || !isStrongPassword(value.text)) return undefined;
  // "1f3a… is the commit for the token" names no secret, so a hash needs a sure name and "as".
  const isGiven = name.kind !== 'maybe' && value.text.length >= 32 && / as /.test(match[0]);
  return isGiven || !isHash(value.text) ? value : undefined;
}

function trimPunctuation(value: Value): Value {
  const text = value.quoted ? value.text : value.text.replace(/(?:\*\*|[?:])$/, '');
  return { ...value, text, end: value.start + text.length };
}
