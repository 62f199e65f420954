import { isPlaceholder } from './redact-value.js';

/** What a name promises. People choose a `password`, a `token` is issued, and a `maybe` is often something else. */
export type Secrecy = 'password' | 'token' | 'maybe';

/** A value that was given to a name, with a few characters of the text on each side. */
export interface Assignment {
  name: string;
  secrecy: Secrecy;
  /** What stands between the two, with its spaces. */
  sign: string;
  value: string;
  quoted: boolean;
  before: string;
  after: string;
}

const ISSUED_KEY =
  /(?:api|access|secret|private|account|signing|encryption|master|client|license)[_ -]?key(?:[_-]?[a-z]{4})?$/i;
const PLAIN_KEY =
  /(?:public|pub|publishable|cache|primary|foreign|sort|partition|object|idempotency|storage|s3)[_-]?key$/i;
const ACCOUNT = /(?:db|pg|sql|redis|mongo|smtp|mail|ftp|ssh|user|admin|root|proxy|auth|^-*)[_-]?(?:pass|pwd)$/i;
const ROUND = /(?:^|_)(?:FIRST|SECOND|LAST|NEXT|ONE|TWO|SINGLE|MULTI|RENDER|TESTS?|ALL|SHOULD|MUST)_PASS$/;

/** What a form, a schema or a log says of a password. */
const ABOUT =
  /^(?:required|optional|string|boolean|number|hidden|masked|redacted|missing|invalid|incorrect|expired|changed|enabled|disabled|undefined|(?:current-|new-)?password:?)$|^(?:required|nullable|string)\|/i;
const SENTENCE =
  /\b(?:password|passphrase|must|should|required|invalid|enter|please|your|characters|too|not|cannot|the)\b/i;
const MEASURE = /^[\d.,]+(?:[nµum]?s|min|[kmg]i?b|%)$/i;
const PATH = /^(?:[.~]{0,2}\/[a-zA-Z][\w.-]*(?:\/|$)|[A-Z]:$|\w+:\/\/)/;
const FILE = /\.[a-z]{1,4}(?::\d+)*:?$/;
const EXPRESSION = /^[!(]*[\w$.?]+[([]|^\(|^(?:process|os|self|this|config)\.|^[a-z_$]+(?:\??\.[a-z_$]+)+!?$/i;
const CODE = /[${}]|^\w+\.[A-Za-z]+\b/;
const VARIABLE = /^[a-z_]*(?:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|key)$/i;

/** `before` is the text before the name, since prose writes "API key" as two words. */
export function secrecyOf(name: string, before: string): Secrecy | undefined {
  if (/pass(?:w(?:or)?d|phrase)$/i.test(name)) return 'password';
  if (/(?:pass|pwd)$/i.test(name)) {
    if (ACCOUNT.test(name) || (/^[A-Z\d_]+_(?:PASS|PWD)$/.test(name) && !ROUND.test(name))) return 'password';
    return /[_-]p[a-z]+$/i.test(name) ? 'maybe' : undefined;
  }
  if (/auth$/i.test(name)) return /(?:^|_)auth$/i.test(name) ? 'maybe' : undefined;
  if (/(?:secret|token|credentials?)$/i.test(name) || ISSUED_KEY.test(before + name)) return 'token';
  return /[a-z\d][_-]key$/i.test(name) && !PLAIN_KEY.test(name) ? 'maybe' : undefined;
}

/** Tells `DB_PASSWORD=hunter2` from code and prose such as `token = readToken()` and `token: expired`. */
export function isSecret(found: Assignment): boolean {
  const { name, secrecy, sign, value, quoted, before, after } = found;
  if (isPlaceholder(value) || ABOUT.test(value) || MEASURE.test(value) || /^\s/.test(value)) return false;
  if (sign === '>' && !(/<(?:\w+:)?$/.test(before) && after.startsWith('</'))) return false;
  if (!quoted && EXPRESSION.test(value) && !(isVariableSet(found) && /\d/.test(value))) return false;
  if (PATH.test(value) && !/passw|phrase/i.test(name)) return false;
  if (secrecy === 'password') return isPassword(found);
  if (FILE.test(value) || /\s/.test(value)) return secrecy === 'token' && isVariableSet(found) && !FILE.test(value);
  if (secrecy === 'maybe') return isDense(value) || (isVariableSet(found) && isMixed(value) && value.length >= 12);
  if (name.startsWith('--')) return isMixed(value);
  if (isProse(sign)) return isMixed(value) && /^[\w+/=-]{20,}$/.test(value);
  if (isVariableSet(found)) return !/^\d+$/.test(value);
  return isMixed(value) && value.length >= 12 && (quoted || !CODE.test(value));
}

function isPassword(found: Assignment): boolean {
  const { name, sign, value, quoted, before, after } = found;
  // Test runners print "PASS: TestLogin2".
  if (/^pass$/i.test(name) && sign !== '=') return quoted && isMixedWord(value);
  if (sign === '>' || isVariableSet(found)) return true;
  if (name.startsWith('--')) return !value.startsWith('-') && (sign === '=' || !SENTENCE.test(value));
  if (isProse(sign)) return isMixedWord(value) && !PATH.test(value) && !FILE.test(value);
  if (quoted) return !(/\s/.test(value) && SENTENCE.test(value));
  if (isMixed(value)) return true;
  if (VARIABLE.test(value) || /^[A-Z_]+$/.test(value)) return false;
  // A plain word is a variable in a call or an object, and the password itself in a settings file.
  if (sign === '=') return !/^[,)]/.test(after) || /[?&;]$/.test(before);
  const endsLine = /^(?:$|\r?\n|\\n| +#)/.test(after);
  const isKey = isUpperCase(name) || (/(?:^|\n|\\n)[ \t-]*$/.test(before) && sign.startsWith(':'));
  return endsLine && isKey && /^[a-z\d!@#-]+$/.test(value);
}

/** `NAME=value`, as in a shell or an environment file, where a bare word is no variable. */
function isVariableSet({ name, sign }: Assignment): boolean {
  return sign === '=' && isUpperCase(name);
}

function isUpperCase(name: string): boolean {
  return !/[a-z]/.test(name);
}

function isProse(sign: string): boolean {
  return sign === ' ' || sign.startsWith(' is');
}

function isMixed(value: string): boolean {
  return /\d/.test(value) && /[a-z]/i.test(value);
}

function isMixedWord(value: string): boolean {
  return isMixed(value) && !/\s/.test(value);
}

/** Hex or base64: a long run with digits in it, or with capitals where no identifier has them. */
function isDense(value: string): boolean {
  const run = /[A-Za-z\d+/=]{16,}/.exec(value)?.[0] ?? '';
  return /\d[a-z]/i.test(run) || /[a-z][A-Z]{2,}[a-z].*[a-z][A-Z]{2}/.test(run.slice(0, 80));
}
