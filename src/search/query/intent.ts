import type { Scope } from '../../store/search.js';
import { hasSubject } from './terms.js';

/** What a query asks for besides its subject, as shown by English cue phrases. Without cues, it is all subject. */
export interface Intent {
  /** The query without its cues. Empty if nothing else is in it. */
  subject: string;
  /** "What were we working on?", or with a subject "where did we leave off on X?" */
  recap: boolean;
  /** "What was the original task?" */
  opening?: boolean;
  /** The newest match is wanted, not the closest. */
  latest: boolean;
  /** The kind of record that is asked for. Those come first. */
  focus?: Pick<Scope, 'tags' | 'failed'>;
  /** The words that named that kind, if there is no subject. */
  kind?: string;
  /** "The last passing run": failed commands are left out. */
  passed?: boolean;
  /** "What is broken?" A failure that was run again since comes after those that were not. */
  unresolved?: boolean;
  /** How the command that is asked about ended. */
  outcome?: 'failed' | 'passed';
}

/** Matches whole words only, so that `last_error` and `--latest` are not cues. */
const cue = (pattern: string): RegExp => new RegExp(`(?<![^\\s"(])(?:${pattern})(?=[?!.,:;")]*(?:\\s|$))`, 'i');

const MAX_CHARACTERS = 160;
/** A quick test that lets most queries skip the patterns below, which take milliseconds to compile. */
const MAY_HAVE_CUE =
  /\b(?:i|we|you|my|me|user|agent|assistant|last|latest|newest|recent(?:ly)?|previous|just|current|unfinished|next|left|first|original|initial)\b/i;
const QUESTION_START = /^(?:what|which|any|anything|is|are|did|show|list)\b/i;
const WE = '(?:we|i|you)';
const BE = '(?:were|was|are|am|have|had)';
const RECAP = cue(
  `what (?:${BE} ${WE}|${WE} ${BE}) (?:been |just |last )*(?:working on|doing|up to|in the middle of)|` +
    `what did ${WE} (?:just |last )?(?:work on|do last)|where (?:did |had |have )?${WE} (?:le(?:ave|ft) off|stop(?:ped)?|g[eo]t to)|` +
    `^(?:what did ${WE} (?:just )?do|what(?:['’]s| is) (?:next|left(?: to do)?))(?=\\W*$)|` +
    `where ${BE} (?:we|i)(?=\\W*$| on | with )|catch me up|(?:current|unfinished) (?:task|work)`,
);
const AT_FIRST = cue('(?:very )?(?:first|original(?:ly)?|initial(?:ly)?)|the (?:very )?(?:start|beginning)');
const REQUEST = cue(
  `(?:user(?:'s)? )?(?:request|prompt|message|task|goal|instruction|question)s?|(?:i|user) (?:ask(?:ed)?|request(?:ed)?|sa(?:y|id)|want(?:ed)?)`,
);
const SESSION = cue('(?:last|previous|this) (?:session|conversation|chat|thread)(?=\\W*$)');
/** Phrases that only frame a question, and are never its subject. */
const FRAMING = cue(
  `${WE} (?:just )?(?:ran into|run into|came across|got|saw|hit|encountered)|(?:that )?(?:occurred|happened)|` +
    '(?:remind|tell|show) me|please|anything|something|right now|currently|still|so far',
);
/** Words that do not make a subject by themselves. */
const FILLER = cue(
  `again|now|just|here|earlier|recently|last time|last|today|yesterday|ok|okay|show|list|thing|got|get|saw|see|hit|${WE} r[au]n`,
);
const FAILURE = 'errors?|fail(?:ures?|ed|ing|s)?|crash(?:e[sd])?|broken?|exceptions?|went wrong';
const COUNTED = `(?=(?:${FAILURE}|commands?|runs?|edits?|messages?)\\W*(?:\\s|$))`;
const PERIODS =
  'night|week(?:end)?|month|year|season|spring|summer|autumn|fall|winter|\\w+day|name|line|few|two|three|\\d+';
const LATEST = cue(
  `(?:last|latest) (?:few|two|three|five|\\d+)(?= ${COUNTED})|(?:recent|previous)(?= ${COUNTED})|` +
    `latest|newest|most recent(?:ly)?|(?:^|(?<=^show |^show me ))recent|just(?= (?:fail|broke|ran|run|sa[iy]))|last(?! (?:${PERIODS})s?\\b)`,
);
const FAILED = cue(`${FAILURE}|break|(?:not|\\w+n't) (?:\\w+ )?(?:work|compile|build|pass|start)`);
const PASSED = cue('pass(?:e[sd]|ing)?|green|succe(?:ed(?:ed)?|ss(?:ful(?:ly)?)?)');
const SAY =
  '(?:say|said|tell|told|ask(?:ed)?|mention(?:ed)?|write|wrote|want(?:ed)?|request(?:ed)?|decided?)(?: you| me| us)?';
