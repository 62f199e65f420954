import { byteLength, clip } from '../../core/tokens.js';
import { splitPieces } from '../indexing/chunks.js';
import { indexable, splitWords } from '../query/terms.js';
import type { WeightedTerm } from '../rank/by-words.js';

const PIECE_CHARACTERS = 220;

/** The lines that best match the query, in their order and within `bytes`. Empty if no line matches. */
export function matchingLines(text: string, terms: WeightedTerm[], bytes: number): string[] {
  const sought = terms
    .filter((term) => term.hits > 0)
    .map((term) => ({ ...term, stem: ` ${stemPhrase(term.phrase)}` }));
  const lines = splitPieces(text, Math.max(40, Math.min(PIECE_CHARACTERS, bytes - 10))).flatMap((line, index) => {
    const words = joinWords(line);
    const matched = sought.filter((term) => words.includes(term.stem));
    const score = matched.reduce((sum, term) => sum + term.weight * (term.identifier ? 3 : 1), 0);
    return matched.length > 0 ? [{ line, index, score }] : [];
  });
  lines.sort((a, b) => b.score - a.score || a.index - b.index);
  const kept = new Map<string, (typeof lines)[number]>();
  let room = bytes;
  for (const each of lines) {
    const shape = each.line.replace(/\d+/g, '0');
    if (each.score < (lines[0]?.score ?? 0) / 2 || (kept.size > 0 && byteLength(each.line) >= room)) break;
    if (kept.has(shape)) continue;
    kept.set(shape, each);
    room -= byteLength(each.line) + 1;
  }
  return [...kept.values()].sort((a, b) => a.index - b.index).map(({ line }) => clip(line, bytes));
}

/** Drops the terms that are in the command line, and "failed": output lines that match only those add nothing. */
export function dropCommandTerms(command: string, terms: WeightedTerm[]): WeightedTerm[] {
  const words = joinWords(command);
  return terms.filter(
    ({ phrase }) => !words.includes(` ${stemPhrase(phrase)}`) && !/^fail(?:ed|ing|ures?|s)?$/.test(phrase),
  );
}

function joinWords(text: string): string {
  return ` ${splitWords(indexable(text)).join(' ').toLowerCase()}`;
}

/** Approximates the index's stemmer, closely enough to find the line that the index matched. */
function stemPhrase(phrase: string): string {
  const stem = phrase.replace(/(?:ations?|ing|ies|ied|ed|es|ly|[sye])$/, '');
  return stem.length >= 3 ? stem : phrase;
}
