import { byteLength, clip } from '../core/tokens.js';
import { introduces, type Sentence } from './sentences.js';

export interface ExcerptOptions {
  /** Whether the reader has a sentence already. */
  isKnown?: (text: string) => boolean;
  /** The message is the latest, so what it asks or offers at its end is still waiting for a reply. */
  isLatest?: boolean;
}

const GAP = '…';
const GAP_BYTES = 5;
/** A sentence is cut short only if nothing else has been chosen, and at least this much of it fits. */
const MIN_CLIP_BYTES = 50;
const SPECIFICS = /`[^`]+`|\d|\w[./_]\w|[a-z][A-Z]/;
const NARRATION =
  /^(?:(?:now|first|next),? )?(?:let me|let's|i'll|i’ll|i have (?:a|the|enough|all|everything)|here(?:'s|’s| is| are))\b/i;
const PRAISE = /^(?:perfect|excellent|great|good|you(?:'re|’re| are) (?:\w+ )?right)\b/i;
const LISTS_A_NAME = /^(?:-|\d+[.)]) (?:`?[0-9a-f]{7,12}\b|`[^`]+`\W*$)/;
export const OFFER = /^(?:if you(?:'d|’d)? (?:want|like)|let me know|happy to)\b|[?？]$/i;
const REASON = /\b(?:because|cause[ds]?|instead of|rather than|so that|did not|didn't|not yet|still)\b/i;

/**
 * Picks the most informative sentences that fit in `bytes`, and joins them in order with "…" at each gap. The first
 * sentence of each paragraph or list item is preferred to the second of any.
 */
export function excerpt(sentences: Sentence[], bytes: number, options: ExcerptOptions = {}): string {
  const lastBlock = sentences.at(-1)?.block ?? 0;
  const parents = new Set(sentences.map((sentence) => sentence.parent));
  const ranked = sentences
    .filter((sentence) => !(introduces(sentence) && parents.has(sentence) && isEmptyIntroduction(sentence)))
    .filter((sentence) => !options.isKnown?.(sentence.text))
    .map((sentence, order) => ({ sentence, score: score(sentence, order, lastBlock, options) }))
    .sort((a, b) => b.score - a.score);
  const chosen = new Set<Sentence>();
  let room = bytes - GAP_BYTES;
  for (const { sentence, score } of ranked) {
    if (score < 0 && chosen.size > 0) break;
    const needed = withParents(sentence).filter((each) => !chosen.has(each));
    const cost = needed.reduce((sum, each) => sum + byteLength(each.text) + GAP_BYTES, 0);
    if (cost <= room) {
      for (const each of needed) chosen.add(each);
      room -= cost;
    } else if (chosen.size === 0) {
      return bytes < MIN_CLIP_BYTES ? '' : clipWords(quoteSentences(sentences, new Set(needed)), bytes);
    }
  }
  return quoteSentences(sentences, chosen);
}

/** The chosen sentences in order, with a mark wherever others were left out. */
export function quoteSentences(sentences: Sentence[], chosen: ReadonlySet<Sentence>): string {
  if (chosen.size === 0) return '';
  const pieces: string[] = [];
  for (const sentence of sentences) {
    if (chosen.has(sentence)) pieces.push(sentence.text);
    else if (pieces.at(-1) !== GAP) pieces.push(GAP);
  }
  return pieces.join(' ');
}

export function withParents(sentence: Sentence): Sentence[] {
  return sentence.parent && !(sentence.depth === 0 && OFFER.test(sentence.text))
    ? [...withParents(sentence.parent), sentence]
    : [sentence];
}

/** Cuts a text to `bytes`, at a space if one is near the end, so that no name is cut in half. */
export function clipWords(text: string, bytes: number): string {
  const clipped = clip(text, bytes);
  return clipped === text ? text : clipped.replace(/ \S{0,40}…$/, '…');
}

/** True for "What changed:", and false for "The cause is a stale cache, in two places:". */
function isEmptyIntroduction({ text, shape }: Sentence): boolean {
  return shape === 'heading' || text.split(' ').length < 8;
}

/** Ranks a sentence. One with a negative score is used only if there is nothing else. */
function score(sentence: Sentence, order: number, lastBlock: number, { isLatest }: ExcerptOptions): number {
  const { text, shape, block, index, depth } = sentence;
  const isSpecific = SPECIFICS.test(text);
  if (OFFER.test(text) && block >= lastBlock - 1) return isLatest ? 4 : 0;
  if (NARRATION.test(text)) return isSpecific ? 0 : -1;
  // The turn's own row lists its commits and checks.
  if (LISTS_A_NAME.test(text)) return 0.2;
  if (shape !== 'prose') return 0.8 - order / 1000;
  const isFiller =
    !isSpecific && (PRAISE.test(text) || (text.split(' ').length < 4 && !/^(?:yes|no|not)\b/i.test(text)));
  if (isFiller) return -0.5;
  const lead = index === 0 ? 2 - 0.4 * Math.max(0, depth - 1) : 1 / index;
  const place = 3 / (1 + order);
  return lead + place - (introduces(sentence) ? 1.2 : 0) + (isSpecific ? 0.3 : 0) + (REASON.test(text) ? 0.8 : 0);
}
