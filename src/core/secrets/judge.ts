import {
  isFileName,
  isHash,
  isQuantity,
  hasLettersAndDigits,
  isPath,
  isPlaceholder,
  isRandom,
  isVariableName,
} from './looks.js';
import type { Name } from './names.js';
import { endsLine, looksLikeSecret, type Value } from './value.js';

const MIN_SECRET_LENGTH = 6;
/** Words with which a form, a schema or a log describes a password. */
const DESCRIPTION =
  /^(?:required|optional|string|boolean|number|hidden|masked|redacted|missing|invalid|incorrect|expired|changed|enabled|disabled|undefined|(?:current-|new-)?password:?)$|^(?:required|nullable|string)\|/i;
const SENTENCE =
  /\b(?:password|passphrase|must|should|required|invalid|enter|please|your|characters|too|not|cannot|the)\b/i;
const EXPRESSION =
  /^[!(]*[\w$.?]+[([]|^\(|^(?:process|os|self|this|config)\.|^[a-z_$]+\d{0,2}[a-z]*(?:\??\.[a-z_$]+\d{0,4})+!?$/i;
const CODE = /[${}]|^\w+\.[A-Za-z]+\b/;

/** Tells `DB_PASSWORD=hunter2` from code and prose such as `token = readToken()` and `token: expired`. */
export function isSecret(text: string, name: Name, sign: string, found: Value): boolean {
  const { text: value, quoted } = found;
  if (value.length < MIN_SECRET_LENGTH || /^(?:\s|arn:)/.test(value)) return false;
  if (isPlaceholder(value) || DESCRIPTION.test(value) || isQuantity(value)) return false;
  if (sign === '>' && !isElement(text, name, found)) return false;
  const isVariable = isEnvAssignment(name, sign);
  const isWord = isVariable || name.text.startsWith('-');
  if (!quoted && EXPRESSION.test(value) && !(isWord && /\d/.test(value))) return false;
  if (isPath(value) && !isRandom(value) && (name.ambiguous || !/passw|phrase/i.test(name.text))) return false;
  if (name.ambiguous) return isSecretAfterAmbiguousName(name, sign, found);
  if (name.kind === 'password') return isPassword(text, name, sign, found);
  if (looksLikeSecret(value, 'token')) return true;
  if (isFileName(value) || isPath(value) || (!quoted && /^\w+,/.test(value) && !isVariable)) return false;
  if (/\s/.test(value)) return name.kind === 'token' && isVariable;
  if (name.kind === 'maybe')
    return isVariable && hasLettersAndDigits(value) && value.length >= 12 && !/^[a-z\d]+(?:-[a-z\d]+){2}/.test(value);
  if (name.text.startsWith('-')) return hasLettersAndDigits(value);
  if (isVariable) return !/^\d+$/.test(value);
  return (
    (hasLettersAndDigits(value) && value.length >= 12 && (quoted || !CODE.test(value))) || isTypedSecret(name, found)
  );
}

/** Unlike a token, a `secret` is often typed by a person, and as short as a password. */
function isTypedSecret(name: Name, { text, quoted }: Value): boolean {
  if (!/secret(?:.?key)?$|api.?key$/i.test(name.text)) return false;
  if (isVariableName(text)) return quoted && hasLettersAndDigits(text);
  return looksLikeSecret(text, 'password') || (quoted && /^[a-z]{10,}$/.test(text));
}

function isSecretAfterAmbiguousName(name: Name, sign: string, { text: value, quoted }: Value): boolean {
  // A bare `key` holds hashes and ids far more often than secrets.
  if (name.kind === 'maybe' && !isEnvAssignment(name, sign))
    return (
      looksLikeSecret(value, 'token') && value.length >= 20 && (!isHash(value) || /^secret|^auth/i.test(name.text))
    );
  if (name.kind === 'password' && (isEnvAssignment(name, sign) || (quoted && /^p(?:ass|wd?)$/.test(name.text))))
    return /^[a-z]{8,}$/.test(value) || looksLikeSecret(value, 'password');
  const kind = name.kind === 'token' && isEnvAssignment(name, sign) ? 'password' : name.kind;
  return looksLikeSecret(value, kind) && (quoted || !isVariableName(value));
}

function isPassword(text: string, name: Name, sign: string, { text: value, quoted, end }: Value): boolean {
  // Test runners print "PASS: TestLogin2".
  if (name.text === 'PASS' && sign !== '=') return quoted && hasLettersAndDigits(value) && !/\s/.test(value);
  if (sign === '>' || isEnvAssignment(name, sign)) return true;
  if (name.text.startsWith('-') || sign === ' ')
    return !value.startsWith('-') && (sign === '=' || !SENTENCE.test(value));
  if (quoted) return !(/\s/.test(value) && SENTENCE.test(value));
  if (hasLettersAndDigits(value) || looksLikeSecret(value, 'password')) return true;
  if (isVariableName(value) || /^[A-Z_]+$/.test(value)) return false;
  // A plain word is a variable in a call or an object, and the password itself in a settings file.
  const before = text.slice(Math.max(0, name.start - 60), name.start);
  if (sign === '=') return !/^[,)]/.test(text.charAt(end)) || /[?&;]$/.test(before);
  const isSetting = sign.includes('=')
    ? /(?:^|\n)(?!self|this)(?:[a-z-]+\.)*$/.test(before)
    : isUpperCase(name.text) || /(?:^|\n|\\n)[ \t-]*(?:\w+ )?$/.test(before);
  return isSetting && endsLine(text, end) && /^[a-z\d!@#-]+$/.test(value);
}

function isElement(text: string, name: Name, value: Value): boolean {
  return (
    /<(?:[\w.]+[:.])?$/.test(text.slice(Math.max(0, name.start - 20), name.start)) && text.startsWith('</', value.end)
  );
}

/** `NAME=value`, as in a shell or an environment file, where an unquoted word is a literal. */
function isEnvAssignment(name: Name, sign: string): boolean {
  return sign === '=' && isUpperCase(name.text);
}

function isUpperCase(name: string): boolean {
  return /^[A-Z\d_-]+$/.test(name);
}
