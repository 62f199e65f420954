import type { OmittedItem } from '../core/records.js';
import type { Candidate } from './links.js';
import { appraiser, type Worth } from './worth.js';

/** The bytes left, and what it costs to bring in a summary for the first time: its heading, and perhaps a frame. */
export interface Room {
  left: number;
  opening: (summaries: ReadonlySet<number>) => number;
  open: (summary: number) => void;
}

export interface Picked {
  kept: Set<Candidate>;
  reasonFor: (candidate: Candidate) => OmittedItem['reason'];
}

/** Each round takes what is nearly as good as the best: much faster than one at a time, and almost the same. */
const ROUND = 0.9;
const LONGEST_CHAIN = 60;

/** Fills the room with the candidates that add most per byte to what `given` already says. */
export function pick(candidates: Candidate[], given: Candidate[], room: Room): Picked {
  const appraise = appraiser();
  const worths = new Map<Candidate, Worth>();
  const worthOf = (candidate: Candidate): Worth => {
    const worth = worths.get(candidate) ?? appraise(candidate);
    worths.set(candidate, worth);
    return worth;
  };
  const kept = new Set<Candidate>();
  const known = new Set<number>();
  const keep = (candidate: Candidate): void => {
    kept.add(candidate);
    const { features, implied } = worthOf(candidate);
    for (const feature of [...features, ...implied]) known.add(feature);
  };
  const isNews = (candidate: Candidate): boolean => {
    const { features, anchors, least } = worthOf(candidate);
    let news = 0;
    return !least || features.some((feature, at) => !known.has(feature) && (at < anchors || ++news >= least));
  };
  const offerOf = (group: Candidate[]): Offer | undefined => {
    const opening = room.opening(new Set(group.map(({ summary }) => summary)));
    const bytes = group.reduce((sum, each) => sum + each.bytes, 0);
    if (bytes + opening > room.left) return undefined;
    // A heading is shared by all that follows under it, so it must fit but is not held against the first piece.
    return { group, bytes: bytes + opening, score: (gainOf(group.map(worthOf), known) + 0.01) / bytes };
  };
  const siblings = siblingsOf(candidates);
  const offerFor = (candidate: Candidate): Offer | undefined => {
    const group = kept.has(candidate) || !isNews(candidate) ? undefined : withNeeds(candidate, kept);
    const alone = group && offerOf(group);
    if (!alone || group.length === 1) return alone;
    // A long parent may be too dear for one child and cheap for several.
    const sharing = (siblings.get(candidate.item) ?? []).filter(
      (each) =>
        !kept.has(each) &&
        !group.includes(each) &&
        each.needs.every((need) => kept.has(need) || group.includes(need)) &&
        isNews(each) &&
        gainOf([worthOf(each)], known) > alone.score * each.bytes,
    );
    const together = sharing.length ? offerOf([...group, ...sharing]) : undefined;
    return together && together.score > alone.score ? together : alone;
  };

  given.forEach(keep);
  // Newest first, so that of two that are equally good the later is kept.
  const scores = new Map<Candidate, number>();
  for (const candidate of candidates.toReversed()) {
    const offer = candidate.superseded ? undefined : offerFor(candidate);
    if (offer) scores.set(candidate, offer.score);
  }
  while (scores.size) {
    let bar = 0;
    for (const score of scores.values()) bar = Math.max(bar, score * ROUND);
    for (const [candidate, score] of scores) {
      if (score < bar) continue;
      const offer = offerFor(candidate);
      if (offer && offer.score < bar) {
        scores.set(candidate, offer.score);
        continue;
      }
      scores.delete(candidate);
      if (!offer) continue;
      room.left -= offer.bytes;
      offer.group.forEach(keep);
      for (const { summary } of offer.group) room.open(summary);
      for (const item of new Set(offer.group.map((each) => each.item))) {
        // With their parent paid for, the rest of an item have become cheaper.
        for (const each of siblings.get(item) ?? []) if (scores.has(each)) scores.set(each, offerFor(each)?.score ?? 0);
      }
    }
  }

  const addsNothing = (candidate: Candidate): boolean =>
    candidate.superseded || worthOf(candidate).features.every((feature) => known.has(feature));
  return { kept, reasonFor: (candidate) => reasonFor(candidate, addsNothing) };
}

interface Offer {
  group: Candidate[];
  bytes: number;
  score: number;
}

function siblingsOf(candidates: Candidate[]): Map<Candidate['item'], Candidate[]> {
  const siblings = new Map<Candidate['item'], Candidate[]>();
  for (const candidate of candidates.filter(({ superseded }) => !superseded)) {
    const family = siblings.get(candidate.item) ?? [];
    if (family.length < LONGEST_CHAIN) siblings.set(candidate.item, [...family, candidate]);
  }
  return siblings;
}

function withNeeds(candidate: Candidate, kept: ReadonlySet<Candidate>): Candidate[] | undefined {
  const group = new Set([candidate]);
  for (const member of group) {
    for (const need of member.needs) if (!kept.has(need)) group.add(need);
    if (group.size > LONGEST_CHAIN) return undefined;
  }
  return [...group];
}

function gainOf(worths: Worth[], known: ReadonlySet<number>): number {
  const counted = new Set<number>();
  let gain = 0;
  for (const { features, values } of worths) {
    features.forEach((feature, at) => {
      if (known.has(feature) || counted.has(feature)) return;
      if (worths.length > 1) counted.add(feature);
      gain += values[at] ?? 0;
    });
  }
  return gain;
}

function reasonFor(candidate: Candidate, addsNothing: (candidate: Candidate) => boolean): OmittedItem['reason'] {
  const { piece, live, replacedBy } = candidate;
  if (live) return 'budget';
  if (piece.role === 'analysis') return 'analysis';
  if (piece.kind === 'code') return 'code';
  if (replacedBy) return 'replaced';
  if (addsNothing(candidate)) return 'repeat';
  if (piece.kind === 'todo') return 'todo';
  return piece.kind === 'request' ? 'request' : 'budget';
}
