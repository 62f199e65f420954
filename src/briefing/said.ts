import { refOf } from '../core/ids.js';
import type { MessageRecord } from '../core/records.js';
import { age } from '../core/time.js';
import { bytesOf, count, oneLine } from '../core/tokens.js';
import { cueWeight, FIRM } from '../states/cues.js';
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
export interface Said {
  text: string;
  /** Its sentences that are meant to last. */
  rules: string[];
  /** One of them is a rule beyond much doubt. */
  isFirm: boolean;
  /** It states something, and does not only ask. */
  states: boolean;
  /** Absent for the sender's user. */
  entry?: Positioned<MessageRecord>;
}

const HEADING = 'The user said (oldest first; later words win)';
const INDENT = '       ';
/** Of a message that is no rule. */
const MESSAGE_BYTES = 320;
/** A list of rules is kept whole up to this size, since one of them alone may mislead. */
const RULES_BYTES = 800;
const MIN_CHARACTERS = 20;
const ASKS = /[?？]\W{0,3}$|^(?:(?:ok|yes|and),? )?(?:(?:can|could) (?:you|we)|why|what|how|where)\b/i;
const POINTS_BACK = /^(?=.{0,60}$).*\b(?:this|that|it|these|those)\W*$/i;

/** What the reader does not have of the user's words, oldest first. A repeated message stands at its last place. */
export function listSaid({ turns, received }: Work, { known, quoter }: View): Said[] {
  const own = turns.flatMap((turn) => userRequest(turn) ?? []).filter(({ position }) => !known.hasMessage(position));
  const all = [
    ...(received?.messages ?? []).map((text) => ({ text, entry: undefined })),
    ...own.map((entry) => ({ text: entry.record.text, entry })),
  ];
  const last = new Map(all.map((said) => [said.text, said]));
  return all
    .filter((said) => last.get(said.text) === said)
    .map(({ text: source, entry }) => {
      const { text } = quoter.quote(source);
      const sentences = ownSentences(text);
      const lasting = standingRules(text);
      const rules = [...new Set([...lasting, ...sentences.filter(isPreference)])].sort(
        (a, b) => text.indexOf(a) - text.indexOf(b),
      );
      return { text, entry, rules, isFirm: lasting.length > 0, states: sentences.some(isStatement) };
    })
    .filter(({ rules, states, entry }) => rules.length > 0 || states || entry?.record.context)
    .filter(({ text, rules }) => !known.hasSentence || !(rules.length > 0 ? rules : [text]).every(known.hasSentence));
}

export interface SaidChoice {
  /** Whether a message stands nowhere else in the rendering. */
  isHidden: (said: Said) => boolean;
  /** Whether a hidden message is wanted even if it is no rule. */
  isWanted: (said: Said) => boolean;
}

/**
 * The user's standing words, with the later messages on their subjects; and as there is room the other hidden
 * messages. Cues only rank those, since most real rules have none.
 */
export function saidPart(all: Said[], view: View, { isHidden, isWanted }: SaidChoice): Part {
  const isRule = ({ rules, states, entry }: Said): boolean =>
    rules.length > 0 || (states && entry?.record.context?.kind === 'refused');
  const related = new Set(selectRules(all, ({ text }) => text, isRule));
  const candidates = all.filter((said) => said.isFirm || (isHidden(said) && (related.has(said) || isWanted(said))));
  const lines = new Map(candidates.map((said) => [said, formatSaid(said, view)]));
  const sizeOf = (said: Said): number => bytesOf(lines.get(said) ?? '') + 1;
  const render = (bytes: number): string => {
    const receipt = (hidden: number): string => `${INDENT}and ${count(hidden, 'other message')}`;
    const room = bytes - HEADING.length - 1 - (size <= bytes ? 0 : receipt(candidates.length).length);
    const shown = selectMessages(candidates, room, (said) => said.rules.join(' ') || said.text, sizeOf, false);
    if (shown.length === 0) return '';
    const hidden = candidates.length - shown.length;
    return [HEADING, ...shown.map((said) => lines.get(said)), ...(hidden > 0 ? [receipt(hidden)] : [])].join('\n');
  };
  const size = candidates.length > 0 ? candidates.reduce((sum, said) => sum + sizeOf(said), HEADING.length + 1) : 0;
  return { size, weight: 1.5, render };
}

/** A question, a pasted log or "yes, do that" says nothing without the rest of its turn. */
function isStatement(sentence: string): boolean {
  return sentence.length >= MIN_CHARACTERS && !ASKS.test(sentence) && !POINTS_BACK.test(sentence);
}

function isPreference(sentence: string): boolean {
  return cueWeight(sentence) >= FIRM - 1 && !isForOneRequest(sentence);
}

function formatSaid({ text, rules, entry }: Said, view: View): string {
  const at = entry?.record.at ?? null;
  const lead = entry ? `${(at === null ? '' : age(at, view.now)).padStart(5)}  ` : `${INDENT}(to the sender) `;
  const style = { lead, indent: `${INDENT} `, weight: 1 };
  const context = entry && findProposal(entry.record, () => []);
  const after = context ? `  (${context.verb}: "${view.quoter.relative(context.quote(160))}")` : '';
  if (rules.length > 0) {
    const part = `${oneLine(`… ${rules.join(' … ')} …`, RULES_BYTES)}${entry ? ` [more: ${refOf(entry.record)}]` : ''}`;
    return formatQuote(bytesOf(text) <= RULES_BYTES ? text : part, style) + after;
  }
  if (!entry) return formatQuote(oneLine(text, MESSAGE_BYTES), style);
  return userQuotePart(entry, view, style).render(MESSAGE_BYTES + lead.length + 2) + after;
}
