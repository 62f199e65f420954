import { isHash, looksLikePassword, looksLikeToken } from './looks.js';
import type { SecretKind } from './names.js';
import { matchAt, type Span } from './span.js';

export interface Value extends Span {
  text: string;
  quoted: boolean;
}

/** Only this much of an unquoted value is read, so that a long one is not read again for each name inside it. */
const MAX_WORD_LENGTH = 256;
const OPEN_QUOTE = /(?:[bruN@](?=["']))?(\\?["'`]|[“‘«「])/y;
const CLOSING: Record<string, string> = { '“': '”', '‘': '’', '«': '»', '「': '」' };
const MAX_QUOTED_LENGTH = 4000;
const WORD = /[^\s"'`\\,;&<\u2018-\u201d\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7af\uff00-\uffef]{1,256}/y;
/** After a bare `=`, punctuation belongs to the value unless another setting or command follows it. */
const SETTING = /(?:[^\s"'`\\,;&]|[,;&](?![\s&"'`\\]|$|[\w.-]{1,30}(?: \w{1,20})?=)){1,256}/y;
const REST = /[^\s"'`\\,;&<]*/y;
const LINE_END = /[ \t]*(?:$|\r?\n|\\[nr]| #)/y;

/** The string literal or the word at `at`. A `setting` is what follows a bare `=`. */
export function readValue(text: string, at: number, setting = false): Value {
  const [opening = '', quote = ''] = matchAt(OPEN_QUOTE, text, at) ?? [];
  const start = at + opening.length;
  const literal = quote ? readLiteral(text, start, CLOSING[quote] ?? quote) : undefined;
  if (literal !== undefined) return { start, end: start + literal.length, text: literal, quoted: true };
  const word = matchAt(setting ? SETTING : WORD, text, start)?.[0] ?? '';
  // A closing bracket or a full stop belongs to the text around the value.
  const around = /[([{]/.test(word) ? '' : ')]}.';
  let length = word.length;
  while (length > 0 && around.includes(word.charAt(length - 1))) length--;
  return { start, end: start + length, text: word.slice(0, length), quoted: quote !== '' };
}

/** The range of a secret, including the part past `MAX_WORD_LENGTH` that was not read. */
export function extendToWholeValue(text: string, { start, end }: Value): Span {
  return { start, end: end - start === MAX_WORD_LENGTH ? end + (matchAt(REST, text, end)?.[0].length ?? 0) : end };
}

export function endsLine(text: string, at: number): boolean {
  return matchAt(LINE_END, text, at) !== null;
}

/** Whether a value looks like a secret in itself, for when its name is not enough to decide. */
export function looksLikeSecret(value: string, kind: SecretKind): boolean {
  if (kind === 'password') return looksLikePassword(value);
  return looksLikeToken(value) && (kind === 'token' || value.length >= 20 || !isHash(value));
}

function readLiteral(text: string, start: number, quote: string): string | undefined {
  const ahead = text.slice(start, start + MAX_QUOTED_LENGTH);
  let end = ahead.indexOf(quote);
  while (end > 0 && quote === '"' && ahead[end - 1] === '\\' && ahead[end - 2] !== '\\')
    end = ahead.indexOf(quote, end + 1);
  const literal = ahead.slice(0, end);
  return end < 0 || literal.includes('\n') ? undefined : literal;
}
