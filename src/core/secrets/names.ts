/** Finds the names and words that announce a secret. */

/** What a name promises. People choose a `password`, a `token` is issued, and a `maybe` is often something else. */
export type Secrecy = 'password' | 'token' | 'maybe';

export interface Name {
  text: string;
  start: number;
  end: number;
  secrecy: Secrecy;
  /** Only a value that looks like a secret counts, as after `pass` or `PASSWORD_FOR_BOB`. */
  doubtful: boolean;
}

type Meaning = Pick<Name, 'secrecy' | 'doubtful'>;

const OTHER_PASSWORDS = `kennwort mot.de.passe mdp contrase[ñn]a clave senha palavra.passe wachtwoord has[łl]o heslo
  l[öo]senord adgangskode salasana jelsz[óo] [şŞ]ifre sifre parol[aă] zugangsdaten identifiants credenciales credenciais lozinka kata.sandi mật.khẩu парол[ьяеи]м? κωδικός
  密码 密碼 口令 パスワード 暗証番号 비밀번호 암호 패스워드 รหัสผ่าน पासवर्ड סיסמה كلمة.المرور كلمة.السر رمز.عبور`;
const OTHER_TOKENS = `schl[üu]ssel geheimnis jeton clé chave chiave sleutel klucz токен ключ секрет 密钥 秘钥 金鑰 密鑰 私钥 令牌
  トークン シークレット キー 토큰 시크릿 키`;
const anyOf = (words: string): string => words.split(/\s+/).join('|');
const STEMS =
  'pass|pw|secret|token|cred|key|auth|salt|pepper|psk|seed|jwt|bearer|crypt|fernet|hmac|pin_?code|pat(?![a-z])';
const ASCII_ONLY = `${OTHER_PASSWORDS} ${OTHER_TOKENS}`.split(/\s+/).filter((word) => /^[a-z]{3}/.test(word));
const CUE_IN_ASCII = new RegExp(`(${STEMS})|${ASCII_ONLY.join('|')}`, 'gi');
const CUE = new RegExp(`(${STEMS})|${anyOf(OTHER_PASSWORDS)}|${anyOf(OTHER_TOKENS)}`, 'gi');
const OTHER_PASSWORD = new RegExp(`^(?:${anyOf(OTHER_PASSWORDS)})$`, 'i');
/** These also mean the key of a table, or a word. */
const ALSO_ORDINARY = /^(?:clave|chave|chiave|clé|mdp|parola|キー|키)$/i;

const WORDS = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const PASSWORD = /pass(?:w(?:or)?d|phrase|code|wort|ord)$/;
const SHORT_PASSWORD = /(?:pass|pwd?|psk)$/;
const ACCOUNT =
  /(?:db|pg|sql|redis|mongo|smtp|mail|ftp|ssh|user|admin|root|proxy|auth|store|key|require|bind|become|sudo|default|wifi|login)$/;
const ROUND = /^(?:first|second|last|next|one|two|single|multi|render|tests?|all|should|must|by|old)$/;
const ISSUED_KEY =
  /(?:api|app|access|secret|private|priv|account|signing|encryption|master|client|licen[sc]e|auth|shared|subscription|unseal|recovery|deploy|service|admin)$/;
const PLAIN_KEY =
  /(?:public|pub|publishable|cache|foreign|sort|partition|object|idempotency|storage|s3|host|gpg|pgp|row|hot|mon|site|dedupe?)$/;
const PLAIN_TOKEN = /^(?:page|next|continuation|cancel(?:lation)?|sync|pagination|resume|bos|eos|pad|unk)$/;
/** After these, the name still means the secret itself. */
const QUALIFIER =
  /^(?:\d+|prod(?:uction)?|dev(?:elopment)?|stag(?:e|ing)|live|local|qa|uat|ci|ro|rw|old|new|value|base|b|data|plain(?:text)?|primary|secondary|admin|root|confirm(?:ation)?)$/;
/** After these, it means something about the secret. */
const ATTRIBUTE =
  /^(?:ids?|names?|ur[li]|endpoint|file(?:name)?|path|dir|type|kind|len(?:gth)?|size|count|min|max|limit|ttl|expir\w*|policy|regexp?|pattern|field|label|header|prefix|env|var|ref|arn|hash(?:ed|ing)?|digest|sha|checksum|fingerprint|thumbprint|algo(?:rithm)?|version|error|usage|index|address|stdin|prompt|format|method|mode)$/i;

const meanings = new Map<string, Meaning | null>();
const MOST_REMEMBERED = 5000;
const LONGEST_NAME = 80;

/** The first name at or after `from`. Calls for one text share `isAscii`, which spares it the words of other scripts. */
export function nextName(text: string, from: number, isAscii: boolean): Name | undefined {
  const cue = isAscii ? CUE_IN_ASCII : CUE;
  cue.lastIndex = from;
  for (let match = cue.exec(text); match; match = cue.exec(text)) {
    const name = match[1] ? englishName(text, match.index, cue) : otherName(text, match.index, cue.lastIndex);
    if (name) return name;
  }
  return undefined;
}

