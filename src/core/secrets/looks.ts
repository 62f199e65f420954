/** Classifies a value by its characters alone, without the text around it. */

const TEMPLATE = /^(?:\$[{(]|#\{|\{\{|[<{[%].*[>}\])%]$|%\(|\*\*|…|x{4}|X{4}|\.\.\.|•|(?:your|YOUR)[_-]|\$[A-Z\d_]+\b)/;
const SIGIL = /^[<{[%*$]/;
const VARIABLE = /^\W?[a-z_]*(?:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|key)\d?$/i;
const QUANTITY = /^[\d.,]+-?(?:[nµum]?s|min|[kmg]i?b?|%|px|bits?|bytes?|char\w*|digits?|days?|hours?)$/i;
const PATH = /^(?:[.~]{0,2}\/[a-zA-Z.][\w.-]*(?:\/|$)|[A-Z]:(?:$|\\)|[\w+]+:\/\/)/;
const FILE = /\.[a-z]{1,4}(?::\d+)*:?$/;
/** Algorithms, standards, types, versions and dates: they have letters and digits, and are often named near a password. */
const TECHNICAL =
  /(?:^|[^a-z])(?:sha|md|aes|rsa|base|utf|pbkdf|pkcs|argon|blake|chacha|ed|x|oauth|rfc|iso|cve|tls|ssl|https?|ipv|u?int|float|win|ntlm|fido|python|latin|cp|v)v?[_-]?\d|^\d+(?:[.:-]\d+)+|^0x|^(?:1password|auth0)/i;
/** Default passwords of container images and tutorials, which are also ordinary words or a product's version. */
const DEFAULT_PASSWORD =
  /^(?:(?:postgres(?:ql)?|mariadb|mongodb|rabbitmq|elastic|grafana)\d{0,2}|minioadmin|password|passwd|secret|example|changeme|changeit|default|docker|testing|\d{1,8})$/i;
const HEX = /^(?:0x)?[\da-f-]+$/i;
const TOKEN_CHARACTERS = /^[\w+/=.~:%$|!*-]+$/;
const SYLLABLE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const PRONOUNCEABLE = /[A-Z]?(?=[a-z]{0,2}[aeiou])[a-z]{2,}/g;
const SEPARATE_WORD = /(?<![A-Za-z\d])[A-Za-z][a-z]{3,}(?![A-Za-z\d])/g;

/** Whether a value only stands for a secret: a variable, a template, or a mask. */
export function isPlaceholder(value: string): boolean {
  if (TEMPLATE.test(value)) return true;
  return (
    SIGIL.test(value) &&
    (!hasLettersAndDigits(value) || isVariableName(value) || /[\s"'{}[\]]|^.\w+(?:\.|->)|^%\d/.test(value))
  );
}

export function isVariableName(value: string): boolean {
  return VARIABLE.test(value);
}

export function isDefaultPassword(value: string): boolean {
  return DEFAULT_PASSWORD.test(value);
}

export function isQuantity(value: string): boolean {
  return QUANTITY.test(value);
}

export function isPath(value: string): boolean {
  return PATH.test(value);
}

export function isFileName(value: string): boolean {
  return FILE.test(value);
}

/** Hex digits, perhaps after a label. A secret can look the same, so only a strong name makes it one. */
export function isHash(value: string): boolean {
  return HEX.test(value) || /[:_.-][\da-f]{16,}$/.test(value);
}

export function hasLettersAndDigits(value: string): boolean {
  return /\d/.test(value) && /[a-z]/i.test(value);
}

/** Hex, base64 and their like: long, and changing between capitals, small letters and digits more often than names do. */
export function isRandom(value: string): boolean {
  if (value.length < 16 || !TOKEN_CHARACTERS.test(value) || isPlaceholder(value)) return false;
  const sample = value.slice(0, 128);
  if (HEX.test(sample)) return hasLettersAndDigits(sample.replace(/^0x/, '')) && new Set(sample).size > 7;
  const run = (sample.match(/[A-Za-z\d]{8,}/g) ?? []).join('');
  if (run.length < 14 || run.length < sample.length / 2) return false;
  if (/[A-Z]/.test(run) && (run.match(PRONOUNCEABLE) ?? []).join('').length > run.length * 0.7) return false;
  if ((sample.match(SEPARATE_WORD)?.length ?? 0) > 2) return false;
  const syllables = run.match(SYLLABLE)?.length ?? 0;
  const digitRuns = run.match(/\d+/g)?.length ?? 0;
  return run.length / syllables < (digitRuns > 0 ? 3 : 2.5) || digitRuns >= 2 + run.length / 16;
}

/** A random value that is not a URL, a path or a labelled hash. */
export function looksLikeToken(value: string): boolean {
  return (
    isRandom(value) &&
    !/^[.~]{1,2}\/|:\/\/|^(?:sha\d+|md5|h1|arn)[:-]|^0x[\da-fA-F]{40}$|^\/[A-Za-z][a-z]+\//.test(value) &&
    !isFileName(value)
  );
}

/** Weaker than `looksLikeToken`, which misses tokens of one letter case and short ones. For after a sure name. */
export function mayBeToken(value: string): boolean {
  if (!/^[A-Za-z\d][\w+/=-]{15,}$/.test(value) || isHash(value)) return false;
  if (!/\d[A-Za-z]/.test(value) && (value.match(/[a-z][A-Z]/g)?.length ?? 0) < value.length / 6) return false;
  return !/(?<![A-Za-z\d])(?:[a-z]{5,}|[A-Z]{5,})(?![A-Za-z\d])|(?:[A-Z][a-z]{3,}.*){2}/.test(value);
}

/** One word that is unlikely in prose or code: letters mixed with digits or symbols, or unpronounceable letters. */
export function looksLikePassword(value: string): boolean {
  if (value.length < 6 || /\s/.test(value) || isPlaceholder(value)) return false;
  if (looksLikeToken(value)) return true;
  if (value.length > 40 || /[()[\]{}<>=/\\|,:]|\.[A-Za-z]|^-|^[a-z\d]+(?:[_-][a-z\d]+){2}/.test(value)) return false;
  if (isQuantity(value) || TECHNICAL.test(value) || /^[A-Z\d_-]+$|^[a-z\d]*_\w*$|^[\w.]+@$/.test(value)) return false;
  if (/^[a-z]+$/.test(value)) return isUnpronounceable(value);
  return hasLettersAndDigits(value) || /[a-z][!@#$%^&*]+[a-z]|^[A-Z][a-z]+[@#$%^&]+$/i.test(value);
}

/** Excludes short values, and identifiers that are just words and a digit, such as `userName2`. */
export function isStrongPassword(password: string): boolean {
  return password.length >= 8 && !/^(?:[a-z]+(?:[A-Z][a-z]+)*|(?:[A-Z][a-z]+){2,})\d$|^[A-Za-z]+-\d+$/.test(password);
}

/** Whether a secret is unlikely to be an ordinary word too, so that it can be masked wherever it stands. */
export function isDistinctive(secret: string): boolean {
  if (!isStrongPassword(secret) || isDefaultPassword(secret)) return false;
  const hasAllKinds = [/[a-z]/, /[A-Z]/, /\d/, /[^\w\s]/].every((kind) => kind.test(secret));
  return looksLikePassword(secret) || (hasAllKinds && !isPath(secret) && !isFileName(secret));
}

/** A password with small letters, digits, and a capital or a sign, that is not built like a name in code. */
export function isObviousPassword(password: string): boolean {
  if (password.length > 20 || !looksLikePassword(password) || !isStrongPassword(password) || isHash(password))
    return false;
  if (
    /^[A-Za-z][a-z]+(?:[A-Z][a-z]+|\d+[A-Z][a-z]{2,})+\d*$|^[A-Z]{2,}\d*[A-Z][a-z]+|[a-z][A-Z]{2,}\d*$|^\*|[a-z](?:16|32|64|128|256|512)$|[_-]/.test(
      password,
    )
  )
    return false;
  return (
    /[a-z]{2}/.test(password) && /[A-Z!@#$%^&*]/.test(password) && /\d.*[\d!@#$%^&*]|[!@#$%^&*].*\d/.test(password)
  );
}

function isUnpronounceable(word: string): boolean {
  return word.length >= 11 && /[^aeiouy]{4}/.test(word) && /[jqxz].*[jkqvwxz]|[kvw].*[jqxz]/.test(word);
}
