/* Classifies single lines of any tool's output. Callers pass at most a few hundred characters. */

const ERROR =
  /[a-z](?:Error|Exception|Failure)\b|(?<![\w./-]|::)(?:errors?|fatal|panic(?:ked)?|fail(?:ed|ure|ures|ing|s)?|exception|traceback|critical|severe|abort(?:ed|ing)?|segmentation fault|core dumped|killed|denied|refused|rejected|timed out|cannot|can't|could not|couldn't|unable to|no such|not found|not ok|undefined (?:reference|symbol)|mismatch|conflict|caused by|assert(?:ion)?|deadlock|out of memory|unhandled|uncaught)(?![\w/-]|\.\w|::)/i;
const ERROR_MARK =
  /\bE(?:CONN|ADDR|NOENT|NOSPC|NOTFOUND|ACCES|PERM|TIMEDOUT|PIPE|RESOLVE|RR\b|RR_)|\bSIG(?:SEGV|ABRT|KILL|BUS)|\/Error: |OOMKilled|BackOff\b|[✖✗✘×✕❌]|^E[: ] |^[EF]\d{4} |^[e!]:? |(?:^|: )\*\*\* |" 5\d\d |"(?:status|statusCode)": ?5\d\d|\bstatus=5\d\d|"level": ?[56]0\b|\bexit(?:ed with)? (?:code|status):? [1-9]/;
const NO_ERROR =
  /\b(?:0|no|without) (?:errors?|fail\w*)|\b(?:errors?|fail\w{0,4})"?(?:[=:] {0,3}| )(?:0\b|null|false|none|nil|<nil>|""|\[\])/gi;
const WARNING =
  /(?<![\w./-])(?:warn(?:ing)?s?|deprecated|missing|invalid|unexpected|expected|actual|unknown|illegal|unsupported|undefined|timeout|corrupt\w*|differs?|exceed\w*|violat\w*|wrong|bad|broken|unreachable|unhealthy|vulnerabilit\w+)(?![\w/-]|\.\w)|⚠/i;
const PASSED =
  /^\s*(?:[✓✔√] |ok \d|ok {2}|PASS(?:ED)?\b|--- PASS|\[ {0,8}(?:OK|PASS(?:ED)?|RUN) {0,8}\]|=== (?:RUN|PAUSE|CONT))|(?:\.\.\.? ?ok|\bPASSED(?: {1,200}\[ {0,2}\d+%\])?|\.\. {1,4}Passed {1,9}[\d.]+ sec)$/;
const TOTAL =
  /(?<![\w.:/-])\d+ (?:tests?|specs?|examples?|runs|checks?|scenarios?)? ?(?:passed|failed|passing|failing|errors?|problems?|warnings?|failures?|offenses?|assertions)\b|^\W{0,9}(?:Tests?(?: run)?|Total(?: tests)?|Result|Summary|Passed|Failed|Ran)[:!]? .{0,30}\d|\bBUILD (?:SUCCESS|FAIL)|^OK(?:$| \()|^[#ℹ] (?:pass|fail) +\d|\d% tests passed/i;
const FRAME =
  /^\s+at \S|^\s+by 0x|^ ❯ (?:\S+ )?\S+:\d+:\d+$|^ {1,3}\d+: +(?:0x\w+ - |\S*::)|^\s+File ".*", line \d|^\s+from \S+:\d+|^\s*#\d+ +(?:0x|\/|\S+ \()|^\t\S+\.\w+:\d+|^\s+# \S+:\d+/;
const LIBRARY =
  /node_modules\/|\bnode:|\(<anonymous>\)|(?:site|dist)-packages\/|\/lib\/python\d|<frozen |\/rustc\/|\/\.cargo\/registry\/|\/gems\/|\/lib\/ruby\/|\/vendor\/|\/go[\w.-]{0,12}\/src\/(?:runtime|testing|reflect|net|sync|internal)\/|\/pkg\/mod\/|\bat (?:java\.base\/|(?:app\/\/)?(?:javax?|jdk|sun|kotlinx?|scala|junit|System|Microsoft|Xunit|NUnit|org\.(?:junit|apache|gradle|springframework|hibernate|eclipse|opentest4j|codehaus)|io\.netty)\.)/;

export function isError(text: string): boolean {
  if (ERROR_MARK.test(text)) return true;
  return ERROR.test(text) && ERROR.test(text.replace(NO_ERROR, ''));
}

/** For a line that `isError` accepts: whether it is formatted as an error report, and not as a sentence. */
export function isReport(text: string): boolean {
  return (
    ERROR_MARK.test(text) ||
    /Error|Exception|Fail|FAIL|ERROR|FATAL|not ok|\b(?:error|fatal|panic|failed)[:"\])[]|\S: \S/.test(text)
  );
}

/** Whether the line has a word that often, but not always, signals a problem. */
export function isWarning(text: string): boolean {
  return WARNING.test(text);
}

export function isPass(text: string): boolean {
  return PASSED.test(text) && !/\bFAIL/.test(text);
}

export function isTotal(text: string): boolean {
  return TOTAL.test(text);
}

export function isFrame(text: string): boolean {
  return FRAME.test(text);
}

export function isLibraryFrame(text: string): boolean {
  return FRAME.test(text) && LIBRARY.test(text);
}

/** A numbered line of quoted source. */
export function isExcerpt(text: string): boolean {
  return /^\s{0,12}(?:> {0,6})?\d{1,6} {0,3}[|│]/.test(text);
}

/** Blank, a ruler, an underline or an empty gutter. A closing bracket is content. */
export function isDecoration(text: string): boolean {
  return /^[\s\-=_~^|*#+.·\u2500-\u257f⎯]*$/.test(text);
}

/** Whether the line names a location in a source file. */
export function hasLocation(text: string): boolean {
  return /\w\.[a-zA-Z]{1,6}(?:[:(]\d|"?,? line \d)/.test(text);
}

/** Where the first sign of an error is in a text of any length, else -1. */
export function errorOffset(text: string): number {
  return text.search(ERROR);
}

/** Removes from a message what differs between two runs with the same failure: times, ids, addresses, line numbers. */
export function normaliseMessage(text: string): string {
  return text
    .replace(/\b(?=[\da-f]{0,20}\d)(?:0x)?[\da-f]{6,}\b|\/tmp\/[\w.-]+|(?<![A-Za-z_\d])\d+(?:[.,:]\d+)*/g, '#')
    .replace(/(?<=#)([A-Za-z])\d+/g, '$1#')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, 200);
}
