import type { Ranked } from './neighbours.js';
import { bestFirst } from './rank.js';

/**
 * Makes one ranking of those of several wordings, by adding up each record's scores. They are not normalised first, so
 * that a wording with only weak matches has little say. A record keeps the details of its best match.
 */
export function fuseRankings(rankings: Ranked[][]): Ranked[] {
  const fused = new Map<number, Ranked>();
  for (const match of rankings.flat().sort(bestFirst)) {
    const known = fused.get(match.key);
    fused.set(match.key, known ? { ...known, score: known.score + match.score } : match);
  }
  return [...fused.values()].sort(bestFirst);
}