const SPEAKERS: [RegExp, string][] = [
  [
    cue(
      `(?:i|the user|user) (?:ever |just |last )?${SAY}|(?:my|the user's) (?:last |latest )?(?:instructions?|requests?|messages?|rules?)`,
    ),
    'user',
  ],
  [cue(`(?:you|the agent|the assistant) (?:ever |just |last )?${SAY}`), 'assistant'],
];
/** Words for a kind of record. They count if there is no other subject or, unless `alone`, with "latest". */
const KINDS: [pattern: RegExp, focus: NonNullable<Intent['focus']>, alone?: boolean][] = [
  [
    cue(`(?:(?:commands?|runs?) (?:that )?)?(?:${FAILURE})(?: (?:messages?|commands?|runs?))?`),
    { tags: ['command'], failed: true },
  ],
  [cue('(?:commands?|runs?|ran)(?: (?:we|i|you) (?:ran|run))?'), { tags: ['command'] }],
  [cue('summary|compaction'), { tags: ['state'] }],
  [cue('plan|to-?do list'), { tags: ['plan'] }],
  [cue('edits?'), { tags: ['edit'] }],
  [cue('(?:user )?(?:requests?|prompts?)|user messages?'), { tags: ['user'] }, true],
  [cue('(?:agent|assistant) messages?|answers?|repl(?:y|ies)'), { tags: ['assistant'] }, true],
  [cue('messages?'), { tags: ['user', 'assistant'] }, true],
];

/** `time` is the part of the query that names a time. */
export function parseIntent(query: string, time = ''): Intent {
  // A long or multi-line query is pasted text. Python's "most recent call last" is not a cue.
  if (query.length > MAX_CHARACTERS || /most recent call|\n/.test(query.trim()))
    return { subject: query, recap: false, latest: false };
  let subject = query.replace(time, '').trim().replace(/\s+/g, ' ');
  /** Removes a cue from `subject`, and returns whether that changed it. */
  const take = (pattern: RegExp): boolean => {
    const before = subject;
    subject = subject.replace(pattern, '').replace('  ', ' ');
    return subject !== before;
  };
  const outcome = FAILED.test(subject) ? 'failed' : PASSED.test(subject) ? 'passed' : undefined;
  const plain: Intent = { subject: query, recap: false, latest: false, outcome };
  const asksForFailure = outcome === 'failed' && QUESTION_START.test(subject);
  if (!time && !asksForFailure && !MAY_HAVE_CUE.test(subject)) return plain;
  if (!time && asksForOpening(subject)) return { ...plain, opening: true };
  const recap = take(RECAP);
  const latest = recap || LATEST.test(subject);
  if (recap) take(SESSION);
  const speaker = SPEAKERS.find(([pattern]) => take(pattern))?.[1];
  take(LATEST);
  let focus: Intent['focus'] = speaker ? { tags: [speaker] } : undefined;
  let kind: string | undefined;
  if (!speaker && (latest || time || asksForFailure))
    for (const [pattern, named, alone] of KINDS) {
      const words = pattern.exec(subject)?.[0];
      if (!words || ((alone || !latest) && hasOwnSubject(subject.replace(pattern, '')))) continue;
      take(pattern);
      [focus, kind] = [named, words];
      break;
    }
  if (!latest && !focus && !time) return plain;
  const passed = latest && !speaker && outcome === 'passed' && take(PASSED);
  if (passed) focus ??= { tags: ['command'] };
  // Unlike "where did we stop on the parser", "where did we stop the server" asks for no recap.
  const topic = recap ? /^(?:on|with|in|for) (.*)/i.exec(subject.trim())?.[1] : undefined;
  subject = topic ?? (focus ? stripFraming(subject) : subject);
  if (hasOwnSubject(subject)) return { subject, recap: !!topic, latest, focus, outcome, passed };
  if (!recap && !focus && !time) return plain;
  return { subject: '', recap, latest: true, focus, kind, passed, unresolved: !latest && !time && focus?.failed };
}

/** Whether a message is nothing but a question such as "what did I say about it?" */
export function asksWhatWasSaid(text: string): boolean {
  return !!parseIntent(text).focus && /^(?:what (?:did|have)|did|have) i\b(?:[^.?!]|\.\S)*\?*$/i.test(text.trim());
}

/** Whether the query asks for the first request and nothing else, unlike "the first request times out". */
function asksForOpening(query: string): boolean {
  const rest = query.replace(AT_FIRST, '').replace('  ', ' ');
  return rest !== query && REQUEST.test(rest) && !hasOwnSubject(rest.replace(REQUEST, '').replace(SESSION, ''));
}

/** Whether the query still has a subject after its cues were removed. */
function hasOwnSubject(rest: string): boolean {
  return hasSubject(removeAll(FILLER, removeAll(FRAMING, rest)));
}

/** Framing and leading stop words make the query's vector resemble that of any other question. */
function stripFraming(rest: string): string {
  const words = removeAll(FRAMING, rest).split(' ');
  return words.slice(words.findIndex(hasSubject)).join(' ');
}

function removeAll(pattern: RegExp, text: string): string {
  return text.replace(new RegExp(pattern, 'gi'), '');
}
