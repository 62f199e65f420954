import { formatRef } from '../core/ids.js';
import type { MessageRecord } from '../core/records.js';
import { age } from '../core/time.js';
import { byteLength, count, oneLine } from '../core/tokens.js';
import { cueWeight, FIRM_CUE } from '../states/cues.js';
import { selectMessages, selectRules } from '../states/selection.js';
import type { Positioned } from '../store/history.js';
import type { Part } from './budget.js';
import { formatQuote, userQuotePart, type View } from './quotes.js';
import { findProposal } from './replies.js';
import { isForOneRequest, standingRules } from './rules.js';
import { ownSentences } from './shorten.js';
import { userRequest } from './turns.js';
import type { Work } from './work.js';

/** A message of this thread's user, or of the user of the agent that handed the work over. */
export interface UserMessage {
  text: string;
  /** Its sentences that read like rules or preferences. */
  rules: string[];
  /** At least one of them is almost surely a rule. */
  isFirm: boolean;
  /** It has a statement, and not only questions. */
  hasStatement: boolean;
  /** Absent for a message that came in a handoff. */
  entry?: Positioned<MessageRecord>;
}

const HEADING = 'The user said (oldest first; later words win)';
const INDENT = '       ';
/** The most that is shown of a message without a rule. */
const MESSAGE_BYTES = 320;
/** A message with rules is shown whole up to this size, since one rule alone may mislead. */
const RULES_BYTES = 800;
const MIN_CHARACTERS = 20;
const ASKS = /[?？]\W{0,3}$|^(?:(?:ok|yes|and),? )?(?:(?:can|could) (?:you|we)|why|what|how|where)\b/i;
const POINTS_BACK = /^(?=.{0,60}$).*\b(?:this|that|it|these|those)\W*$/i;

/** Lists the user's messages that the reader lacks, oldest first. Of equal messages only the last is listed. */
export function listUserMessages({ turns, received }: Work, { known, quoter }: View): UserMessage[] {
  const own = turns.flatMap((turn) => userRequest(turn) ?? []).filter(({ position }) => !known.hasMessage(position));
  const all = [
    ...(received?.messages ?? []).map((text) => ({ text, entry: undefined })),
    ...own.map((entry) => ({ text: entry.record.text, entry })),
  ];
  const last = new Map(all.map((message) => [message.text, message]));
  return all
    .filter((message) => last.get(message.text) === message)
    .map(({ text: source, entry }) => {
      const { text } = quoter.quote(source);
      const sentences = ownSentences(text);
      const lasting = standingRules(text);
      const rules = [...new Set([...lasting, ...sentences.filter(isPreference)])].sort(
        (a, b) => text.indexOf(a) - text.indexOf(b),
      );
      return { text, entry, rules, isFirm: lasting.length > 0, hasStatement: sentences.some(isStatement) };
    })
    .filter(({ rules, hasStatement, entry }) => rules.length > 0 || hasStatement || entry?.record.context)
    .filter(({ text, rules }) => !known.hasSentence || !(rules.length > 0 ? rules : [text]).every(known.hasSentence));
}

export interface MessageFilter {
  /** Whether a message is shown nowhere else in the rendering. */
  isHidden: (message: UserMessage) => boolean;
  /** Whether a hidden message is wanted even if it is no rule. */
  isWanted: (message: UserMessage) => boolean;
}

/**
 * Lists the user's rules with the later messages on their subjects, and other hidden messages as room allows. Those
 * need no rule words, since most real rules have none.
 */
export function userMessagesPart(all: UserMessage[], view: View, { isHidden, isWanted }: MessageFilter): Part {
  const isRule = ({ rules, hasStatement, entry }: UserMessage): boolean =>
    rules.length > 0 || (hasStatement && entry?.record.context?.kind === 'refused');
  const related = new Set(selectRules(all, ({ text }) => text, isRule));
  const candidates = all.filter(
    (message) => message.isFirm || (isHidden(message) && (related.has(message) || isWanted(message))),
  );
  const lines = new Map(candidates.map((message) => [message, formatMessage(message, view)]));
  const sizeOf = (message: UserMessage): number => byteLength(lines.get(message) ?? '') + 1;
  const render = (bytes: number): string => {
    const receipt = (hidden: number): string => `${INDENT}and ${count(hidden, 'other message')}`;
    const room = bytes - HEADING.length - 1 - (size <= bytes ? 0 : receipt(candidates.length).length);
    const shown = selectMessages(candidates, room, (message) => message.rules.join(' ') || message.text, sizeOf, false);
    if (shown.length === 0) return '';
    const hidden = candidates.length - shown.length;
    const texts = shown.map((message) => lines.get(message));
    return [HEADING, ...texts, ...(hidden > 0 ? [receipt(hidden)] : [])].join('\n');
  };
  const size =
    candidates.length > 0 ? candidates.reduce((sum, message) => sum + sizeOf(message), HEADING.length + 1) : 0;
  return { size, weight: 1.5, render };
}

/** Whether a sentence can be understood without its turn, unlike a question or "yes, do that". */
function isStatement(sentence: string): boolean {
  return sentence.length >= MIN_CHARACTERS && !ASKS.test(sentence) && !POINTS_BACK.test(sentence);
}

function isPreference(sentence: string): boolean {
  return cueWeight(sentence) >= FIRM_CUE - 1 && !isForOneRequest(sentence);
}

function formatMessage({ text, rules, entry }: UserMessage, view: View): string {
  const at = entry?.record.at ?? null;
  const lead = entry ? `${(at === null ? '' : age(at, view.now)).padStart(5)}  ` : `${INDENT}(to the sender) `;
  const style = { lead, indent: `${INDENT} `, weight: 1 };
  const context = entry && findProposal(entry.record, () => []);
  const after = context ? `  (${context.verb}: "${view.quoter.relative(context.quote(160))}")` : '';
  if (rules.length > 0) {
    const part = `${oneLine(`… ${rules.join(' … ')} …`, RULES_BYTES)}${entry ? ` [more: ${formatRef(entry.record)}]` : ''}`;
    return formatQuote(byteLength(text) <= RULES_BYTES ? text : part, style) + after;
  }
  if (!entry) return formatQuote(oneLine(text, MESSAGE_BYTES), style);
  return userQuotePart(entry, view, style).render(MESSAGE_BYTES + lead.length + 2) + after;
}
