/** In a conversation, the question's words are often in one message and the answer in the next. */
import { neighboursOf } from '../../store/search.js';
import type { Store } from '../../store/store.js';
import { weightOf, type WeightedTerm, type WordMatch } from './by-words.js';

export interface Ranked {
  key: number;
  score: number;
  /** The chunk nearest in meaning, if the record has vectors. */
  chunk?: number;
  words?: WordMatch;
  /** It is from the time that the query names. */
  timely?: boolean;
  /** It keeps its place in the ranking, ahead of all that go by their scores. */
  pinned?: boolean;
}

/** By a neighbour's offset, from -2 to 2: its share of a message's score, and of that message's words. */
const SCORE_SHARES = [0.1, 0.2, 0, 0.2, 0.2];
const WORD_SHARES = [0.5, 0.6, 0, 1, 0.7];
/** Words next door count for less than a record's own. */
const BORROWED = 0.8;
const NEIGHBOURED = 60;

/** What each record gains from the messages around it. Only ranked records gain: neighbours reorder, and add none. */
export function liftsOf(store: Store, ranking: Ranked[], terms: WeightedTerm[]): Map<number, number> {
  const byKey = new Map(ranking.map((each) => [each.key, each]));
  const leaders = ranking.slice(0, NEIGHBOURED).map((each) => each.key);
  const gains = new Map<Ranked, { score: number; words: Map<WeightedTerm, number> }>();
  const pass = (from: Ranked, to: Ranked, offset: number): void => {
    const gain = gains.get(to) ?? { score: 0, words: new Map<WeightedTerm, number>() };
    gain.score = Math.max(gain.score, from.score * (SCORE_SHARES[offset + 2] ?? 0));
    for (const term of from.words?.held ?? [])
      if (!to.words?.held.includes(term))
        gain.words.set(term, Math.max(gain.words.get(term) ?? 0, WORD_SHARES[offset + 2] ?? 0));
    gains.set(to, gain);
  };
  for (const { key, neighbour, offset } of neighboursOf(store, leaders, 2)) {
    const [own, other] = [byKey.get(key), byKey.get(neighbour)];
    if (!own || !other) continue;
    pass(own, other, offset);
    pass(other, own, -offset);
  }
  const whole = weightOf(terms);
  return new Map(
    [...gains].map(([{ key, words: own }, { score, words }]) => {
      const alone = own?.coverage ?? 0;
      const together = [...words].reduce((sum, [term, share]) => sum + (share * term.weight) / whole, alone);
      return [key, score + BORROWED * (together ** 2 - alone ** 2)];
    }),
  );
}
