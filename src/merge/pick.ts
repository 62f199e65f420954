import type { OmittedItem } from '../core/records.js';
import type { Candidate } from './links.js';
import { createScorer, type Score } from './score.js';
import { ROUND_THRESHOLD } from './weights.js';

/** The bytes left, and the one-time cost of using a summary: its heading, and perhaps a frame. */
export interface Room {
  left: number;
  headingCost: (summaries: ReadonlySet<number>) => number;
  markUsed: (summary: number) => void;
}

export interface Picked {
  kept: Set<Candidate>;
  explainOmission: (candidate: Candidate) => OmittedItem['reason'];
}

const MAX_GROUP_SIZE = 60;

/** Greedily fills the room with the candidates that add the most information per byte to those already `given`. */
export function pickCandidates(candidates: Candidate[], given: Candidate[], room: Room): Picked {
  const scoreCandidate = createScorer();
  const cache = new Map<Candidate, Score>();
  const getScore = (candidate: Candidate): Score => {
    const scored = cache.get(candidate) ?? scoreCandidate(candidate);
    cache.set(candidate, scored);
    return scored;
  };
  const kept = new Set<Candidate>();
  const known = new Set<number>();
  const keep = (candidate: Candidate): void => {
    kept.add(candidate);
    const { features, implied } = getScore(candidate);
    for (const feature of [...features, ...implied]) known.add(feature);
  };
  const addsEnough = (candidate: Candidate): boolean => {
    const { features, anchors, minNew } = getScore(candidate);
    if (!minNew) return true;
    const firstNew = features.findIndex((feature) => !known.has(feature));
    return firstNew >= 0 && (firstNew < anchors || features.filter((feature) => !known.has(feature)).length >= minNew);
  };
  const rateGroup = (group: Candidate[]): RatedGroup | undefined => {
    const headingCost = room.headingCost(new Set(group.map(({ summary }) => summary)));
    const bytes = group.reduce((sum, each) => sum + each.bytes, 0);
    if (bytes + headingCost > room.left) return undefined;
    // The heading must fit, but does not lower the score, since later pieces share it.
    return { group, bytes: bytes + headingCost, score: (sumNewValues(group.map(getScore), known) + 0.01) / bytes };
  };
  const siblings = groupByItem(candidates);
  const findBestGroup = (candidate: Candidate): RatedGroup | undefined => {
    const group = kept.has(candidate) || !addsEnough(candidate) ? undefined : withNeeds(candidate, kept);
    const alone = group && rateGroup(group);
    if (!alone || group.length === 1) return alone;
    // A long parent may cost too much for one child but not for several, so try adding the siblings.
    const sharing = (siblings.get(candidate.item) ?? []).filter(
      (each) =>
        !kept.has(each) &&
        !group.includes(each) &&
        each.needs.every((need) => kept.has(need) || group.includes(need)) &&
        addsEnough(each) &&
        sumNewValues([getScore(each)], known) > alone.score * each.bytes,
    );
    const together = sharing.length ? rateGroup([...group, ...sharing]) : undefined;
    return together && together.score > alone.score ? together : alone;
  };

  given.forEach(keep);
  // Newest first, so that of two that are equally good the later is kept.
  const scores = new Map<Candidate, number>();
  for (const candidate of candidates.toReversed()) {
    const best = candidate.superseded ? undefined : findBestGroup(candidate);
    if (best) scores.set(candidate, best.score);
  }
  while (scores.size) {
    let threshold = 0;
    for (const score of scores.values()) threshold = Math.max(threshold, score * ROUND_THRESHOLD);
    for (const [candidate, score] of scores) {
      if (score < threshold) continue;
      const best = findBestGroup(candidate);
      if (best && best.score < threshold) {
        scores.set(candidate, best.score);
        continue;
      }
      scores.delete(candidate);
      if (!best) continue;
      room.left -= best.bytes;
      best.group.forEach(keep);
      for (const { summary } of best.group) room.markUsed(summary);
      for (const item of new Set(best.group.map((each) => each.item))) {
        // Their parent is now kept, so the item's other pieces cost less.
        for (const each of siblings.get(item) ?? [])
          if (scores.has(each)) scores.set(each, findBestGroup(each)?.score ?? 0);
      }
    }
  }

  const addsNothing = (candidate: Candidate): boolean =>
    candidate.superseded || getScore(candidate).features.every((feature) => known.has(feature));
  return { kept, explainOmission: (candidate) => explainOmission(candidate, addsNothing) };
}

interface RatedGroup {
  group: Candidate[];
  bytes: number;
  score: number;
}

function groupByItem(candidates: Candidate[]): Map<Candidate['item'], Candidate[]> {
  const siblings = new Map<Candidate['item'], Candidate[]>();
  for (const candidate of candidates.filter(({ superseded }) => !superseded)) {
    const family = siblings.get(candidate.item) ?? [];
    if (family.length < MAX_GROUP_SIZE) siblings.set(candidate.item, [...family, candidate]);
  }
  return siblings;
}

/** The candidate with all that it needs, directly or not, and that is not kept yet. Undefined if that is too many. */
function withNeeds(candidate: Candidate, kept: ReadonlySet<Candidate>): Candidate[] | undefined {
  const group = new Set([candidate]);
  for (const member of group) {
    for (const need of member.needs) if (!kept.has(need)) group.add(need);
    if (group.size > MAX_GROUP_SIZE) return undefined;
  }
  return [...group];
}

function sumNewValues(group: Score[], known: ReadonlySet<number>): number {
  const counted = new Set<number>();
  let gain = 0;
  for (const { features, values } of group) {
    features.forEach((feature, at) => {
      if (known.has(feature) || counted.has(feature)) return;
      if (group.length > 1) counted.add(feature);
      gain += values[at] ?? 0;
    });
  }
  return gain;
}

function explainOmission(candidate: Candidate, addsNothing: (candidate: Candidate) => boolean): OmittedItem['reason'] {
  const { piece, isNewest, replacedBy } = candidate;
  if (isNewest) return 'budget';
  if (piece.role === 'analysis') return 'analysis';
  if (piece.kind === 'code') return 'code';
  if (replacedBy) return 'replaced';
  if (addsNothing(candidate)) return 'repeat';
  if (piece.kind === 'todo') return 'todo';
  return piece.kind === 'request' ? 'request' : 'budget';
}