/** Whether the word after "password" or "key" turns it into something else, as in "key fingerprint". */
export function isAttribute(word: string): boolean {
  return ATTRIBUTE.test(word);
}

/** Whether people choose the value, as they do a password or a `JWT_SECRET`. */
export function mayBePlainWord({ text, secrecy, doubtful }: Name): boolean {
  return !doubtful && (secrecy === 'password' || /_SECRET(?:_KEY)?$/.test(text));
}

/** Reads the whole name around a stem, and moves `cue` past it. */
function englishName(text: string, at: number, cue: RegExp): Name | undefined {
  let start = at;
  let end = cue.lastIndex;
  while (at - start < LONGEST_NAME && isInName(text.charCodeAt(start - 1))) start--;
  while (isInName(text.charCodeAt(end))) end++;
  cue.lastIndex = end;
  if (end - start > LONGEST_NAME) return undefined;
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
  const meaning = rememberedMeaning((earlier?.[0] ?? '') + name);
  return meaning ? { text: name, start, end, secrecy: meaning.secrecy, doubtful: meaning.doubtful } : undefined;
}

function otherName(text: string, start: number, end: number): Name | undefined {
  const word = text.slice(start, end);
  const isLatin = /^[a-z]/i.test(word);
  if (isLatin && (/[a-z]/i.test(text.charAt(end)) || (word.length < 7 && /[a-z]/i.test(text.charAt(start - 1)))))
    return undefined;
  return {
    text: word,
    start,
    end,
    secrecy: OTHER_PASSWORD.test(word) ? 'password' : 'token',
    doubtful: ALSO_ORDINARY.test(word),
  };
}

function isInName(code: number): boolean {
  const letter = code | 0x20;
  return (letter >= 0x61 && letter <= 0x7a) || (code >= 0x30 && code <= 0x39) || code === 0x5f || code === 0x2d;
}

function rememberedMeaning(name: string): Meaning | null {
  let meaning = meanings.get(name);
  if (meaning !== undefined) return meaning;
  if (meanings.size >= MOST_REMEMBERED) meanings.clear();
  meaning = readMeaning(name);
  // A slice would keep the whole text that it came from alive.
  meanings.set([...name].join(''), meaning);
  return meaning;
}

/** The last word that speaks of a secret decides, together with those after it. */
function readMeaning(name: string): Meaning | null {
  const words = (name.match(WORDS) ?? []).map((word) => word.toLowerCase());
  if (words.join(' ').endsWith('secret id'))
    return /^[A-Z]*_?[a-z]/.test(name) ? { secrecy: 'maybe', doubtful: true } : null;
  for (let at = words.length - 1; at >= 0; at--) {
    const word = words[at] as string;
    const meaning = wordMeaning(word, words[at - 1] ?? '', name);
    if (meaning)
      return words.slice(at + 1).every((each) => QUALIFIER.test(each)) ? meaning : { ...meaning, doubtful: true };
    if (isAttribute(word)) break;
  }
  return null;
}

function wordMeaning(word: string, previous: string, name: string): Meaning | undefined {
  const sure = (secrecy: Secrecy): Meaning => ({ secrecy, doubtful: false });
  if (PASSWORD.test(word)) return sure('password');
  if (word === 'passwords' || word === 'creds') return { secrecy: 'password', doubtful: true };
  if (SHORT_PASSWORD.test(word)) {
    const prefix = word.replace(SHORT_PASSWORD, '');
    if (ACCOUNT.test(prefix || previous)) return sure('password');
    if (prefix || ROUND.test(previous)) return undefined;
    return { secrecy: 'password', doubtful: /[a-z]/.test(name) && word !== 'psk' && !name.startsWith('--') };
  }
  if (/(?:secret|token|credentials?)$/.test(word)) return PLAIN_TOKEN.test(previous) ? undefined : sure('token');
  if (/keys?$/.test(word)) {
    const kind = word.replace(/keys?$/, '') || previous;
    if (PLAIN_KEY.test(kind)) return undefined;
    return ISSUED_KEY.test(kind) ? sure('token') : { secrecy: 'maybe', doubtful: !/[a-z\d][_-]key/i.test(name) };
  }
  if (word === 'seed' && /^(?:mnemonic|wallet|signing|totp|otp)$/.test(previous)) return sure('token');
  if (word === 'masterauth' || word === 'pincode' || (word === 'code' && previous === 'pin')) return sure('password');
  if (/^(?:auth|salt|pepper|pat|encrypt|fernet|hmac)$/.test(word)) return sure('maybe');
  return /^(?:secrets|tokens|authorization|bearer|jwt|seed)$/.test(word)
    ? { secrecy: 'maybe', doubtful: true }
    : undefined;
}
