import { isMessage, readOutlines, type Outline } from '../../store/search.js';
import type { Period } from '../query/period.js';
import { matchByMeaning, type MeaningMatch } from './by-meaning.js';
import { matchByWords, type WeightedTerm, type WordMatch } from './by-words.js';
import type { CandidateSet } from './candidate-set.js';
import { computeBoosts, type Ranked } from './neighbours.js';
import { weighPlaces } from './place.js';
import { measureWindows } from './proximity.js';
import { RELEVANCE, WEIGHTS } from './weights.js';

export interface Query {
  terms: WeightedTerm[];
  vector: Int8Array | null;
  period?: Period;
  /** Make sure that the newest of the best-covering matches is among the results. */
  latest?: boolean;
  /** The roles whose messages are preferred. */
  speakers?: readonly string[];
}

/** Combines word matches and vector matches into one ranking, weighting each by its confidence. Best first. */
export function rank(candidates: CandidateSet, query: Query, wanted: number): Ranked[] {
  const { store } = candidates;
  const { terms, vector, period, latest, speakers } = query;
  const words = matchByWords(candidates, terms, wanted, latest);
  const meanings = vector
    ? matchByMeaning(candidates, vector, wanted, [...words.keys()])
    : new Map<number, MeaningMatch>();
  const nearest = [...meanings.values()].reduce((best, each) => Math.max(best, each.similarity), 0);
  if (!hasRelevantMatch(terms, words, meanings, nearest, candidates.size)) return [];

  const near = [...meanings]
    .filter(([, { similarity }]) => similarity > Math.max(WEIGHTS.noiseCosine, nearest / 2))
    .map(([key]) => key);
  const outlines = readOutlines(store, [...words.keys(), ...near]);
  const windows = measureWindows(store, outlines, words);
  const ranking = outlines.map((outline): Ranked => {
    const { key, at } = outline;
    const [match, meaning] = [words.get(key), meanings.get(key)];
    const byWords = match ? wordScore({ ...match, coverage: windows.get(key) ?? match.coverage }, meaning, outline) : 0;
    const score = byWords + WEIGHTS.cosine * Math.max(0, (meaning?.similarity ?? 0) - WEIGHTS.noiseCosine);
    const inPeriod = period && at !== null && at >= period.from && at < period.until;
    const factor = lengthFactor(outline) * (inPeriod ? WEIGHTS.inPeriod : 1);
    return { key, score: score * factor, chunk: meaning?.chunk, words: match, inPeriod };
  });
  const boosts = computeBoosts(store, ranking.sort(bestFirst), terms, outlines);
  for (const each of ranking) each.score += boosts.get(each.key) ?? 0;
  weighPlaces(store, ranking.sort(bestFirst));
  // This comes last, or the neighbours of the speaker's messages would gain from it too.
  const preferred = new Set(outlines.filter(({ tag }) => speakers?.includes(tag)).map(({ key }) => key));
  for (const each of ranking) if (preferred.has(each.key)) each.score *= WEIGHTS.askedSpeaker;
  const least = (ranking.sort(bestFirst)[0]?.score ?? 0) * WEIGHTS.cutoff;
  return ranking.filter((each) => each.score >= least);
}

/** Whether any record is relevant at all. The threshold rises with the number of records, as chance matches do. */
function hasRelevantMatch(
  terms: WeightedTerm[],
  words: Map<number, WordMatch>,
  meanings: Map<number, MeaningMatch>,
  nearest: number,
  records: number,
): boolean {
  const known = terms.filter((term) => term.hits > 0).length / terms.length;
  // From 0 in a small store, where containing the query's words is evidence, to 1 in a large one, which has most words.
  const storeSize = Math.min(1, Math.max(0, Math.log10(records / RELEVANCE.smallStore)));
  // The model finds an unknown identifier somewhat similar to anything, so such a query needs a close match.
  const least = terms.every((term) => term.identifier) ? RELEVANCE.identifierCosine : RELEVANCE.minCosine;
  const byChance = Math.max(least, RELEVANCE.chanceBase + RELEVANCE.chancePerTenfold * Math.log10(records));
  // A short query needs a higher similarity, since one shared word is enough to raise it.
  const byLength = terms.length <= RELEVANCE.shortQueryTerms ? RELEVANCE.shortQuery : RELEVANCE.longQuery;
  const threshold = byChance + storeSize * byLength - (1 - storeSize) * RELEVANCE.knownTerms * known;
  const isConvincing = ([key, { coverage, exactness, matched }]: [number, WordMatch]): boolean =>
    coverage >= 0.5 ||
    exactness > 0 ||
    (!meanings.has(key) && (matched.length > 1 || (known > 1 / 3 && coverage >= 0.4 * storeSize)));
  return nearest >= threshold || [...words].some(isConvincing);
}

/** Scores a word match. Partial coverage counts only if the vectors agree; an exact identifier always counts. */
function wordScore(
  { bm25, coverage, exactness }: WordMatch,
  meaning: MeaningMatch | undefined,
  outline: Outline,
): number {
  const agreement = meaning ? Math.min(1, Math.max(coverage, meaning.similarity / WEIGHTS.closeCosine)) ** 2 : 1;
  const half = isMessage(outline) ? WEIGHTS.halfCoverage.message : WEIGHTS.halfCoverage.other;
  const confidence = (coverage ** 2 * (1 + half ** 2)) / (coverage ** 2 + half ** 2);
  const breadth = coverage ** (isMessage(outline) ? 2 : 3);
  return WEIGHTS.bm25 * bm25 * agreement * confidence + breadth + WEIGHTS.identifier * exactness;
}

function lengthFactor(outline: Outline): number {
  const { fullBytes, exponent, minFactor } = WEIGHTS.shortMessage;
  return isMessage(outline) ? Math.max(minFactor, Math.min(1, outline.bytes / fullBytes) ** exponent) : 1;
}

export function bestFirst(a: Ranked, b: Ranked): number {
  return b.score - a.score || b.key - a.key;
}
