import { FIRM } from '../states/cues.js';
import type { Kind } from '../states/kinds.js';
import { wordsOf } from '../states/terms.js';
import type { Candidate } from './candidates.js';

/** What a piece would tell a reader, as numbered features with their worth. A feature counts only the first time. */
export interface Worth {
  features: number[];
  values: number[];
  /** The first so many features are anchors. */
  anchors: number;
  /** It is worth keeping only for an anchor that nothing else has. */
  onlyForAnchors: boolean;
}

const VALUES = { exact: 10, name: 3, value: 1, word: 0.5, pair: 0.1, stressed: 2 };
const WEIGHTS: Record<Kind, number> = {
  user: 2,
  tried: 2,
  failing: 1,
  error: 1.3,
  command: 1.5,
  fact: 1.1,
  file: 1,
  request: 0.8,
  todo: 0.6,
  code: 0.05,
};
const ANALYSIS = 0.1;
const REPLACED = 0.6;
const STANDING = 2;
const LIVE = 4;
const LIVE_OPEN = 30;

/** Gives a function that values candidates, numbering their features from 0 as it meets them. */
export function appraiser(): (candidate: Candidate) => Worth {
  const numbers = new Map<string, number>();
  return (candidate) => {
    const { piece, anchors, live } = candidate;
    const weight = weightOf(candidate);
    const found = new Map<number, number>();
    const add = (feature: string, value: number): void => {
      let number = numbers.get(feature);
      if (number === undefined) numbers.set(feature, (number = numbers.size));
      if (!found.has(number)) found.set(number, value * weight);
    };
    for (const anchor of anchors.exact) add(`=${anchor}`, VALUES.exact);
    for (const anchor of anchors.names) add(`=${anchor}`, VALUES.name);
    const anchorCount = found.size;
    for (const anchor of anchors.values) add(`=${anchor}`, VALUES.value);
    // A rule is not known just because its words occur somewhere: only another rule can make it a repeat.
    const stressed = piece.kind === 'user' || piece.kind === 'tried';
    const stress = VALUES.stressed * (piece.cue >= FIRM ? 2 : 1);
    let previous = '';
    for (const word of piece.kind === 'code' && !live ? [] : wordsOf(piece.text)) {
      // Nor does a plan to do something make it known that it was done.
      add(piece.open ? `?${word}` : word, VALUES.word);
      if (previous && (!piece.open || live)) add(`${previous} ${word}`, VALUES.pair);
      if (stressed) add(`!${word}`, stress);
      previous = word;
    }
    const minor = piece.kind === 'code' || piece.role === 'analysis' || /[:：]\**$/.test(piece.text.slice(-3));
    return {
      features: [...found.keys()],
      values: [...found.values()],
      anchors: anchorCount,
      onlyForAnchors: !live && !stressed && (minor || candidate.replaced),
    };
  };
}

function weightOf({ piece, live, standing, replaced }: Candidate): number {
  if (live) return piece.open ? LIVE_OPEN : WEIGHTS[piece.kind] * LIVE;
  const weight = WEIGHTS[piece.kind] * (replaced ? REPLACED : 1);
  return weight * (piece.role === 'analysis' ? ANALYSIS : standing ? STANDING : 1);
}
