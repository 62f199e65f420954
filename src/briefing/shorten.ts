import { takeFitting } from '../core/fit.js';
import { sanitize } from '../core/frame.js';
import { formatRef } from '../core/ids.js';
import type { MessageRecord } from '../core/records.js';
import { byteLength, clip } from '../core/tokens.js';
import { collapsePasted, isProse } from '../filters/pasted.js';
import { cueWeight } from '../states/cues.js';
import { typedSentences } from './rules.js';

const SENTENCE_BYTES = 300;

/** Masks a message and collapses each pasted log in it to one line. Lines that read like rules are kept. */
export function collapsePastes(message: MessageRecord): { text: string; pastes: number } {
  return collapsePasted(sanitize(message.text).trim(), formatRef(message), (line) => cueWeight(line) > 1);
}

/** The sentences that a person wrote, without the commands, logs and code that were pasted between them. */
export function ownSentences(text: string): string[] {
  return typedSentences(text).filter((sentence) => isProse(sentence, (line) => cueWeight(line) > 1));
}

/** Shortens a text to `bytes`, preferring its first and last sentences and its rules, and adds the message's ref. */
export function shortenMessage(text: string, message: MessageRecord, bytes: number): string {
  if (byteLength(text) <= bytes) return text;
  const receipt = ` [more: ${formatRef(message)}]`;
  const sentences = text.split(/(?<=[.!?]) |\n+/).map((each) => clip(each.trim(), Math.min(SENTENCE_BYTES, bytes / 2)));
  const ranked = sentences.map((sentence, index) => {
    const end = index === 0 ? 9 : index === sentences.length - 1 ? 2.5 : 0;
    return { sentence, index, score: Math.max(end, cueWeight(sentence)) };
  });
  const bestFirst = ranked.filter(({ sentence }) => sentence).sort((a, b) => b.score - a.score || a.index - b.index);
  const kept = takeFitting(bestFirst, bytes - receipt.length, ({ sentence }) => byteLength(sentence) + 5, 'skip');
  kept.sort((a, b) => a.index - b.index);
  const followsGap = (index: number, at: number): boolean => index - 1 > (kept[at - 1]?.index ?? -1);
  const texts = kept.map(({ sentence, index }, at) => (followsGap(index, at) ? `… ${sentence}` : sentence));
  return texts.join(' ') + receipt;
}
