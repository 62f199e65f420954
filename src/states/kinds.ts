import { anyOf, cueWeight, FIRM_CUE } from './cues.js';
import type { Role } from './sections.js';

/**
 * Most important first. `user` is a rule or correction of the user, `request` a one-off wish, `failing` a failure that
 * was still open, and `error` one that was dealt with.
 */
export const KINDS = [
  'user',
  'tried',
  'failing',
  'error',
  'command',
  'fact',
  'file',
  'request',
  'code',
  'todo',
] as const;
export type Kind = (typeof KINDS)[number];

export interface Classification {
  kind: Kind;
  /** Its `cueWeight` if it reports what the user wants, else 0. */
  cue: number;
  /** It describes unfinished work (to do, under way or failing), so it may no longer be true. */
  open: boolean;
}

const REPORTS_USER =
  /\buser(?:'s)? (?:\w+ly |also |has )?(?:sa(?:id|ys)|want|ask|told|prefer|request|requir|insist|reject|refus|forb|instruct|stat|set|does|did|feedback|correct|rule|constraint|object|push)|\bper (?:the )?user|^\W{0,2}(?:user|constraint|rule)s?\W{0,2}:|用户|ユーザー/i;
const ORDER =
  /^\W{0,3}(?:(?:important|note)\W{1,4})?(?:never|always|do not|don't|must not)\b|^(?:不要|禁止|必须)|^\([\w' ]{0,12}(?:constraint|rule|preference)/i;
const ADVICE = /^\W{0,3}(?:keep|leave|avoid|prefer|use|only|ask|no (?:new|more|\w+ing))\b(?![-:.(]| of\b)/i;
const TRIED = anyOf(
  'tried|gave up|given up|abandoned|reverted|rolled back|backed out|undone|undid|dead end|ruled out|decided (?:against|not to)',
  "(?:did not|didn't|does not|doesn't|won't) (?:work|help)|not (?:feasible|viable)|(?:was|were) (?:rejected|scrapped)",
  '(?:first|initial|earlier|failed) (?:attempt|approach)|(?:attempt|approach) failed|and was removed',
);
const FAILING = anyOf(
  'still (?:\\w+ )?(?:fail|broken|red|crash|hang|flak|error)\\w*|(?:is|are|now|currently|keeps?) failing|lint failing',
  'unresolved|unfixed|not (?:yet )?(?:been )?(?:fixed|resolved)|(?:current|open|remaining) (?:bug|error|failure|issue)s?',
  'cause (?:is )?(?:still )?unknown|being (?:addressed|debugged|investigated)',
);
const UNDER_WAY = anyOf(
  "currently|current(?:ly)? (?:work|task|pr|state|status|focus|branch)|right now|in[ _]progress|wip|not yet|(?:has|have|had)(?: not|n't) (?:yet|been|\\w+ed)|yet to",
  'still (?:needs?|has|have|uses?|to|open|missing|pending|\\w+ing)|needs?(?: to| \\w+ing| an?| changes?| updates?| fix\\w*)|(?:changes?|fix|updates?) needed',
  'about to|in the (?:middle|process) of|starting now|next steps?|will (?:need|be)|to be (?:done|\\w+ed)|remains? to|waiting (?:for|on)|awaiting',
  'uncommitted (?:changes|edits|work)|(?:is|are|still|left) (?:uncommitted|unstaged|unpushed)|not (?:\\w+ )?(?:committed|pushed|implemented|started|merged|wired)',
  'partially (?:done|\\w+ed)|open then|ongoing|open (?:\\w+ )?(?:decision|question)|undecided|pending(?= ?(?:[.,;:)*]|$|task|request|work))',
);
const FAIL_MARK = /\bFAIL(?:S|ING)?\b|❌/;
const OPEN_MARK =
  /^\[ \]|⏳|^\W{0,2}(?:next|to-?do|remaining)\W{0,2}:|\((?:uncommitted|current\))|\bNEEDS\b|尚未|待办|未完成|正在|未対応/i;
const FIXED =
  /\b(?:fix(?:ed)? (?:by|with|in|to)|(?:was|were|is|now) (?:fixed|resolved)|resolved by|solved by)\b|^\W{0,2}(?:fix(?:ed)?|solution|resolved)\b/i;
const DESIGN =
  /^\W{0,2}(?:(?:the|our|final|chosen|new|known|key) )?(?:solution|fix|approach|design|workaround|limitation)(?: \w+)?\W{0,2}:|^the (?:solution|approach|design|workaround) is\b/i;
const ERROR = /\b(?:errors?|fail(?:s|ed|ure|ing)?|bug|crash(?:ed)?|exception|panic)\b|[a-z]Error\b/i;
const COMMAND =
  /(?:`|^\$ )(?:[A-Z_]+=\S+ )?(?:\.\/[\w./-]+|npm|npx|pnpm|yarn|bun|node|deno|make|just|mise|cargo|go|pytest|python3?|uv|pip|poetry|tox|docker|kubectl|gradle|mvn|dotnet|bundle|rake|mix|git|gh|curl|bash|psql|terraform) /;
const FILE = /^[*`]{0,3}[\w@~./-]{1,200}\.[a-z]{1,5}\b/;
const NOTHING =
  /^\W{0,2}(?:none(?! of)|n\/a|no (?:\w+ ){0,2}(?:errors|user messages|pending|next steps?)|no (?:edits|changes)(?: made)? (?:yet|so far))\b/i;

/** Classifies a sentence or bullet by its words and the role of its section. */
export function classify(text: string, role: Role): Classification {
  if (isPlaceholder(text) && role !== 'rules') return { kind: 'todo', cue: 0, open: role === 'todo' };
  const cue = weighCue(text, role);
  const prose = text.includes('`') ? text.replace(/`[^`]*`/g, '``') : text;
  const quoted = role === 'messages';
  const failing = !quoted && (role === 'blocked' || FAILING.test(prose)) && !FIXED.test(prose);
  const inOpenSection = role === 'todo' || role === 'current';
  const underWay =
    !quoted && (UNDER_WAY.test(prose) || OPEN_MARK.test(prose) || (role !== 'errors' && FAIL_MARK.test(prose)));
  if (cue >= FIRM_CUE || (cue > 1 && !inOpenSection)) return { kind: 'user', cue, open: role === 'todo' };
  if (failing) return { kind: 'failing', cue, open: true };
  const open = inOpenSection || underWay;
  if (role === 'tried' || (!quoted && TRIED.test(prose))) return { kind: 'tried', cue, open };
  return { kind: open ? 'todo' : classifyByContent(text, role), cue, open };
}

/** Whether a text only says that its section is empty: "None", "No errors so far". */
export function isPlaceholder(text: string): boolean {
  return NOTHING.test(text);
}

/** Whether a text says how something was fixed. */
export function isFix(text: string): boolean {
  return FIXED.test(text);
}

/** Whether a text describes how the code works, as "Solution: ..." does. */
export function describesDesign(text: string): boolean {
  return DESIGN.test(text);
}

function weighCue(text: string, role: Role): number {
  // A sentence that starts with "Currently" reports progress, even if it has the words of a rule.
  if (role !== 'rules' && /^\W{0,3}currently\b/i.test(text)) return 0;
  if (role === 'rules' || (role !== 'messages' && ORDER.test(text))) return FIRM_CUE;
  if (role === 'details' && (ADVICE.test(text) || cueWeight(text) >= FIRM_CUE)) return FIRM_CUE;
  return role === 'messages' || role === 'request' || REPORTS_USER.test(text) ? cueWeight(text) : 0;
}

function classifyByContent(text: string, role: Role): Kind {
  if (role === 'messages' || role === 'request') return 'request';
  if (role === 'errors' || (FIXED.test(text) && ERROR.test(text))) return 'error';
  if (role === 'files' || FILE.test(text)) return 'file';
  return COMMAND.test(text) ? 'command' : 'fact';
}
