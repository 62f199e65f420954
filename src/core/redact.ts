const MASK = '[secret]';

/** Tokens that say by their shape who issued them. */
const ISSUED = new RegExp(
  `\\b(?:${[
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
    'eyJ[\\w-]{8,2000}\\.eyJ[\\w-]{8,8000}\\.[\\w-]{8,}',
  ].join('|')})`,
  'g',
);

/** A key's body is masked even when its end was cut off. */
const PRIVATE_KEY =
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)((?:(?:\s|\\[nr]){1,40}(?:[A-Za-z0-9+/=]{16,}|[\w-]{1,20}: [\w,-]{1,80})){1,400}(?:(?:\s|\\[nr]){1,40}[A-Za-z0-9+/=]{1,15}(?=(?:\s|\\[nr]){1,40}-----END))?)/g;

/** Each has two groups: what announces a secret, and the secret. */
const ANNOUNCED = [
  PRIVATE_KEY,
  /(:\/\/[^\s:@/]{0,100}:)([^\s@/]{3,200})(?=@)/g,
  /(\bauthorization["']?\s{0,3}[:=]\s{0,3}["']?(?:bearer|basic|token) )([\w.~+/=-]{8,})/gi,
  /(\bBearer )((?=[\w.~+/=-]{0,40}\d)[\w.~+/=-]{16,})/g,
  /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)([\w/-]{20,})/g,
  /(\bcurl [^\n]{0,300}?(?:-u|--user) ["']?[^\s:]{1,100}:)([^\s"']{3,200})/g,
];

const ASSIGNED =
  /((?:passw(?:or)?d|passphrase|[_-]pwd|_pass|secret|token|credentials?|(?:api|access|secret|private|account|signing|encryption)[_-]?key)(?:\\?["'])?(?: {0,3}[:=] {0,3}| is | )(\\?["'`])?)([^\s"'`\\,;&]{6,500})/gi;

/** Replaces credentials by `[secret]`. The result is never longer, so a budget met before masking still holds. */
export function maskSecrets(text: string): string {
  let masked = text.replace(ISSUED, MASK);
  for (const pattern of ANNOUNCED) {
    masked = masked.replace(pattern, (whole, lead: string, value: string) =>
      isPlaceholder(value) ? whole : lead + maskFor(value),
    );
  }
  return masked.replace(ASSIGNED, (whole, lead: string, quote: string | undefined, value: string, at: number) => {
    const before = masked.slice(Math.max(0, at - 40), at);
    return isAssignedSecret(before, lead, quote !== undefined, value) ? lead + maskFor(value) : whole;
  });
}

function maskFor(value: string): string {
  return value.length >= MASK.length ? MASK : '***';
}

function isPlaceholder(value: string): boolean {
  return /^(?:\$[{(A-Z_]|[<{[%*]|x{4}|\.\.\.)/.test(value);
}

/** Tells `DB_PASSWORD=hunter2` from code and prose such as `token = readToken()` and `token: expired`. */
function isAssignedSecret(before: string, lead: string, quoted: boolean, value: string): boolean {
  if (isPlaceholder(value)) return false;
  const random = /\d/.test(value) && /[a-z]/i.test(value);
  const password = /^[_-]?p/i.test(lead) && !/^private/i.test(lead);
  const isPath = /^(?:[.~]{0,2}\/[a-z]|\w+:\/\/)/.test(value) || /\.[a-z]{1,4}(?::\d+)*:?$/.test(value);
  if (isPath && !password) return false;
  const assigned = /[:=]/.test(lead);
  if (!assigned && /(?:^|\s)--[\w-]*$/.test(before)) return password ? !value.startsWith('-') : random;
  if (!assigned) return random && (password || /^[\w+/=-]{20,}$/.test(value)) && !isPath;
  const environmentStyle = /^[A-Z_]+=/.test(lead) || (password && /^[\w-]+=$/.test(lead));
  if (!quoted && /^[\w.]+[([]|^(?:process|os|self|this|config)\./.test(value)) return false;
  if (environmentStyle || (quoted && password)) return !/^\d+$/.test(value) || password;
  return random && (password || value.length >= 12);
}
