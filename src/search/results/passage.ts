import { byteLength } from '../../core/tokens.js';
import { weighMarks, type Mark } from './marks.js';

/** Offsets in a text; `end` is exclusive. */
export interface Range {
  at: number;
  end: number;
}

export const GAP = '…';
/** A gap mark with its space or line break. */
const GAP_BYTES = 4;
/** The share of a passage that may come before its best sentence. An answer usually follows the words that it echoes. */
const LEAD_IN = 0.2;
/** How much the best sentence counts, beside all the terms in the passage. */
const BEST_SENTENCE = 0.5;
const MAX_TRIED = 40;
/** A longer sentence or line is treated as several. */
const SENTENCE_CHARACTERS = 240;
const BREAK = /\n|(?<=[^\d\s][.!?]) |(?<=。)/g;

/** Takes out what costs room and says nothing: blank lines, padding, and the targets of links to files. */
export function tidy(text: string): string {
  return text
    .replace(/\[([^[\]\n]{1,200})\]\(<?\.{0,2}\/[^()\n]{1,500}\)/g, '$1')
    .replace(/\s{2,}|[^\S \n]/g, (space) =>
      space.includes('\n') ? `\n${space.slice(space.lastIndexOf('\n') + 1).slice(0, 4)}` : ' ',
    )
    .trim();
}

/**
 * The one stretch of `text`, of at most `bytes`, that has most of the query. The start of the text is preferred by the
 * factor `opening`, since a reply usually begins with its answer.
 */
export function findBestRange(text: string, marks: Mark[], bytes: number, opening = 1): Range {
  if (byteLength(text) <= bytes) return { at: 0, end: text.length };
  const sentences = rankSentences(text, marks);
  const weighRange = (range: Range): number =>
    weighMarks(marksWithin(marks, range)) +
    BEST_SENTENCE * (sentences.find(({ at, first }) => at >= range.at && first < range.end)?.weight ?? 0);
  let best = { range: growRange(text, { at: 0, end: 0 }, bytes), score: 0 };
  for (const sentence of sentences.slice(0, MAX_TRIED)) {
    const range = growRange(text, sentence, bytes, sentence.first);
    const score = weighMarks(marksWithin(marks, range)) + BEST_SENTENCE * sentence.weight;
    if (score > best.score) best = { range, score };
  }
  const start = growRange(text, { at: 0, end: 0 }, bytes);
  return opening > 1 && opening * weighRange(start) >= best.score ? start : best.range;
}

/** The sentences or lines that have marks, the heaviest first and then in order. `first` is the first mark's offset. */
export function rankSentences(text: string, marks: Mark[]): (Range & { weight: number; first: number })[] {
  const sentences: (Range & { marks: Mark[] })[] = [];
  for (const mark of marks) {
    const last = sentences.at(-1);
    if (last && mark.at < last.end) last.marks.push(mark);
    else sentences.push({ ...findSentence(text, mark), marks: [mark] });
  }
  return sentences
    .map(({ at, end, marks }) => ({ at, end, weight: weighMarks(marks), first: marks[0]?.at ?? at }))
    .sort((a, b) => b.weight - a.weight);
}

export function marksWithin(marks: Mark[], { at, end }: Range): Mark[] {
  return marks.filter((mark) => mark.at >= at && mark.at < end);
}

/**
 * Widens a range to whole sentences, so that with its gap marks it fills at most `bytes`. If the range itself is too
 * long, the part around offset `focus` is kept.
 */
export function growRange(text: string, seed: Range, bytes: number, focus = seed.at): Range {
  const sample = text.slice(seed.at, seed.at + bytes);
  for (let room = ((bytes - 2 * GAP_BYTES) * sample.length) / (byteLength(sample) || 1); ; room *= 0.9) {
    const range = widen(text, seed, Math.max(0, Math.floor(room)), focus);
    if (room < 1 || byteLength(text.slice(range.at, range.end)) <= bytes - 2 * GAP_BYTES) return range;
  }
}

/** Joins stretches of a text in order, with a mark for each gap. A gap of whole lines gets a line of its own if `apart`. */
export function quoteRanges(text: string, ranges: Range[], apart = false): string {
  let quoted = '';
  let from = 0;
  const markGap = (to: number): void => {
    const gap = text.slice(from, to);
    const separator = (offset: number): string => (apart && text[offset] === '\n' ? '\n' : ' ');
    if (!gap.trim()) quoted += gap;
    else quoted += `${from > 0 ? separator(from) : ''}${GAP}${to < text.length ? separator(to - 1) : ''}`;
  };
  for (const { at, end } of ranges.toSorted((a, b) => a.at - b.at)) {
    if (end <= from) continue;
    if (at > from) markGap(at);
    quoted += text.slice(Math.max(from, at), end);
    from = end;
  }
  markGap(text.length);
  // A cut may have split a surrogate pair.
  return Buffer.from(quoted).toString();
}

function findSentence(text: string, { at, end }: Range): Range {
  const from = Math.max(0, at - SENTENCE_CHARACTERS);
  const start = listBreaks(text, from, at).at(-1)?.end ?? (from === 0 ? 0 : at);
  const to = Math.min(text.length, end + SENTENCE_CHARACTERS);
  return { at: start, end: listBreaks(text, end, to)[0]?.at ?? to };
}

function widen(text: string, seed: Range, room: number, focus: number): Range {
  const spare = room - (seed.end - seed.at);
  const wanted = spare >= 0 ? seed.at - Math.min(spare, room * LEAD_IN) : Math.max(seed.at, focus - room * LEAD_IN);
  const earliest = Math.max(0, Math.ceil(Math.min(wanted, spare >= 0 ? text.length - room : seed.end - room)));
  let at = earliest;
  if (earliest > 0 && earliest !== seed.at)
    at = listBreaks(text, earliest - 1, seed.at)[0]?.end ?? (spare >= 0 ? seed.at : nextWord(text, earliest, focus));
  const latest = at + room;
  if (latest >= text.length) return { at, end: text.length };
  // Stopping at the end of a sentence may waste at most a fifth of the room.
  const stop = listBreaks(text, Math.max(Math.min(seed.end, latest), Math.ceil(latest - room / 5)), latest + 1).at(
    -1,
  )?.at;
  const space = text.lastIndexOf(' ', latest);
  return { at, end: Math.min(latest, stop ?? (space > Math.max(focus, latest - 30) ? space : latest)) };
}

function nextWord(text: string, from: number, limit: number): number {
  return from + text.slice(from, limit).indexOf(' ') + 1;
}

/** The ends of sentences and lines between two offsets. */
function listBreaks(text: string, from: number, to: number): Range[] {
  // The pattern looks behind by two characters.
  const start = Math.max(0, from - 2);
  return [...text.slice(start, to).matchAll(BREAK)]
    .map(({ index, 0: matched }) => ({ at: start + index, end: start + index + matched.length }))
    .filter(({ at }) => at >= from);
}
