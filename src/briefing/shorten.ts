import { displayable } from '../core/frame.js';
import { refOf } from '../core/ids.js';
import type { MessageRecord } from '../core/records.js';
import { bytesOf, clip } from '../core/tokens.js';
import { foldPasted, isProse } from '../filters/pasted.js';
import { cueWeight } from '../states/cues.js';
import { typedSentences } from './rules.js';

const SENTENCE_BYTES = 300;

/** A message as it may be shown, each pasted log in it folded to a line. A line that reads like a rule always stays. */
export function folded(message: MessageRecord): { text: string; pastes: number } {
  return foldPasted(displayable(message.text).trim(), refOf(message), (line) => cueWeight(line) > 1);
}

/** The sentences that a person wrote, without the commands, logs and code that were pasted between them. */
export function ownSentences(text: string): string[] {
  return typedSentences(text).filter((sentence) => isProse(sentence, (line) => cueWeight(line) > 1));
}

/** Within `bytes`: the ends of a long text and its sentences that read like rules, with the ref of the whole. */
export function shortened(text: string, message: MessageRecord, bytes: number): string {
  if (bytesOf(text) <= bytes) return text;
  const receipt = ` [more: ${refOf(message)}]`;
  const sentences = text.split(/(?<=[.!?]) |\n+/).map((each) => clip(each.trim(), Math.min(SENTENCE_BYTES, bytes / 2)));
  const ranked = sentences.map((sentence, index) => {
    const end = index === 0 ? 9 : index === sentences.length - 1 ? 2.5 : 0;
    return { sentence, index, worth: Math.max(end, cueWeight(sentence)) };
  });
  let room = bytes - receipt.length;
  const kept = ranked
    .sort((a, b) => b.worth - a.worth || a.index - b.index)
    .filter(({ sentence }) => sentence && bytesOf(sentence) + 5 <= room && (room -= bytesOf(sentence) + 5) >= 0)
    .sort((a, b) => a.index - b.index);
  return (
    kept
      .map(({ sentence, index }, at) => (index - 1 > (kept[at - 1]?.index ?? -1) ? `… ${sentence}` : sentence))
      .join(' ') + receipt
  );
}
