import { isSecret, secrecyOf, type Assignment } from './redact-judge.js';
import { maskFor } from './redact-value.js';

const NAME_END = /(?:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|credentials?|key(?:[_-]?(?:base|data))?|auth)/.source;
const NAME_CLOSE = /(?:\\?["'`]\]?|\*\*)?/.source;
const TYPED = /(?::? &?(?:'static )?|: (?:optional|final)\[)(?:secret)?str(?:ing)?[\]?]?(?: \| \w{1,9})? {0,3}=/.source;
const SIGN = `(?:${TYPED}|[ \\t]{0,40}(?::=|=>|=(?!=)|:(?!:)(?:\\*\\*)?))[ \\t]{0,40}`;
const LEAD = new RegExp(`(${NAME_END})${NAME_CLOSE}(${SIGN}|>| is:? | (?=[^\\s]{6}))`, 'gi');

/** Most short texts fail this, and `LEAD` takes milliseconds to compile. */
const MAY_ASSIGN = /pass|pwd|secret|token|credential|key|auth/i;

const QUOTED = /(\\?["'`])((?:(?!\1)[^\n]){1,4000})\1/y;
const OPEN_QUOTE = /\\?["'`]/y;
const WORD = /[^\s"'`\\,;&<]{1,8000}/y;
/** After a bare `=`, punctuation belongs to the value unless another setting or command follows it. */
const SETTING = /(?:[^\s"'`\\,;&]|[,;&](?![\s&"'`\\]|$|[\w.-]{1,30}(?: \w{1,20})?=)){1,8000}/y;
const SHORTEST = 6;

/** Masks the values given to names such as `password` or `API_KEY`, in settings, code, markup and prose. */
export function maskAssigned(text: string): string {
  if (!MAY_ASSIGN.test(text)) return text;
  let masked = '';
  let done = 0;
  LEAD.lastIndex = 0;
  for (let match = LEAD.exec(text); match; match = LEAD.exec(text)) {
    const [lead, ending = '', sign = ''] = match;
    const nameStart = startOfName(text, match.index);
    const name = text.slice(nameStart, match.index + ending.length);
    if (sign === ' ' && !name.startsWith('--') && !/^password$/i.test(name)) continue;
    const before = text.slice(Math.max(0, nameStart - 12), nameStart);
    const secrecy = secrecyOf(name, before);
    if (!secrecy) continue;
    const { start, value, quoted } = valueAt(text, match.index + lead.length, sign);
    const end = start + value.length;
    const found: Assignment = { name, secrecy, sign, value, quoted, before, after: text.slice(end, end + 4) };
    if (value.length >= SHORTEST && isSecret(found)) {
      masked += text.slice(done, start) + maskFor(value);
      LEAD.lastIndex = done = end;
    } else if (value.length > 200) {
      // Reading a long value again for each name inside it would take quadratic time.
      LEAD.lastIndex = Math.max(LEAD.lastIndex, end - 200);
    }
  }
  return masked + text.slice(done);
}

function startOfName(text: string, from: number): number {
  let start = from;
  while (from - start < 60 && /[\w-]/.test(text.charAt(start - 1))) start--;
  // The `n` of an escaped line break.
  return text[start - 1] === '\\' && start < from ? start + 1 : start;
}

function valueAt(text: string, at: number, sign: string): { start: number; value: string; quoted: boolean } {
  const read = (pattern: RegExp, from: number): RegExpExecArray | null => {
    pattern.lastIndex = from;
    return pattern.exec(text);
  };
  const start = at + (read(OPEN_QUOTE, at)?.[0].length ?? 0);
  const closed = start > at ? read(QUOTED, at)?.[2] : undefined;
  if (closed !== undefined) return { start, value: closed, quoted: true };
  const word = read(sign === '=' ? SETTING : WORD, start)?.[0] ?? '';
  // A closing bracket or a full stop belongs to the text around the value.
  const around = /[([{]/.test(word) ? '' : ')]}.';
  let length = word.length;
  while (length > 0 && around.includes(word.charAt(length - 1))) length--;
  return { start, value: word.slice(0, length), quoted: start > at };
}
