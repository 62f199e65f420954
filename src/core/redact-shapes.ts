import { isPlaceholder, MASK, maskFor } from './redact-value.js';

/** Tokens that say by their shape who issued them. */
const ISSUED = new RegExp(
  `(?:${[
    'gh[pousr]_[A-Za-z0-9]{30,}',
    'github_pat_\\w{40,}',
    'gl(?:pat|ptt|rt|dt)-[\\w-]{20,}',
    'sk-(?=[\\w-]{0,80}\\d)(?:(?:ant|proj|svcacct|admin|or)-[\\w-]{20,}|[A-Za-z0-9]{20,})',
    '[sr]k_(?:live|test)_[A-Za-z0-9]{16,}',
    'whsec_[A-Za-z0-9]{24,}',
    '(?:AKIA|ASIA)[A-Z0-9]{16}\\b',
    'AIza[\\w-]{35}',
    'ya29\\.[\\w-]{20,}',
    'GOCSPX-[\\w-]{20,}',
    'x(?:ox[abeprs]|app)-[A-Za-z0-9-]{10,}',
    '(?:npm|hf|gsk|r8)_[A-Za-z0-9]{30,}',
    'pypi-AgE[\\w-]{40,}',
    'SG\\.[\\w-]{20,24}\\.[\\w-]{39,50}',
    '(?:shp(?:at|ca|pa|ss)|do[opr]_v1|sbp)_[a-f0-9]{32,}',
    '(?:dckr_pat|lin_api|glsa)_[\\w-]{24,}',
    'hv[sb]\\.[\\w-]{24,}',
    'AGE-SECRET-KEY-1[A-Z0-9]{50,}',
    // The look-behind keeps a long run of `eyJ` from being read again at each one.
    'eyJ(?<!eyJ[\\w-]{0,20}eyJ)[\\w-]{8,2000}\\.eyJ[\\w-]{8,8000}\\.[\\w-]{8,}',
  ].join('|')})`,
  'g',
);

/** In escaped JSON or a URL, the `n` of `\n` and the `D` of `%3D` are no part of the word after them. */
const INSIDE_WORD = /\w$(?<!\\[nrt]|%[\dA-F]{2}|\\u[\da-f]{4})/i;

const ARGUMENT = /("[^"\n]{3,200}"|'[^'\n]{3,200}'|[^\s"'`\\-][^\s"'`\\]{2,200})/.source;
const SAME_COMMAND = /[^\n|;&`]{0,300}?/.source;

/** Each has two groups: what announces a secret, and the secret. */
const ANNOUNCED = [
  // A password may hold an `@`, so the host starts at the last one.
  /(:\/\/[^\s:@/"'`]{0,100}:)([^\s/"'`]{3,200})(?=@[\w[$<{])/g,
  /(https?:\/\/)((?=[\w-]{0,40}\d)[\w-]{20,200})(?=(?::[\w*[\]-]{0,20})?@)/g,
  /([?&;](?:sig|signature|x-(?:amz|goog)-signature|key)=)((?=[\w%+/=-]{0,40}\d)[\w%+/=-]{16,})/gi,
  /(authorization\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?(?:bearer|basic|token) )([\w.~+/=-]{8,})/gi,
  /(Bearer )((?=[\w.~+/=-]{0,40}\d)[\w.~+/=-]{16,})/g,
  /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)([\w/-]{20,})/g,
  /(curl [^\n]{0,300}?(?:-u|--user) ["']?[^\s:]{1,100}:)([^\s"']{3,200})/g,
  new RegExp(`((?:mysql|mariadb)[a-z-]{0,10}(?= )${SAME_COMMAND} -p)(?!\\d+:\\d)${ARGUMENT}`, 'g'),
  new RegExp(`(sshpass -p ?|redis-cli(?= )${SAME_COMMAND} -a |docker login(?= )${SAME_COMMAND} -p )${ARGUMENT}`, 'g'),
  /((?:(?:with|encrypted|login|superuser|createdb|(?:user|role) \S{1,64}) password|identified (?:with \w{1,40} )?by) )('[^'\n]{3,200}')/gi,
];
const COOKIES = /(cookie\\?["']?: ?\\?["']?)([\w.-]{1,80}=[^\n"'`\\]{8,8000})/gi;
const COOKIE = /(^|; ?)([\w.-]{1,80})=([^\s;]{8,})/g;
const COOKIE_ATTRIBUTE = /^(?:path|domain|expires|max-age|samesite)$/i;
const SESSION_COOKIE = /sess|sid|auth|token|jwt|[cx]srf|remember/i;
/** One pass that spares most texts all of the patterns above. */
const MAY_ANNOUNCE =
  /:\/\/|sig=|ture=|key=|authoriz|bearer |slack\.com|discord|curl |mysql|mariadb|sshpass|redis-cli|r login|password '|identified |cookie/i;

/** Masks the tokens that are known by their issuer's prefix. */
export function maskIssued(text: string): string {
  let masked = '';
  let done = 0;
  ISSUED.lastIndex = 0;
  for (let match = ISSUED.exec(text); match; match = ISSUED.exec(text)) {
    if (INSIDE_WORD.test(text.slice(Math.max(0, match.index - 6), match.index))) continue;
    masked += text.slice(done, match.index) + MASK;
    done = ISSUED.lastIndex;
  }
  return masked + text.slice(done);
}

/** Masks what is known by its place in a URL, a header, a command line or an SQL statement. */
export function maskAnnounced(text: string): string {
  if (!MAY_ANNOUNCE.test(text)) return text;
  return ANNOUNCED.reduce((masked, pattern) => masked.replace(pattern, maskArgument), text).replace(
    COOKIES,
    (_, lead: string, cookies: string) => lead + cookies.replace(COOKIE, maskCookie),
  );
}

function maskArgument(whole: string, lead: string, argument: string): string {
  const quote = /^["']/.exec(argument)?.[0] ?? '';
  const value = quote ? argument.slice(1, -1) : argument;
  return isPlaceholder(value) ? whole : lead + quote + maskFor(value) + quote;
}

function maskCookie(whole: string, gap: string, name: string, value: string): string {
  const secret = SESSION_COOKIE.test(name) || (value.length >= 16 && !COOKIE_ATTRIBUTE.test(name));
  return secret && !isPlaceholder(value) ? `${gap}${name}=${maskFor(value)}` : whole;
}
