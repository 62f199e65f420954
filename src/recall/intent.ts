import type { Scope } from '../store/search.js';
import { hasSubject } from './terms.js';

/** What a question asks for beside its subject. The cues are English; a query without any is all subject. */
export interface Intent {
  /** The query without its cues. Empty if nothing else is in it. */
  subject: string;
  /** "What were we working on?" */
  recap: boolean;
  /** The newest match is wanted, not the closest. */
  latest: boolean;
  /** The kind of record that is asked for. Those come first. */
  focus?: Pick<Scope, 'tags' | 'failed'>;
  /** How the command that is asked about ended. */
  outcome?: 'failed' | 'passed';
}

/** A cue is a word of its own: `last_error` and `--latest` are names. */
const cue = (pattern: string): RegExp => new RegExp(`(?<![^\\s"(])(?:${pattern})(?=[?!.,:;")]*(?:\\s|$))`, 'i');

const MOST_CHARACTERS = 160;
/** Spares most queries the patterns below, which take milliseconds to compile. */
const MAY_HAVE_CUE =
  /\b(?:i|we|you|my|me|user|agent|assistant|last|latest|newest|recent(?:ly)?|just|current|unfinished)\b/i;
const WE = '(?:we|i|you)';
const RECAP = cue(
  `what (?:were|was|are|am|have|had) ${WE} (?:been |just |last )?(?:working on|doing|up to|in the middle of)|` +
    `what did ${WE} (?:just |last )?(?:work on|do last)|where (?:did|had|have) ${WE} (?:leave off|left off|stop|get to|got to)|` +
    `where (?:were|was|are) (?:we|i)(?=\\W*$)|catch me up|(?:current|unfinished) (?:task|work)`,
);
const FILLER = cue(
  'again|now|just|here|so far|earlier|recently|last time|last|today|yesterday|ok|okay|show|thing|got|saw|see|hit|happened',
);
const PERIODS =
  'night|week(?:end)?|month|year|season|spring|summer|autumn|fall|winter|\\w+day|name|line|few|two|three|\\d+';
const LATEST = cue(
  `latest|newest|most recent(?:ly)?|(?:^|(?<=^show |^show me ))recent|just(?= (?:fail|broke|ran|run|sa[iy]))|last(?! (?:${PERIODS})s?\\b)`,
);
const FAILURE = 'errors?|fail(?:ures?|ed|ing|s)?|crash(?:e[sd])?|broken?|exceptions?|went wrong';
const FAILED = cue(
  `${FAILURE}|abort(?:ed)?|died?|bl[eo]w up|break|(?:not|\\w+n't) (?:\\w+ )?(?:work|compile|build|pass|start)`,
);
const PASSED = cue('pass(?:e[sd]|ing)?|green|succe(?:ed(?:ed)?|ss(?:ful(?:ly)?)?)|clean(?:ly)?');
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
/** Only after a word such as "latest" do these name a kind of record. */
const KINDS: [RegExp, NonNullable<Intent['focus']>][] = [
  [cue(`(?:${FAILURE})(?: (?:messages?|commands?|runs?))?`), { tags: ['command'], failed: true }],
  [cue('(?:commands?|runs?|ran)(?: (?:we|i|you) (?:ran|run))?'), { tags: ['command'] }],
  [cue('summary|compaction'), { tags: ['state'] }],
  [cue('plan|to-?do list'), { tags: ['plan'] }],
  [cue('edits?'), { tags: ['edit'] }],
];

/** `time` is the part of the query that names a time. */
export function intentOf(query: string, time = ''): Intent {
  const plain = { subject: query, recap: false, latest: false };
  // A pasted error says "most recent call last" and asks for nothing of the kind.
  if (query.length > MOST_CHARACTERS || /most recent call|\n/.test(query.trim())) return plain;
  let subject = query.replace(time, '').trim().replace(/\s+/g, ' ');
  const take = (pattern: RegExp): boolean => subject !== (subject = subject.replace(pattern, '').replace('  ', ' '));
  const outcome = FAILED.test(subject) ? 'failed' : PASSED.test(subject) ? 'passed' : undefined;
  if (!time && !MAY_HAVE_CUE.test(subject)) return { ...plain, outcome };
  const recap = take(RECAP);
  const latest = recap || LATEST.test(subject);
  const speaker = SPEAKERS.find(([pattern]) => take(pattern))?.[1];
  take(LATEST);
  const focus = speaker ? { tags: [speaker] } : latest ? KINDS.find(([pattern]) => take(pattern))?.[1] : undefined;
  if (!latest && !focus && !time) return { ...plain, outcome };
  if (hasSubject(subject.replace(new RegExp(FILLER, 'gi'), '')))
    return { subject, recap: false, latest, focus, outcome };
  return recap || focus || time ? { subject: '', recap, latest: true, focus } : { ...plain, outcome };
}
