/** Secrets in prose and after prompts. No grammar is known, so a word near the name must look like a secret. */
import { isHash, isStrong, isVariableName } from './looks.js';
import { isAttribute, type Name } from './names.js';
import { lineBefore, matchAt } from './span.js';
import { endsLine, looksSecret, readValue, type Value } from './value.js';

/** What is between two words: blanks, commas, signs that point, and letters outside ASCII. */
const GAP = /(?:[ \t,|]|'s\b|[-=]>|[-:=/](?= )|\*\*|[^\0-\x7f“‘«「]){0,24}/y;
const PLAIN_WORD = /^[A-Za-z][\w@./-]*[:?]?$|^\d{1,4}:?$|^[!?]$/;
const MOST_WORDS = 8;
const LINK = /(?:\b(?:is|was|be|to|as|now|ist|lautet|est|es|is|er|on)|[éè:：=>是为為は는은—]|это)[ \t*]*$/i;
/** The rest of a prompt, and the blanks or empty lines after it. */
const PROMPT =
  /(?: (?:[^\n:：]|:\/\/){1,90})?[:：?](?:[ \t]{1,40}|(?:[ \t]{0,4}\r?\n){1,3}(?:```\w{0,9}\n)?[ \t]{0,20})/y;
const NAMED_AFTER = /(\S{6,200}?)(?: is| as| for|,) (?:the|my|your|our|a|its) (?:[\w-]+ ){0,2}$/;

export function findInSentence(text: string, name: Name): Value | undefined {
  // In `token.value` or `keys[0]` the name is code.
  const isSpaced = /[a-z\d]$/i.test(name.text);
  if (isSpaced && !/^(?:[\s,:?]|'s|\*\*|["'`] |[^\0-\x7f]|\.(?:\s|$)|$)/.test(text.slice(name.end, name.end + 2)))
    return undefined;
  const next = /^ ([A-Za-z]+)/.exec(text.slice(name.end, name.end + 16))?.[1];
  if (next !== undefined && isAttribute(next)) return undefined;
  if (name.text === 'PASS' || (name.doubtful && /[_-]|[a-z][A-Z]/.test(name.text))) return undefined;
  return inFollowingWords(text, name) ?? afterPrompt(text, name) ?? beforeName(text, name);
}

function inFollowingWords(text: string, name: Name): Value | undefined {
  let at = name.end + Number(/^["'`] /.test(text.slice(name.end, name.end + 2)));
  for (let words = 0; words < MOST_WORDS; words++) {
    const from = at + (matchAt(GAP, text, at)?.[0].length ?? 0);
    const value = readValue(text, from);
    if (value.text === '') return undefined;
    const isLinked = (): boolean => LINK.test(text.slice(Math.max(name.end, from - 12), from));
    if (value.text.length >= 6 && isTold(text, name, value, words, isLinked())) return withoutStop(value);
    if (!PLAIN_WORD.test(value.text) || isAttribute(value.text)) return undefined;
    at = value.end + Number(value.quoted);
  }
  return undefined;
}

/** The further a word is from the name, and the weaker the name, the more it must look like a secret. */
function isTold(text: string, name: Name, found: Value, distance: number, isLinked: boolean): boolean {
  const value = withoutStop(found).text.replace(/^(?!h1:|sha\d+:)[\w.@-]+:(?=[^:/]{6})/i, '');
  if (looksSecret(value, 'token')) {
    // An id such as `call_…` has a prefix, as a token with no clearer name seldom does.
    if (name.secrecy === 'maybe' && (value.length < 20 || /^[a-z]{2,8}_/.test(value))) return false;
    return !isHash(value) || (name.secrecy !== 'maybe' && value.length >= 20 && (distance === 0 || isLinked));
  }
  const isChosen =
    name.secrecy === 'password' || (/(?:secret|credentials)$/i.test(name.text) && (isLinked || distance === 0));
  if (
    !isChosen ||
    /^pass to/.test(text.slice(name.start, name.end + 3)) ||
    (name.doubtful && distance > (isLinked ? 2 : 0))
  )
    return false;
  if (found.quoted && isLinked && distance <= 1 && !name.doubtful && /^[a-z]{8,}$/.test(value))
    return !isVariableName(value);
  if (!looksSecret(value, 'password') || isHash(value)) return false;
  if (isLinked || endsLine(text, found.end + Number(found.quoted)))
    return (distance <= 1 && !name.doubtful) || isStrong(value);
  return distance === 0 && isStrong(value);
}

function afterPrompt(text: string, name: Name): Value | undefined {
  if (name.doubtful) return undefined;
  const prompt = matchAt(PROMPT, text, name.end)?.[0];
  if (prompt === undefined || /[;{=]|\. /.test(prompt)) return undefined;
  const value = readValue(text, name.end + prompt.length);
  if (!endsLine(text, value.end + Number(value.quoted)) || !looksSecret(value.text, name.secrecy)) return undefined;
  return isStrong(value.text) && !(isHash(value.text) && (name.secrecy === 'maybe' || value.text.length < 20))
    ? value
    : undefined;
}

/** "Use hunter22 as the password". */
function beforeName(text: string, name: Name): Value | undefined {
  if (name.doubtful || !/(?: is| as| for|,) (?:the|my|your|our|a|its) /.test(lineBefore(text, name.start, 40)))
    return undefined;
  const before = lineBefore(text, name.start, 240);
  const match = NAMED_AFTER.exec(before);
  const value = match && readValue(text, name.start - before.length + match.index);
  return value && looksSecret(value.text, name.secrecy) && isStrong(value.text) && !isHash(value.text)
    ? value
    : undefined;
}

function withoutStop(value: Value): Value {
  const text = value.quoted ? value.text : value.text.replace(/(?:\*\*|[?:])$/, '');
  return { ...value, text, end: value.start + text.length };
}
