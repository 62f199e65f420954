import { bytesOf, clip } from '../../core/tokens.js';
import { piecesOf } from '../indexing/chunks.js';
import { indexable, wordsIn } from '../query/terms.js';
import type { WeightedTerm } from '../rank/by-words.js';

const PIECE_CHARACTERS = 220;

/** The lines of `text` that hold most of the query, in their order and within `bytes`; none if no line holds any. */
export function matchingLines(text: string, terms: WeightedTerm[], bytes: number): string[] {
  const sought = terms.filter((term) => term.hits > 0).map((term) => ({ ...term, stem: ` ${stemOf(term.phrase)}` }));
  const lines = piecesOf(text, Math.max(40, Math.min(PIECE_CHARACTERS, bytes - 10))).flatMap((line, index) => {
    const words = ` ${wordsIn(indexable(line)).join(' ').toLowerCase()}`;
    const held = sought.filter((term) => words.includes(term.stem));
    const score = held.reduce((sum, term) => sum + term.weight * (term.identifier ? 3 : 1), 0);
    return held.length > 0 ? [{ line, index, score }] : [];
  });
  lines.sort((a, b) => b.score - a.score || a.index - b.index);
  const kept = new Map<string, (typeof lines)[number]>();
  let room = bytes;
  for (const each of lines) {
    const shape = each.line.replace(/\d+/g, '0');
    if (each.score < (lines[0]?.score ?? 0) / 2 || (kept.size > 0 && bytesOf(each.line) >= room)) break;
    if (kept.has(shape)) continue;
    kept.set(shape, each);
    room -= bytesOf(each.line) + 1;
  }
  return [...kept.values()].sort((a, b) => a.index - b.index).map(({ line }) => clip(line, bytes));
}

/** The terms that a command line does not answer by itself. Lines that only repeat it, or say "failed", show nothing. */
export function beyond(command: string, terms: WeightedTerm[]): WeightedTerm[] {
  const words = ` ${wordsIn(indexable(command)).join(' ').toLowerCase()}`;
  return terms.filter(
    ({ phrase }) => !words.includes(` ${stemOf(phrase)}`) && !/^fail(?:ed|ing|ures?|s)?$/.test(phrase),
  );
}

/** Near enough to the index's own stemming to find the line that it matched. */
function stemOf(phrase: string): string {
  const stem = phrase.replace(/(?:ations?|ing|ies|ied|ed|es|ly|[sye])$/, '');
  return stem.length >= 3 ? stem : phrase;
}
