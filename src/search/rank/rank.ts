import { outlinesOf, type Outline } from '../../store/search.js';
import type { Period } from '../query/period.js';
import { matchByMeaning, type MeaningMatch } from './by-meaning.js';
import { matchByWords, type WeightedTerm, type WordMatch } from './by-words.js';
import type { Field } from './candidate-set.js';
import { liftsOf, type Ranked } from './neighbours.js';

export interface Query {
  terms: WeightedTerm[];
  vector: Int8Array | null;
  period?: Period;
  /** The newest of the fullest matches must be among the results. */
  latest?: boolean;
}

/** Cosines: what any two texts reach, and a close match. */
const [NOISE, CLOSE] = [0.1, 0.5];
/** BM25 counts half when the record holds this share of the query. A long output holds a few of any query's words. */
const HALF_COVERAGE = { message: 0.2, other: 0.5 };
const BM25_WEIGHT = 0.7;
const EXACT_WEIGHT = 1.5;
const IN_PERIOD_SHARE = 1.7;
/** Both BM25 and cosines flatter a short message, which seldom has the answer. From this size on, they are fair. */
const [FAIR_BYTES, SHORTEST_SHARE] = [250, 0.75];
const [FEW_RECORDS, SHORT_TERMS] = [200, 3];
/** A result this far below the best is left out. */
const LEAST_SHARE = 0.06;

/** Fuses the matches by words and by meaning, each counting by how sure it is. Best first. */
export function rank(field: Field, { terms, vector, period, latest }: Query, wanted: number): Ranked[] {
  const words = matchByWords(field, terms, wanted, latest);
  const meanings = vector ? matchByMeaning(field, vector, wanted, [...words.keys()]) : new Map<number, MeaningMatch>();
  const nearest = [...meanings.values()].reduce((best, each) => Math.max(best, each.similarity), 0);
  if (!isRelated(terms, words, meanings, nearest, field.size)) return [];

  const near = [...meanings]
    .filter(([, { similarity }]) => similarity > Math.max(NOISE, nearest / 2))
    .map(([key]) => key);
  const outlines = new Map(outlinesOf(field.store, [...words.keys(), ...near]).map((each) => [each.key, each]));
  const ranking = [...outlines.values()].map((outline): Ranked => {
    const [match, meaning] = [words.get(outline.key), meanings.get(outline.key)];
    const score = (match ? wordScore(match, meaning, outline) : 0) + Math.max(0, (meaning?.similarity ?? 0) - NOISE);
    const { key, at } = outline;
    const timely = period && at !== null && at >= period.from && at < period.until;
    const share = lengthShare(outline) * (timely ? IN_PERIOD_SHARE : 1);
    return { key, score: score * share, chunk: meaning?.chunk, words: match, timely };
  });
  const lifts = liftsOf(field.store, ranking.sort(bestFirst), terms);
  for (const each of ranking) each.score += lifts.get(each.key) ?? 0;
  const least = (ranking.sort(bestFirst)[0]?.score ?? 0) * LEAST_SHARE;
  return ranking.filter((each) => each.score >= least);
}

/** Whether anything is about the query at all. Something is always nearest, and the more records, the nearer. */
function isRelated(
  terms: WeightedTerm[],
  words: Map<number, WordMatch>,
  meanings: Map<number, MeaningMatch>,
  nearest: number,
  records: number,
): boolean {
  const known = terms.filter((term) => term.hits > 0).length / terms.length;
  // That a few records have the query's words speaks for it. Thousands have most words.
  const crowding = Math.min(1, Math.max(0, Math.log10(records / FEW_RECORDS)));
  // To the model, a name that no record has is a little like anything.
  const least = terms.every((term) => term.identifier) ? CLOSE : 0.24;
  const byChance = Math.max(least, 0.14 + 0.06 * Math.log10(records));
  // One shared word brings a short query near.
  const bar = byChance + crowding * (terms.length <= SHORT_TERMS ? 0.07 : -0.02) - (1 - crowding) * 0.12 * known;
  const tells = ([key, { coverage, exactness, held }]: [number, WordMatch]): boolean =>
    coverage >= 0.5 ||
    exactness > 0 ||
    (!meanings.has(key) && (held.length > 1 || (known > 1 / 3 && coverage >= 0.4 * crowding)));
  return nearest >= bar || [...words].some(tells);
}

/** A few shared words are chance unless the meaning agrees. An exact identifier wins regardless. */
function wordScore(
  { strength, coverage, exactness }: WordMatch,
  meaning: MeaningMatch | undefined,
  outline: Outline,
): number {
  const agreement = meaning ? Math.min(1, Math.max(coverage, meaning.similarity / CLOSE)) ** 2 : 1;
  const half = isMessage(outline) ? HALF_COVERAGE.message : HALF_COVERAGE.other;
  const sureness = (coverage ** 2 * (1 + half ** 2)) / (coverage ** 2 + half ** 2);
  const breadth = coverage ** (isMessage(outline) ? 2 : 3);
  return BM25_WEIGHT * strength * agreement * sureness + breadth + EXACT_WEIGHT * exactness;
}

function lengthShare(outline: Outline): number {
  return isMessage(outline) ? Math.max(SHORTEST_SHARE, Math.min(1, outline.bytes / FAIR_BYTES) ** 0.2) : 1;
}

function isMessage({ tag }: Outline): boolean {
  return tag === 'user' || tag === 'assistant';
}

function bestFirst(a: Ranked, b: Ranked): number {
  return b.score - a.score || b.key - a.key;
}
