/** In a conversation, the question's words are often in one message and the answer in the next. */
import { isMessage, listNeighbours, type Outline } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import { sumWeights, type WeightedTerm, type WordMatch } from './by-words.js';
import { WEIGHTS } from './weights.js';

export interface Ranked {
  key: number;
  score: number;
  /** The chunk nearest in meaning, if the record has vectors. */
  chunk?: number;
  words?: WordMatch;
  /** The record is from the period that the query names. */
  inPeriod?: boolean;
  /** The record keeps its position, ahead of all those that are sorted by score. */
  keepsPlace?: boolean;
}

/** Only the neighbours of this many top records are read. */
const MAX_LEADERS = 60;

/**
 * Computes the score that each ranked record gains from the messages around it. It adds no new records.
 * A long message stands by itself, and has many words by chance, so it gives and takes less.
 */
export function computeBoosts(
  store: Store,
  ranking: Ranked[],
  terms: WeightedTerm[],
  outlines: Outline[],
): Map<number, number> {
  const brevities = new Map(outlines.map(({ key, bytes }) => [key, Math.min(1, WEIGHTS.neighbourBytes / bytes)]));
  const messages = new Set(outlines.filter(isMessage).map(({ key }) => key));
  const byKey = new Map(ranking.filter(({ key }) => messages.has(key)).map((each) => [each.key, each]));
  const leaders = ranking.slice(0, MAX_LEADERS).flatMap(({ key }) => (messages.has(key) ? key : []));
  const gains = new Map<Ranked, { score: number; words: Map<WeightedTerm, number> }>();
  const addGain = (from: Ranked, to: Ranked, offset: number): void => {
    const gain = gains.get(to) ?? { score: 0, words: new Map<WeightedTerm, number>() };
    const [giving = 1, taking = 1] = [brevities.get(from.key), brevities.get(to.key)];
    gain.score = Math.max(gain.score, from.score * (WEIGHTS.neighbourScore[offset + 2] ?? 0) * Math.sqrt(giving));
    const share = (WEIGHTS.neighbourTerms[offset + 2] ?? 0) * giving * taking;
    for (const term of from.words?.matched ?? [])
      if (!to.words?.matched.includes(term)) gain.words.set(term, Math.max(gain.words.get(term) ?? 0, share));
    gains.set(to, gain);
  };
  for (const { key, neighbour, offset } of listNeighbours(store, leaders, 2)) {
    const [own, other] = [byKey.get(key), byKey.get(neighbour)];
    if (!own || !other) continue;
    addGain(own, other, offset);
    addGain(other, own, -offset);
  }
  const whole = sumWeights(terms);
  return new Map(
    [...gains].map(([{ key, words: own }, { score, words }]) => {
      const alone = own?.coverage ?? 0;
      const together = [...words].reduce((sum, [term, share]) => sum + (share * term.weight) / whole, alone);
      return [key, score + WEIGHTS.neighbourCoverage * (together ** 2 - alone ** 2)];
    }),
  );
}
