/** Finds the names and words that introduce a secret. */

/** What a name suggests: a `password` that a person chose, an issued `token`, or (`maybe`) often no secret at all. */
export type SecretKind = 'password' | 'token' | 'maybe';

export interface Name {
  text: string;
  start: number;
  end: number;
  kind: SecretKind;
  /** The name has other meanings, like `pass` or `PASSWORD_FOR_BOB`, so its value must itself look like a secret. */
  ambiguous: boolean;
}

type Meaning = Pick<Name, 'kind' | 'ambiguous'>;

const FOREIGN_PASSWORDS = `kennwort mot.de.passe mdp contrase[ñn]a clave senha palavra.passe wachtwoord has[łl]o heslo
  l[öo]senord adgangskode salasana jelsz[óo] [şŞ]ifre sifre parol[aă] zugangsdaten identifiants credenciales credenciais lozinka kata.sandi mật.khẩu парол[ьяеи]м? κωδικός
  密码 密碼 口令 パスワード 暗証番号 비밀번호 암호 패스워드 รหัสผ่าน पासवर्ड סיסמה كلمة.المرور كلمة.السر رمز.عبور`;
const FOREIGN_TOKENS = `schl[üu]ssel geheimnis jeton clé chave chiave sleutel klucz токен ключ секрет 密钥 秘钥 金鑰 密鑰 私钥 令牌
  トークン シークレット キー 토큰 시크릿 키`;
const anyOf = (words: string): string => words.split(/\s+/).join('|');
const STEMS =
  'pass|pw|secret|token|cred|key|auth|salt|pepper|psk|seed|jwt|bearer|crypt|fernet|hmac|pin_?code|pat(?![a-z])';
const ASCII_ONLY = `${FOREIGN_PASSWORDS} ${FOREIGN_TOKENS}`.split(/\s+/).filter((word) => /^[a-z]{3}/.test(word));
const ASCII_TRIGGER = new RegExp(`(${STEMS})|${ASCII_ONLY.join('|')}`, 'gi');
const TRIGGER = new RegExp(`(${STEMS})|${anyOf(FOREIGN_PASSWORDS)}|${anyOf(FOREIGN_TOKENS)}`, 'gi');
const FOREIGN_PASSWORD = new RegExp(`^(?:${anyOf(FOREIGN_PASSWORDS)})$`, 'i');
/** These also mean the key of a table, or a word. */
const ALSO_ORDINARY = /^(?:clave|chave|chiave|clé|mdp|parola|キー|키)$/i;

const WORDS = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const PASSWORD = /pass(?:w(?:or)?d|phrase|code|wort|ord)$/;
const SHORT_PASSWORD = /(?:pass|pwd?|psk)$/;
const ACCOUNT =
  /(?:db|pg|sql|redis|mongo|smtp|mail|ftp|ssh|user|admin|root|proxy|auth|store|key|require|bind|become|sudo|default|wifi|login)$/;
/** After these words, "pass" has its ordinary meaning, as in `firstPass`. */
const ORDINARY_PASS = /^(?:first|second|last|next|one|two|single|multi|render|tests?|all|should|must|by|old)$/;
const ISSUED_KEY =
  /(?:api|app|access|secret|private|priv|account|signing|encryption|master|client|licen[sc]e|auth|shared|subscription|unseal|recovery|deploy|service|admin)$/;
const NON_SECRET_KEY =
  /(?:public|pub|publishable|cache|foreign|sort|partition|object|idempotency|storage|s3|host|gpg|pgp|row|hot|mon|site|dedupe?)$/;
const NON_SECRET_TOKEN = /^(?:page|next|continuation|cancel(?:lation)?|sync|pagination|resume|bos|eos|pad|unk)$/;
/** Suffixes with which a name still means the secret itself, as in `API_KEY_PROD`. */
const QUALIFIER =
  /^(?:\d+|prod(?:uction)?|dev(?:elopment)?|stag(?:e|ing)|live|local|qa|uat|ci|ro|rw|old|new|value|base|b|data|plain(?:text)?|primary|secondary|admin|root|confirm(?:ation)?)$/;
/** Suffixes with which a name means a property of the secret, as in `API_KEY_FILE`. */
const ATTRIBUTE =
  /^(?:ids?|names?|ur[li]|endpoint|file(?:name)?|path|dir|type|kind|len(?:gth)?|size|count|min|max|limit|ttl|expir\w*|policy|regexp?|pattern|field|label|header|prefix|env|var|ref|arn|hash(?:ed|ing)?|digest|sha|checksum|fingerprint|thumbprint|algo(?:rithm)?|version|error|usage|index|address|stdin|prompt|format|method|mode)$/i;

const meanings = new Map<string, Meaning | null>();
const MAX_CACHED_NAMES = 5000;
const MAX_NAME_LENGTH = 80;

/** The first name at or after `from`. If the text `isAscii`, words in other scripts are not searched for. */
export function nextName(text: string, from: number, isAscii: boolean): Name | undefined {
  const trigger = isAscii ? ASCII_TRIGGER : TRIGGER;
  trigger.lastIndex = from;
  for (let match = trigger.exec(text); match; match = trigger.exec(text)) {
    const name = match[1]
      ? readEnglishName(text, match.index, trigger)
      : readForeignName(text, match.index, trigger.lastIndex);
    if (name) return name;
  }
  return undefined;
}

