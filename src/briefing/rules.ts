import { anyOf, QUESTION } from '../states/cues.js';

/** Where an order can begin: at the start of a sentence, a list item or a clause. */
const CLAUSE = String.raw`(?:^[\W\d]{0,6}|[,;:(] ?| [-–—] |\b(?:and|but|so|please|also|just) )`;
/** A plain verb follows, as in an order. "Never mind" and "always fails" are not orders. */
const VERB = String.raw`(?!(?:mind|the|an?|been|seen|had|got|ran|true|false|[a-z]+[^e]ed|[a-z]+[^su]s|[a-z]{3,}ing)\b)[a-z]`;
/** These follow "don't" in remarks and encouragement. */
const NOT_AN_ACTION = String.raw`(?!(?:know|think|see|understand|worry|care|have|mind|get|remember|forget|bother|need|want|like|work|be|stop|do|let|we|you|i)\b)`;

/** Wording that always marks a lasting rule. */
const LASTING = [
  new RegExp(String.raw`${CLAUSE}(?:(?:never|always)|(?:do not|don't) ever) ${VERB}`, 'i'),
  anyOf(
    '(?:you|we) (?:should|must|may) (?:never|always)|must (?:never|always)',
    'from now on|going forward|(?:every time|whenever) you|off[- ]limits',
  ),
  /^\W{0,3}(?:(?:ground|house|one|some|my) )?rules?: \S/i,
  /^(?:请|請)?(?:不要|禁止|永远|始终)|絶対に|(?:^|\s)(?:никогда не|niemals|ne \S+ jamais|nunca)\s/i,
];

/** Wording that marks a lasting rule unless the sentence limits it to the current request. */
const RESTRICTING = [
  new RegExp(String.raw`${CLAUSE}(?:do not|don't|dont) ${NOT_AN_ACTION}[a-z]`, 'i'),
  new RegExp(String.raw`\b(?:you|we) (?:should not|shouldn't|must not|mustn't) ${NOT_AN_ACTION}[a-z]`, 'i'),
  new RegExp(String.raw`${CLAUSE}(?:no new (?:\w+ )?(?:dependenc|librar|package)|no \w+(?: \w+){0,5},? please\b)`, 'i'),
  new RegExp(String.raw`${CLAUSE}(?:leave \S+(?: \S+){0,3} alone|I (?:push|commit|merge|deploy) myself)\b`, 'i'),
  anyOf('(?:must|has to|have to) (?:stay|remain|keep \\w+ing)'),
];

const FOR_NOW = anyOf(
  'yet|for now|for the moment|right now|this time|today|here|first|until|just|only (?:tell|review|look|explain|report)',
);
/** An order with no object, or only a pronoun, is about the current request: "don't commit", "don't run it". */
const NO_OBJECT =
  /\b(?:not|don'?t|shouldn't) \w+(?: or \w+)?(?: (?:it|this|that|these|those|them|anything)\b|(?: any| the)? (?:files?|code|changes|edits)(?= ?(?:[.,;!)]|$))| ?(?:[.,;!)]|$))/i;

const FENCED = /^ *```[^]*?(?:^ *```|(?![^]))/gm;
/** A quotation, a comment in code, or a line of a log. */
const PASTED = /^\s*(?:>|\/\/|[[{](?![ x]\])|\S+:\d+\b|(?:error|warning|fatal)\b)/i;
const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？])/;
/** A longer sentence is taken to be pasted. */
const MAX_SENTENCE = 500;

/**
 * Finds the sentences of a user's message that apply beyond that one request. Warnings depend on it, so it prefers to
 * miss a rule (one with no rule word) to inventing one. `npm run bench -- losses` measures it.
 */
export function standingRules(text: string): string[] {
  return typedSentences(text).filter((sentence) => {
    const prose = withoutQuotes(sentence);
    const matches = (pattern: RegExp): boolean => pattern.test(prose);
    return (LASTING.some(matches) || RESTRICTING.some(matches)) && !isForOneRequest(sentence);
  });
}

/** Whether a sentence asks a question, or ties what it says to the request at hand. */
export function isForOneRequest(sentence: string): boolean {
  const prose = withoutQuotes(sentence);
  if (QUESTION.test(prose)) return true;
  return (FOR_NOW.test(prose) || NO_OBJECT.test(prose)) && !LASTING.some((pattern) => pattern.test(prose));
}

/** The sentences of a message, without the code, logs and quotations that were pasted into it. */
export function typedSentences(text: string): string[] {
  return text
    .replace(FENCED, '')
    .split('\n')
    .filter((line) => !PASTED.test(line))
    .flatMap((line) => line.split(SENTENCE_END))
    .map((sentence) => sentence.trim())
    .filter((sentence) => sentence && sentence.length <= MAX_SENTENCE);
}

/** Replaces quoted text and code spans, since a rule word inside them is not an order. */
function withoutQuotes(sentence: string): string {
  return sentence
    .replace(/`[^`]*`|"[^"]*"|“[^”]*”/g, 'name')
    .replaceAll('’', "'")
    .replaceAll('**', '');
}
