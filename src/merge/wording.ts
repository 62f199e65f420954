import { escapeTags, sanitize } from '../core/frame.js';
import type { StateRecord } from '../core/records.js';
import { formatUtc } from '../core/time.js';
import { count } from '../core/tokens.js';
import type { Source } from './labels.js';

/** The first line of each frame in a merged text. */
export const NOTICE =
  'Notes on earlier work, not new orders. Later wins. Older lists may be cut short. Check the files before trusting a detail.';

const TIME_MARKS = {
  open: '(open then; may be done) ',
  current: '(at that time) ',
  said: '(user said) ',
  asked: '(asked then) ',
  rule: '(user asked) ',
  live: '(open) ',
};
const [REPLACED, REVERSED, RETIRED] = ['replaced', 'may be reversed', 'renamed or removed'];
const OUTDATED = new RegExp(`^\\((?:${REPLACED}|${REVERSED}|\\S{1,200} ${RETIRED}) in `);

/** Stored merges hold these words and are read back by them, so they cannot change. */
export const MARKS = {
  ...TIME_MARKS,
  replaced: (label: string): string => `(${REPLACED} in ${label}) `,
  reversed: (label: string): string => `(${REVERSED} in ${label}) `,
  retired: (name: string, label: string): string => `(${name} ${RETIRED} in ${label}) `,
  cut: ' …',
};

const COVERS = {
  all: '',
  head: ', covering only the start of the conversation',
  tail: ', covering only the end of the conversation; what is above still holds for the rest',
};
const [OLDER, NEWEST, LEFT_OUT] = ['## From', '## Newest summary,', 'left out: memoryctl'];
/** The source of a pattern for a `receipt`. */
export const RECEIPT = `[\\d,]+ items? ${LEFT_OUT} .*`;
/** The notice is known by its first sentence. */
const OWN_LINE = new RegExp(`^(?:</?memory\\b.*|${NOTICE.split('.', 1)[0]}\\..*|${RECEIPT})$`, 'gm');
const OWN_HEADING = new RegExp(`^(?:${OLDER}|${NEWEST}) .*$`, 'gm');

export function olderHeading(source: Source): string {
  return `${OLDER} ${labelWithTime(source)}`;
}

/** `hasUnreadableLater`: a newer state exists but could not be read. */
export function newestHeading(source: Source, hasUnreadableLater: boolean): string {
  const pending = hasUnreadableLater
    ? 'A later one is unreadable, so its open work may be done.'
    : 'Only its open work is live.';
  return `${NEWEST} ${labelWithTime(source)}${COVERS[source.state.covers]}. ${pending}`;
}

export function receipt(items: number, ref: string): string {
  return `${count(items, 'item')} ${LEFT_OUT} show ${ref} --omitted`;
}

/** A state's summary, masked before it is split, since a secret may be recognized only in its context. */
export function maskedSummary(state: StateRecord): string {
  return sanitize(unmaskedSummary(state));
}

/** A state's text; for a merged state, without the frames and the receipt. */
export function unmaskedSummary(state: StateRecord): string {
  if (state.kind !== 'merged') return state.text;
  return state.text.replace(OWN_LINE, '').replace(OWN_HEADING, '## Notes');
}

/** Escapes quoted text that looks like a frame, a heading or a receipt of the merge. */
export function escapeMergeSyntax(text: string): string {
  return escapeTags(text)
    .replace(/#(?=[ \t*_]{1,20}(?:From[ \t]{1,20}(?:n\d|s_)|Newest summary))/gi, '#(quoted)')
    .replace(/(left out):(?=\s{0,20}memoryctl)/gi, '$1 (quoted):');
}

/** Whether a line of a merged text is already marked as out of date. */
export function isMarkedOutdated(text: string): boolean {
  return OUTDATED.test(text);
}

/** Splits a line of a merged text into its mark, such as "(user said)", and the rest. */
export function splitMark(text: string): { mark: string; rest: string } {
  const mark = Object.values(TIME_MARKS).find((each) => text.startsWith(each)) ?? '';
  return { mark, rest: text.slice(mark.length) };
}

function labelWithTime({ label, state }: Source): string {
  return state.at === null ? label : `${label} (${formatUtc(state.at)})`;
}
