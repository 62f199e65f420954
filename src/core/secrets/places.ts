/** Secrets that are recognised by their position in a URL, a header, an SQL statement, a call or a file format. */
import { isHash, hasLettersAndDigits, isVariableName, looksLikePassword, looksLikeToken } from './looks.js';
import type { Rule } from './rule.js';

const isOpaque = (value: string): boolean => looksLikeToken(value) && !isHash(value);

const ADDRESSES: Rule[] = [
  // A password may hold an `@`, so the host starts at the last one.
  { triggers: ['://'], pattern: /[^\s:/"'`]{0,100}:([^\s/"'`]{3,200})(?=@(?:[\w[$<{]|\s|$))/y },
  { triggers: ['://'], pattern: /[\w.-]{1,60}:(?!\d+\/)([^\s"'`@]{6,100})(?=@[\w[$<{])/y, accepts: looksLikeToken },
  { triggers: ['://'], pattern: /((?=[\w-]{0,40}\d)[\w-]{20,200})(?=(?::[\w*[\]-]{0,20})?@)/y },
  {
    triggers: ['sig=', 'signature=', 'key=', 'appid='],
    pattern: /(?<=[?&;](?:x-\w{3,4}-)?[a-z]+=)([\w%+/=-]{16,})/iy,
    accepts: hasLettersAndDigits,
  },
  {
    triggers: ['secret=', 'token='],
    pattern: /(?<=[?&]\w{0,20}(?:secret|token)=)([a-z]{10,})(?![\w(])/y,
    accepts: (value) => !isVariableName(value),
  },
  { triggers: ['code='], pattern: /(?<=[?&]code=)([\w%+/=.-]{20,})/y, accepts: looksLikeToken },
  {
    triggers: ['hooks.slack.com/', '/api/webhooks/'],
    pattern: /(?:services\/|triggers\/|workflows\/)?([\w/-]{20,})/y,
    accepts: hasLettersAndDigits,
  },
  { triggers: ['telegram.org/bot'], pattern: /\d{6,12}:([\w-]{30,})/y },
  { triggers: ['infura.io/', 'alchemy.com/'], pattern: /v\d\/([\w-]{20,})/y },
];

const HEADERS: Rule[] = [
  {
    triggers: ['authorization'],
    pattern: /\\?["']?\]?\s{0,3}[:=,]?\s{0,3}\\?["']?(?:bearer|basic|token) ([\w.~+/=-]{8,})/iy,
    accepts: (value) => !/^[a-z]+\.?$/.test(value),
  },
  {
    triggers: ['authorization'],
    pattern: /\\?["']?\]?\s{0,3}[:=,]\s{0,3}\\?["']?(?:[\w-]{2,20} )?([\w.~+/=:-]{16,2000})/y,
    accepts: looksLikeToken,
  },
  { triggers: ['bearer '], pattern: /(?<=Bearer )([\w.~+/=-]{16,})/y, accepts: hasLettersAndDigits },
  { triggers: ['basic '], pattern: /(?<=Basic )([A-Za-z\d+/]{16,}={0,2})/y, accepts: isOpaque },
  {
    triggers: ['cookie', ' -b '],
    pattern: /(?<=cookie)\\?["']?[: ] ?\\?["']?|(?<= -b )["']/iy,
    // The group is only set for a cookie that is long, or is named like a session.
    each: /(?:; ?)?(?:(?:path|domain|expires|max-age|samesite)=[^\n;"'`\\]{0,200}|[\w.-]{1,80}=((?<=(?:sess|sid|auth|token|jwt|[cx]srf|remember)[\w.-]{0,40}=)[^\s;"'`\\]{8,4000}|[^\s;"'`\\]{16,4000})|[\w.-]{1,80}=[^\s;"'`\\]{0,15})/iy,
  },
  {
    triggers: ['sessionid=', 'sessid=', 'connect.sid=', '_session='],
    pattern: /([\w%.+/=-]{16,1000})/y,
    accepts: isOpaque,
  },
];

const STATEMENTS: Rule[] = [
  { triggers: ['identified '], pattern: /(?:with \w{1,40} )?by (?:password )?('[^'\n]{3,200}'|"[^"\n]{3,200}")/iy },
  { triggers: ['identified '], pattern: /by ([^\s;'"]{6,100})/iy, accepts: looksLikePassword },
  {
    triggers: ['create user', 'alter user', 'create role', 'alter role', 'create login', 'alter login', 'set password'],
    pattern: /[^;]{0,200}?(?:password ?[=(]? ?|= ?)N?('[^'\n]{3,200}')/iy,
  },
  { triggers: ['with password ', 'encrypted password '], pattern: /('[^'\n]{3,200}')/y },
  {
    triggers: ['insert into'],
    pattern: /(?=[^;)]{0,200}passw)[^;]{0,300}?values ?\(/iy,
    each: /[^'");]{0,40}('[^'\n]{0,200}')/y,
    accepts: looksLikePassword,
  },
];

const CALLS: Rule[] = [
  // A literal after a user name, a message or a URL, in a call that logs in or signs something.
  {
    triggers: [
      'auth(',
      'auth=(',
      'login(',
      'authenticate(',
      'credential(',
      'credentials(',
      'connect(',
      'connection(',
      'signin(',
      '.sign(',
      '.verify(',
      'jwt.encode(',
      'jwt.decode(',
      'createhmac(',
      'pdo(',
      'mysqli(',
      'wifi.begin(',
      'wifi.softap(',
    ],
    pattern: /(?:[^\n(),]{1,120},\s{0,20}){1,4}(["'][^\s"']{6,200}["'])/y,
    accepts: (value) => looksLikePassword(value) && !/^[A-Z]{2}\d{3}$/.test(value),
  },
  {
    triggers: ['bcrypt.hash(', 'bcrypt.hashsync(', 'hashpw(', 'password_hash('],
    pattern: /b?(["'][^\s"']{6,200}["'])/y,
    accepts: looksLikePassword,
  },
  // A random literal from which a service's client is made, as in `new Stripe("…")`.
  {
    triggers: ['new ', 'client(', 'api('],
    pattern:
      /(?:(?<=\()|(?<=new )(?![\w.]{0,40}(?:[Ii]d|ID|Key|Error|Exception|Address|String|Hash)\()[A-Z][\w.]{1,40}\()(["'][\w-]{24,200}["'])/y,
    accepts: isOpaque,
  },
];

const FILES: Rule[] = [
  // .pgpass, /etc/shadow and .htpasswd
  {
    triggers: [':5432:', ':5433:', ':6432:', '*:*:'],
    pattern: /(?<=(?:^|[\s"'])[\w.*-]{1,80}:[\d*]{1,4}:)[\w*-]{1,60}:[\w.@-]{1,60}:([^\s"']{3,200})/y,
  },
  { triggers: [':$1$', ':$5$', ':$6$', ':$y$', ':$2a$', ':$2b$', ':$2y$', ':$apr1$'], pattern: /([\w./$=]{20,200})/y },
  // The private members of a JSON Web Key, and values that AWS and Azure hand out.
  {
    triggers: ['"d":', '"k":', '"p":', '"q":', '"dp":', '"dq":', '"qi":'],
    pattern: / ?("[\w-]{40,}")/y,
    accepts: isOpaque,
  },
  { triggers: ['securestring', '"keyname"'], pattern: /[^{}]{0,200}?"value": ?("[^"\n]{6,2000}")/iy },
  { triggers: ['secretstring'], pattern: /": ?("[^"\n{]{6,2000}")/y },
  { triggers: ['sonar.login'], pattern: /=(\w{20,})/y },
  // The one-time codes of an account, after their heading.
  {
    triggers: ['recovery code', 'backup code'],
    pattern: /s?(?:[^\n:]{0,60}:| (?:is|are))|s(?=\r?\n)/iy,
    each: /[\s,*`-]{1,20}(?:\d\d?[.)] )?((?:[A-Za-z\d]{4,6}-){1,5}[A-Za-z\d]{4,6}|\d{4} ?\d{4}|[A-Za-z\d]{10,24}(?! [A-Za-z]+\b))\b/y,
    accepts: (value) => /\d/.test(value),
  },
  // Every value of a Kubernetes Secret.
  {
    triggers: ['kind: secret'],
    pattern: /(?<=Secret)\r?\n(?:(?!---|kind:)[^\n]{0,200}\n){0,20}?(?:data|stringData):/y,
    each: /\r?\n +[\w.-]{1,100}: +("[^"\n]+"|\S+)/y,
  },
];

export const PLACE_RULES: Rule[] = [...ADDRESSES, ...HEADERS, ...STATEMENTS, ...CALLS, ...FILES];
