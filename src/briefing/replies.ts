import { sanitize } from '../core/frame.js';
import type { MessageRecord } from '../core/records.js';
import { byteLength, oneLine } from '../core/tokens.js';
import { readHistory } from '../store/history.js';
import type { Store } from '../store/store.js';
import { clipWords, excerpt, OFFER, quoteSentences, withParents } from './excerpt.js';
import { splitSentences, type Sentence } from './sentences.js';

/** What a short reply refers to. `picked` is claimed only if exactly one option has the name that the reply gives. */
export interface Proposal {
  verb: 'picked' | 'answered' | 'refused';
  /** At most `bytes` of the agent's words. */
  quote(bytes: number): string;
}

const MAX_REPLY_CHARACTERS = 120;
/** A message this short that follows a question is taken as its answer, whatever its words. */
const TERSE_CHARACTERS = 24;
const SHOWN_BYTES = 300;
const MIN_CLIP_BYTES = 60;
const CHOICE = /^(?:option |go with |let'?s (?:do|go with) |do )?[(#]?([a-f1-9])\)?(?:[.!,]|,? please)?$/i;
const OPTION = /(?<=^ (?:- )?)option ([a-f1-9])\b.*|(?<=\s)([a-f1-9])[.)]\s.*?(?=\s[a-f1-9][.)]\s|$)/gi;
const ASSENT =
  /^(?:y(?:es|ep|eah|up|a)?|no(?:pe)?|ok(?:ay)?|sure|fine|both|neither|agreed|go (?:ahead|for it)|sounds good|please do|the (?:first|second|third|former|latter))\b/i;
const REFERS_BACK = /\b(?:do|fix|add|try|go with|implement|address) (?:it|that|this|these|those|them|both|all|#?\d)\b/i;

/** Finds what a short reply such as "yes" or "B" refers to in the agent's `previous` message. */
export function findProposal(reply: MessageRecord, previous: () => Sentence[]): Proposal | undefined {
  const { context } = reply;
  if (context) return { verb: context.kind, quote: (bytes) => oneLine(sanitize(context.text), bytes) };
  const text = reply.text.trim();
  if (reply.role !== 'user' || text.length > MAX_REPLY_CHARACTERS) return undefined;
  const choice = CHOICE.exec(text)?.[1];
  const pointsBack =
    choice !== undefined || REFERS_BACK.test(text) || (ASSENT.test(text) && text.split(' ').length <= 2);
  const mayAnswer = ASSENT.test(text) || (text.length <= TERSE_CHARACTERS && !text.endsWith('?'));
  if (!pointsBack && !mayAnswer) return undefined;
  const sentences = previous();
  const options = choice === undefined ? [] : findOptions(sentences, choice);
  const [only] = options;
  if (only !== undefined && options.length === 1) return { verb: 'picked', quote: (bytes) => clipWords(only, bytes) };
  const wasAsked = sentences.slice(-4).some((sentence) => OFFER.test(sentence.text));
  if (sentences.length === 0 || !(pointsBack || wasAsked)) return undefined;
  if (wasAsked) return { verb: 'answered', quote: (bytes) => quoteEnd(sentences, bytes) };
  // With no question or offer to go by, the proposal is the message's last section.
  const start = sentences.findLastIndex(({ shape }) => shape === 'heading');
  const section = start < 0 ? undefined : sentences.slice(start);
  return { verb: 'answered', quote: (bytes) => (section ? excerpt(section, bytes) : quoteEnd(sentences, bytes)) };
}

/** The proposal of a stored message, in a few words: `picked: "B. keep them in Postgres"`. */
export function describeProposal(
  store: Store,
  message: MessageRecord,
  place: { thread: number; position: number },
): string | undefined {
  const proposal = findProposal(message, () => {
    const span = { before: place.position, tags: ['user', 'assistant'], limit: 1, last: true };
    const [previous] = readHistory<MessageRecord>(store, place.thread, span);
    return previous?.record.role === 'assistant' ? splitSentences(sanitize(previous.record.text)) : [];
  });
  return proposal && `${proposal.verb}: "${proposal.quote(SHOWN_BYTES)}"`;
}

/** Finds the options with this letter or number, whether they are on lines of their own or in one line. */
function findOptions(sentences: Sentence[], name: string): string[] {
  const blocks = new Map<number, string>();
  for (const { block, text } of sentences) blocks.set(block, `${blocks.get(block) ?? ''} ${text}`);
  const options = [...blocks.values()].flatMap((text) => [...text.matchAll(OPTION)]);
  const named = options.filter(([, word, mark]) => (word ?? mark)?.toLowerCase() === name.toLowerCase());
  return named.length < options.length ? named.map(([text]) => text) : [];
}

/**
 * Quotes the end of a message, where an agent puts its offer or question. The sentence that does not fit is cut short,
 * not dropped, since the next one ("After that, ...") may depend on it.
 */
function quoteEnd(sentences: Sentence[], bytes: number): string {
  const chosen = new Set<Sentence>();
  const shown = [...sentences];
  let room = bytes - 5;
  for (const [index, sentence] of [...sentences.entries()].reverse()) {
    const parents = withParents(sentence).filter((each) => each !== sentence && !chosen.has(each));
    room -= parents.reduce((sum, each) => sum + byteLength(each.text) + 5, 0);
    const size = chosen.has(sentence) ? 0 : byteLength(sentence.text) + 1;
    if (size > room && room < MIN_CLIP_BYTES) break;
    const fitted = size > room ? { ...sentence, text: clipWords(sentence.text, room - 1) } : sentence;
    shown[index] = fitted;
    for (const each of [...parents, fitted]) chosen.add(each);
    room -= size;
  }
  return chosen.size > 0 ? quoteSentences(shown, chosen) : clipWords(sentences.at(-1)?.text ?? '', bytes);
}
