/** Finds values that are assigned to a name in settings, code, markup and flags. */
import { isSecret } from './judge.js';
import { isStrongPassword } from './looks.js';
import { mayBePlainWord, type Name } from './names.js';
import { lineBefore, matchAt } from './span.js';
import { endsLine, looksLikeSecret, readValue, type Value } from './value.js';

const NAME_CLOSE = /(?:\\?["'`]\]?|\*\*|\[\d{0,4}\])?/.source;
const TYPED = /(?::? &?(?:'static )?|: (?:optional|final)\[)(?:secret)?str(?:ing)?[\]?]?(?: \| \w{1,9})? {0,3}=/.source;
const SIGN = new RegExp(
  `${NAME_CLOSE}((?:${TYPED}|(?: \\{ get;[ a-z;]{0,20}\\})?[ \\t]{0,40}(?:[:?]=|=>|<-(?= ?["'])|=(?!=)|:(?!:)(?:\\*\\*)?|[：＝]))[ \\t]{0,40}|>)`,
  'iy',
);
/** What may come between a sign and its literal: a list, a conversion, a shell default or a YAML block marker. */
const VALUE_PREFIX =
  /(?:[>|][+-]?)?(?:\r?\n|\\n)[ \t]{0,40}(?:- )?|(?:\[\s{0,40}|(?:new |\[\])?[\w.:]{1,30}\()(?=b?\\?["'])|<!\[CDATA\[|(?:Bearer|pass:) ?/y;
/** A default in code: `env.PASSWORD || "x"`, `fetch("PASSWORD") { "x" }`, `${PASSWORD:-x}`. */
const FALLBACK = /(?:\\?["'][\])])? {0,2}(?:\|\||\?\?|\?:|or|\{) (?=\\?["'])|:-/y;
/** The next argument of a call, as in `define('PASSWORD', 'x')`, or the only one of `setPassword("x")`. */
const ARGUMENT = /(?:\\?["'](?:\]["']?)?\)?(?:, ?(?:default ?= ?|"(?=\\"))?|(?<=\))\.\w{1,12}\()|\()(?=b?\\?["'])/y;
const BLANKS = /\\?["']?[ \t]{1,40}/y;
/** The start of a line in which a space separates the name from its value, as in `ENV PASSWORD x`. */
const DIRECTIVE = /(?:^[ \t]*|\b(?:ENV|ARG|setx|setenv|set(?: -\w+)?|#define|login \S+) )[\w.:/@-]*["']?$/;

/** `name = value`, `name: value` and `<name>value</name>`. */
export function findAfterSign(text: string, name: Name): Value | undefined {
  const match = matchAt(SIGN, text, name.end);
  if (!match) return undefined;
  const sign = match[1] as string;
  const at = name.end + match[0].length;
  const prefix = matchAt(VALUE_PREFIX, text, at)?.[0];
  if (prefix !== undefined) {
    const value = readValue(text, at + prefix.length);
    const standsAlone = !/\n|\\n/.test(prefix) || value.quoted || endsLine(text, value.end);
    const isBlock = /^[>|]/.test(prefix) && name.kind === 'password' && isSecret(text, name, '=', value);
    return standsAlone && (isBlock || looksLikeSecret(value.text, name.kind)) ? value : undefined;
  }
  const value = readValue(text, at, sign === '=');
  return isSecret(text, name, sign, value) ? value : undefined;
}

/** A literal that follows the name as a call's argument or as a default value. */
export function findAfterOperator(text: string, name: Name): Value | undefined {
  const link = (matchAt(FALLBACK, text, name.end) ?? matchAt(ARGUMENT, text, name.end))?.[0];
  if (link === undefined) return undefined;
  const value = readValue(text, name.end + link.length);
  if (looksLikeSecret(value.text, name.kind))
    return name.ambiguous && !isStrongPassword(value.text) ? undefined : value;
  // In a list of names, or in `checkPassword("wrong")`, a plain word is no secret.
  const before = lineBefore(text, name.start, 30);
  const sets =
    link === '('
      ? /^(?:set|with)/.test(name.text)
      : !link.includes(',') || /\(\s?\\?["'][\w.]*$/.test(before) || name.text.startsWith('--');
  const isOnlyValue = !link.includes(',') || /^\\?["']\s?[)\]]/.test(text.slice(value.end, value.end + 4));
  const isCandidate = sets && isOnlyValue && mayBePlainWord(name) && /^[^\sA-Z]+$/.test(value.text);
  return isCandidate && isSecret(text, name, ': ', value) ? value : undefined;
}

/** A flag's argument, or a line of a file such as `redis.conf`, `.netrc` or a Dockerfile. */
export function findAfterBlanks(text: string, name: Name): Value | undefined {
  const blanks = matchAt(BLANKS, text, name.end)?.[0];
  if (blanks === undefined) return undefined;
  const isFlag = name.text.startsWith('-') && !/\S/.test(text.charAt(name.start - 1).replace(/["'`(]/, ''));
  const value = readValue(text, name.end + blanks.length);
  if (value.text.length < 6 || value.text.startsWith('-')) return undefined;
  if (isFlag) return isSecret(text, name, ' ', value) ? value : undefined;
  const isLast = endsLine(text, value.end + Number(value.quoted));
  const before = isLast ? lineBefore(text, name.start, 60) : undefined;
  if (before === undefined || !DIRECTIVE.test(before)) return undefined;
  if (looksLikeSecret(value.text, name.kind)) return value;
  // "Password updated" is a message, and `password string` a field of a struct.
  const isNetrc =
    name.text === 'password' && /\blogin \S+\s+$/.test(text.slice(Math.max(0, name.start - 80), name.start));
  const isSetting =
    isNetrc ||
    value.quoted ||
    /^(?:requirepass|masterauth|bindpw|rootpw)$/.test(name.text) ||
    /^\s*[A-Z]{3} |set/.test(before);
  const isCandidate = isSetting && name.kind === 'password' && !/\s/.test(value.text);
  return isCandidate && isSecret(text, name, ' ', value) ? value : undefined;
}
