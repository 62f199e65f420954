/** Secrets in command lines, where a short flag or a position is all that marks them. */
import { isStrong, isUnmistakable, looksLikePassword, looksLikeToken } from './looks.js';
import type { Rule } from './rule.js';

const ARGUMENT = /("[^"\n]{3,200}"|'[^'\n]{3,200}'|[^\s"'`\\-][^\s"'`\\;|]{2,200})/.source;
/** The rest of one command, which a backslash may carry over to the next line. */
const LATER = /(?=[ .])(?:[^\n|;&`\\]|\\\r?\n|\\(?!n)){0,300}?/.source;
const WORD = / [^\s-]\S{0,100}/.source;
/** Programs whose `-p` takes a folder, a project or a prompt. */
const NO_PASSWORD_FLAG =
  'mkdir|rmdir|cp|install|cargo|tsc|compose|git|pytest|dotnet|msbuild|gradlew?|conda|claude|gemini|grep|rg';

const isLongToken = (value: string): boolean => value.length >= 20 && looksLikeToken(value);

/** `source` leads from the end of a cue to the secret. */
function after(cues: string, source: string, accepts?: Rule['accepts']): Rule {
  return { cues: cues.split(', '), pattern: new RegExp(source + ARGUMENT, 'y'), accepts };
}

export const COMMAND_RULES: Rule[] = [
  after('mysql, mariadb', `[a-z-]{0,10}${LATER} -p(?!\\d+:\\d)`),
  after('sshpass', ' -p ?'),
  after('redis-cli, valkey-cli', `${LATER} -a `),
  after('sqlcmd, bcp , isql, osql, mosquitto_pub, mosquitto_sub, ipmitool, unzip', `${LATER} -P ?`),
  after('zip -', '(?:\\w{1,4} -)?P '),
  after('7z , 7za , rar ', `\\w${LATER} -h?p`),
  after('ldapsearch, ldapadd, ldapmodify, ldapwhoami, ldapdelete', `${LATER} -w `),
  after('ssh-keygen', `${LATER} -[NP] `),
  after('openssl', `${LATER} (?:-[kK]|passwd(?: -\\w{1,6})*) `, looksLikePassword),
  after('snmpwalk, snmpget', `${LATER} -[cAX] `, looksLikePassword),
  after('mongo, cqlsh', `[a-z]{0,8}${LATER} -p `, (value) => !/^[\d:.]+$/.test(value)),
  after('docker login, podman login', `${LATER} -p `),
  after('nuget', `${LATER} -k `, isLongToken),
  // Any program that signs in, or is given a user's name.
  after(' login, auth ', `(?:(?<= )[a-z]+)?${LATER} -[pPtk] `, looksLikePassword),
  after(' login', `${WORD} `, isUnmistakable),
  after(' login, add-authtoken', '(?:\\.\\w{1,9})? ', isLongToken),
  after(' -u, --user, --username', `[ =]?[^\\s-]\\S{0,80}${LATER} -[pPwa] `, looksLikePassword),
  after(' -p , /p , /p:', `(?<!\\b(?:${NO_PASSWORD_FLAG})\\b[^\\n|;&]{0,200})`, isUnmistakable),
  after(' -p ', `(?=\\S{6,200}${LATER} (?:-[uU]|--user(?:name)?) )`, looksLikePassword),
  // A user and a password in one argument.
  {
    cues: ['curl'],
    pattern: new RegExp(
      `${LATER} (?:-[a-zA-Z]{0,4}[uU]|--(?:proxy-)?user)[ =]?["']?[^\\s:]{0,100}:([^\\s"'\\\\]{3,200})`,
      'y',
    ),
  },
  {
    cues: ['curl'],
    pattern: new RegExp(`${LATER} (?:-u|--user) ["']?([\\w-]{20,200})(?=:)`, 'y'),
    accepts: looksLikeToken,
  },
  {
    cues: [' -u', ' -a ', '--user', '--auth', '--creds', '--basic-auth'],
    pattern: /[ =]?["']?[\w.@\\-]{1,60}[:,%]([^\s"'\\]{6,200})/y,
    accepts: (value) => looksLikePassword(value) && isStrong(value),
  },
  {
    cues: ['sqlplus', 'jdbc:oracle:thin:', 'expdp', 'impdp'],
    pattern: /(?<=\b[a-z]+:?)(?:(?<=:)|(?: -\w)? )\w{1,30}\/([^\s@/"']{3,100})/y,
  },
  // A user's name and a password, as people write them.
  {
    cues: ['admin', 'root', 'login', 'log in', 'sign in', 'user'],
    pattern:
      /(?:(?<=admin|root)|(?:name)?(?::| is| as| with) [\w.@-]{1,60})(?: \/ |\/|:)([^\s/"'`]{8,40}?)(?=[.,`]?(?:\s|$))/y,
    accepts: isUnmistakable,
  },
  // A password by its position.
  after('htpasswd', ` -\\w{0,4}b\\w{0,4}(?:${WORD}){1,2} (?=\\S+[ \\t]*(?:$|[\\n>|]))`),
  after('add_user, change_password, net user', `${WORD} `, looksLikePassword),
  after('/user:', '\\S{1,80} ', looksLikePassword),
  after('wpa_passphrase', ` (?:"[^"\\n]{1,40}"|\\S{1,40}) `, looksLikePassword),
  after('mc alias set', `(?:${WORD}){3} `, looksLikePassword),
  after('convertto-securestring', '(?: -String| -AsPlainText| -Force){0,3} '),
  after('> auth , redis-cli auth ', '(?:[a-z]{1,20} )?', looksLikePassword),
  after('auth default ', '', isUnmistakable),
  after('::add-mask::', ''),
  after('acl setuser', `${LATER} >`),
  after('auth plain, auth login', ' ', looksLikeToken),
  after(
    'secret set, secrets set, secret create, secrets create, create-secret',
    `${LATER} (?:--value|--body|-b|--secret-string)[ =]`,
  ),
  after(
    'secrets set, create secret, kv put',
    `${LATER}(?: |--from-literal=)[\\w.-]{1,60}=(?![\\w.-]{1,60}=)`,
    looksLikePassword,
  ),
  // What goes to a program that reads a password, or into a file that is named for one.
  {
    cues: ['echo ', 'printf '],
    pattern:
      /(?:-n |["']%s["'] )?["']?(?:\w{1,32}:)?([^\s"'|]{3,200})(?=["']? ?>>? ?\S{0,100}(?:pass\w{0,4}|secret|token)(?:\.txt)?(?:\s|$)|["']? ?\|[^\n|]{0,200}?(?:chpasswd|sudo -k?S|passw(?:or)?d[ -]{1,3}stdin|--with-token| secrets? | login\b|kinit))/y,
  },
];