/** Whether the word after "password" or "key" turns it into something else, as in "key fingerprint". */
export function isAttribute(word: string): boolean {
  return ATTRIBUTE.test(word);
}

/** Whether people choose the value, as they do a password or a `JWT_SECRET`. */
export function mayBePlainWord({ text, kind, ambiguous }: Name): boolean {
  return !ambiguous && (kind === 'password' || /_SECRET(?:_KEY)?$/.test(text));
}

/** Reads the whole name around a stem, and moves `trigger` past it. */
function readEnglishName(text: string, at: number, trigger: RegExp): Name | undefined {
  let start = at;
  let end = trigger.lastIndex;
  while (at - start < MAX_NAME_LENGTH && isInName(text.charCodeAt(start - 1))) start--;
  while (isInName(text.charCodeAt(end))) end++;
  trigger.lastIndex = end;
  if (end - start > MAX_NAME_LENGTH) return undefined;
  // The `n` of an escaped line break.
  if (text[start - 1] === '\\' && start < at) start++;
  while (text[end - 1] === '-') end--;
  const name = text.slice(start, end);
  // A mask, or a part of an AWS resource's name.
  if (name === 'secret' && /^(?:\[secret\]|:secret:)$/.test(text.slice(start - 1, end + 1))) return undefined;
  // Prose and settings write "API key" and `api.key` as two words.
  const earlier = /^(?:keys?|pass|token)$/i.test(name)
    ? /\w+[ .]$/.exec(text.slice(Math.max(0, start - 14), start))
    : null;
  const meaning = classifyCached((earlier?.[0] ?? '') + name);
  return meaning ? { text: name, start, end, kind: meaning.kind, ambiguous: meaning.ambiguous } : undefined;
}

function readForeignName(text: string, start: number, end: number): Name | undefined {
  const word = text.slice(start, end);
  const isLatin = /^[a-z]/i.test(word);
  if (isLatin && (/[a-z]/i.test(text.charAt(end)) || (word.length < 7 && /[a-z]/i.test(text.charAt(start - 1)))))
    return undefined;
  return {
    text: word,
    start,
    end,
    kind: FOREIGN_PASSWORD.test(word) ? 'password' : 'token',
    ambiguous: ALSO_ORDINARY.test(word),
  };
}

function isInName(code: number): boolean {
  const letter = code | 0x20;
  return (letter >= 0x61 && letter <= 0x7a) || (code >= 0x30 && code <= 0x39) || code === 0x5f || code === 0x2d;
}

function classifyCached(name: string): Meaning | null {
  let meaning = meanings.get(name);
  if (meaning !== undefined) return meaning;
  if (meanings.size >= MAX_CACHED_NAMES) meanings.clear();
  meaning = classifyName(name);
  // Copy the name: V8 keeps the whole source text in memory for as long as a slice of it lives.
  meanings.set([...name].join(''), meaning);
  return meaning;
}

/** Classifies a name by its last secret-related word, and the words after that one. */
function classifyName(name: string): Meaning | null {
  const words = (name.match(WORDS) ?? []).map((word) => word.toLowerCase());
  if (words.join(' ').endsWith('secret id'))
    return /^[A-Z]*_?[a-z]/.test(name) ? { kind: 'maybe', ambiguous: true } : null;
  for (let at = words.length - 1; at >= 0; at--) {
    const word = words[at] as string;
    const meaning = classifyWord(word, words[at - 1] ?? '', name);
    if (meaning)
      return words.slice(at + 1).every((each) => QUALIFIER.test(each)) ? meaning : { ...meaning, ambiguous: true };
    if (isAttribute(word)) break;
  }
  return null;
}

function classifyWord(word: string, previous: string, name: string): Meaning | undefined {
  const sure = (kind: SecretKind): Meaning => ({ kind, ambiguous: false });
  if (PASSWORD.test(word)) return sure('password');
  if (word === 'passwords' || word === 'creds') return { kind: 'password', ambiguous: true };
  if (SHORT_PASSWORD.test(word)) {
    const prefix = word.replace(SHORT_PASSWORD, '');
    if (ACCOUNT.test(prefix || previous)) return sure('password');
    if (prefix || ORDINARY_PASS.test(previous)) return undefined;
    return { kind: 'password', ambiguous: /[a-z]/.test(name) && word !== 'psk' && !name.startsWith('--') };
  }
  if (/(?:secret|token|credentials?)$/.test(word)) return NON_SECRET_TOKEN.test(previous) ? undefined : sure('token');
  if (/keys?$/.test(word)) {
    const keyType = word.replace(/keys?$/, '') || previous;
    if (NON_SECRET_KEY.test(keyType)) return undefined;
    return ISSUED_KEY.test(keyType) ? sure('token') : { kind: 'maybe', ambiguous: !/[a-z\d][_-]key/i.test(name) };
  }
  if (word === 'seed' && /^(?:mnemonic|wallet|signing|totp|otp)$/.test(previous)) return sure('token');
  if (word === 'masterauth' || word === 'pincode' || (word === 'code' && previous === 'pin')) return sure('password');
  if (/^(?:auth|salt|pepper|pat|encrypt|fernet|hmac)$/.test(word)) return sure('maybe');
  return /^(?:secrets|tokens|authorization|bearer|jwt|seed)$/.test(word)
    ? { kind: 'maybe', ambiguous: true }
    : undefined;
}
