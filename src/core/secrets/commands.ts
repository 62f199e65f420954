/** Secrets in command lines, where a short flag or a position is all that marks them. */
import { isStrongPassword, isObviousPassword, looksLikePassword, looksLikeToken } from './looks.js';
import type { Rule } from './rule.js';

const ARGUMENT = /("[^"\n]{3,200}"|'[^'\n]{3,200}'|[^\s"'`\\-][^\s"'`\\;|]{2,200})/.source;
/** Any further text of the same command, including lines continued with a backslash. */
const SAME_COMMAND = /(?=[ .])(?:[^\n|;&`\\]|\\\r?\n|\\(?!n)){0,300}?/.source;
const WORD = / [^\s-]\S{0,100}/.source;
/** Programs whose `-p` takes a folder, a project or a prompt. */
const NO_PASSWORD_FLAG =
  'mkdir|rmdir|cp|install|cargo|tsc|compose|git|pytest|dotnet|msbuild|gradlew?|conda|claude|gemini|grep|rg';

const isLongToken = (value: string): boolean => value.length >= 20 && looksLikeToken(value);

/** A rule for a secret argument. `source` matches the text between a trigger and the argument. */
function argumentRule(triggers: string, source: string, accepts?: Rule['accepts']): Rule {
  return { triggers: triggers.split(', '), pattern: new RegExp(source + ARGUMENT, 'y'), accepts };
}

export const COMMAND_RULES: Rule[] = [
  argumentRule('mysql, mariadb', `[a-z-]{0,10}${SAME_COMMAND} -p(?!\\d+:\\d)`),
  argumentRule('sshpass', ' -p ?'),
  argumentRule('redis-cli, valkey-cli', `${SAME_COMMAND} -a `),
  argumentRule('sqlcmd, bcp , isql, osql, mosquitto_pub, mosquitto_sub, ipmitool, unzip', `${SAME_COMMAND} -P ?`),
  argumentRule('zip -', '(?:\\w{1,4} -)?P '),
  argumentRule('7z , 7za , rar ', `\\w${SAME_COMMAND} -h?p`),
  argumentRule('ldapsearch, ldapadd, ldapmodify, ldapwhoami, ldapdelete', `${SAME_COMMAND} -w `),
  argumentRule('ssh-keygen', `${SAME_COMMAND} -[NP] `),
  argumentRule('openssl', `${SAME_COMMAND} (?:-[kK]|passwd(?: -\\w{1,6})*) `, looksLikePassword),
  argumentRule('snmpwalk, snmpget', `${SAME_COMMAND} -[cAX] `, looksLikePassword),
  argumentRule('mongo, cqlsh', `[a-z]{0,8}${SAME_COMMAND} -p `, (value) => !/^[\d:.]+$/.test(value)),
  argumentRule('docker login, podman login', `${SAME_COMMAND} -p `),
  argumentRule('nuget', `${SAME_COMMAND} -k `, isLongToken),
  // Any program that signs in, or is given a user's name.
  argumentRule(' login, auth ', `(?:(?<= )[a-z]+)?${SAME_COMMAND} -[pPtk] `, looksLikePassword),
  argumentRule(' login', `${WORD} `, isObviousPassword),
  argumentRule(' login, add-authtoken', '(?:\\.\\w{1,9})? ', isLongToken),
  argumentRule(' -u, --user, --username', `[ =]?[^\\s-]\\S{0,80}${SAME_COMMAND} -[pPwa] `, looksLikePassword),
  argumentRule(' -p , /p , /p:', `(?<!\\b(?:${NO_PASSWORD_FLAG})\\b[^\\n|;&]{0,200})`, isObviousPassword),
  argumentRule(' -p ', `(?=\\S{6,200}${SAME_COMMAND} (?:-[uU]|--user(?:name)?) )`, looksLikePassword),
  // A user and a password in one argument.
  {
    triggers: ['curl'],
    pattern: new RegExp(
      `${SAME_COMMAND} (?:-[a-zA-Z]{0,4}[uU]|--(?:proxy-)?user)[ =]?["']?[^\\s:]{0,100}:([^\\s"'\\\\]{3,200})`,
      'y',
    ),
  },
  {
    triggers: ['curl'],
    pattern: new RegExp(`${SAME_COMMAND} (?:-u|--user) ["']?([\\w-]{20,200})(?=:)`, 'y'),
    accepts: looksLikeToken,
  },
  {
    triggers: [' -u', ' -a ', '--user', '--auth', '--creds', '--basic-auth'],
    pattern: /[ =]?["']?[\w.@\\-]{1,60}[:,%]([^\s"'\\]{6,200})/y,
    accepts: (value) => looksLikePassword(value) && isStrongPassword(value),
  },
  {
    triggers: ['sqlplus', 'jdbc:oracle:thin:', 'expdp', 'impdp'],
    pattern: /(?<=\b[a-z]+:?)(?:(?<=:)|(?: -\w)? )\w{1,30}\/([^\s@/"']{3,100})/y,
  },
  // A user's name and a password, as people write them.
  {
    triggers: ['admin', 'root', 'login', 'log in', 'sign in', 'user'],
    pattern:
      /(?:(?<=admin|root)|(?:name)?(?::| is| as| with) [\w.@-]{1,60})(?: \/ |\/|:)([^\s/"'`]{8,40}?)(?=[.,`]?(?:\s|$))/y,
    accepts: isObviousPassword,
  },
  // A password by its position.
  argumentRule('htpasswd', ` -\\w{0,4}b\\w{0,4}(?:${WORD}){1,2} (?=\\S+[ \\t]*(?:$|[\\n>|]))`),
  argumentRule('add_user, change_password, net user', `${WORD} `, looksLikePassword),
  argumentRule('/user:', '\\S{1,80} ', looksLikePassword),
  argumentRule('wpa_passphrase', ` (?:"[^"\\n]{1,40}"|\\S{1,40}) `, looksLikePassword),
  argumentRule('mc alias set', `(?:${WORD}){3} `, looksLikePassword),
  argumentRule('convertto-securestring', '(?: -String| -AsPlainText| -Force){0,3} '),
  argumentRule('> auth , redis-cli auth ', '(?:[a-z]{1,20} )?', looksLikePassword),
  argumentRule('auth default ', '', isObviousPassword),
  argumentRule('::add-mask::', ''),
  argumentRule('acl setuser', `${SAME_COMMAND} >`),
  argumentRule('auth plain, auth login', ' ', looksLikeToken),
  argumentRule(
    'secret set, secrets set, secret create, secrets create, create-secret',
    `${SAME_COMMAND} (?:--value|--body|-b|--secret-string)[ =]`,
  ),
  argumentRule(
    'secrets set, create secret, kv put',
    `${SAME_COMMAND}(?: |--from-literal=)[\\w.-]{1,60}=(?![\\w.-]{1,60}=)`,
    looksLikePassword,
  ),
  // Text that is piped to a program that reads a password, or redirected to a file named like a password file.
  {
    triggers: ['echo ', 'printf '],
    pattern:
      /(?:-n |["']%s["'] )?["']?(?:\w{1,32}:)?([^\s"'|]{3,200})(?=["']? ?>>? ?\S{0,100}(?:pass\w{0,4}|secret|token)(?:\.txt)?(?:\s|$)|["']? ?\|[^\n|]{0,200}?(?:chpasswd|sudo -k?S|passw(?:or)?d[ -]{1,3}stdin|--with-token| secrets? | login\b|kinit))/y,
  },
];
