import { FIRM } from '../states/cues.js';
import { saysNothing, type Kind } from '../states/kinds.js';
import { isLeadIn } from '../states/summary.js';
import { wordsOf } from '../states/terms.js';
import type { Candidate } from './links.js';

/** What a piece would tell a reader, as numbered features with their worth. A feature counts only the first time. */
export interface Worth {
  features: number[];
  values: number[];
  /** The first so many features are anchors. */
  anchors: number;
  /** Without a new anchor, it is worth keeping only if this many of its other features are new. */
  least: number;
  /** Anchors that it holds inside longer ones. They are worth nothing here, and nothing elsewhere once it is kept. */
  implied: number[];
}

const [ANCHOR, WORD, PAIR, STRESSED, FAMILIES] = [0, 1, 2, 3, 4];
const MOST_WORDS = 2 ** 24;
const VALUES = { exact: 10, name: 1.5, value: 0.5, word: 0.3, pair: 0.04, stressed: 3 };
const WEIGHTS: Record<Kind, number> = {
  user: 2,
  tried: 2,
  failing: 1,
  error: 1.5,
  command: 1.5,
  fact: 1.25,
  file: 1.25,
  request: 0.8,
  todo: 0.6,
  code: 0.05,
};
const ANALYSIS = 0.1;
const REPLACED = 0.6;
const DECIDED = 3;
const DECISION = /\b(?:decisions?|decided|agreed|chose|settled on|key insight|root cause|finding|limitation)\b/i;
const STANDING = 2;
const LIVE = 4;
/** Nothing else says what to do next, however few anchors it has. */
const LIVE_OPEN = 1000;

/** Gives a function that values candidates, numbering their features as it meets them. */
export function appraiser(): (candidate: Candidate) => Worth {
  const [anchorNumber, wordNumber] = [numberer(), numberer()];
  return (candidate) => {
    const { piece, anchors, live } = candidate;
    const weight = weightOf(candidate);
    const found = new Map<number, number>();
    const add = (family: number, number: number, value: number): void => {
      const feature = number * FAMILIES + family;
      if (!found.has(feature)) found.set(feature, value * weight);
    };
    for (const anchor of anchors.exact) add(ANCHOR, anchorNumber(anchor), VALUES.exact);
    for (const anchor of anchors.names) add(ANCHOR, anchorNumber(anchor), VALUES.name);
    const anchorCount = found.size;
    for (const anchor of anchors.values) add(ANCHOR, anchorNumber(anchor), VALUES.value);
    // A rule is not known just because its words occur somewhere: only another rule can make it a repeat.
    const stressed = piece.kind === 'user' || piece.kind === 'tried';
    const words = piece.kind === 'code' && !live ? [] : wordsOf(piece.text).map(wordNumber);
    words.forEach((word, at) => {
      add(WORD, word, VALUES.word);
      if (at && !isPassing(candidate)) add(PAIR, (words[at - 1] ?? 0) * MOST_WORDS + word, VALUES.pair);
      if (stressed) add(STRESSED, word, VALUES.stressed * (piece.cue >= FIRM ? 2 : 1));
    });
    const least = leastNews(candidate, found.size - anchorCount);
    const implied = anchors.exact.flatMap(shorterForms).map((anchor) => anchorNumber(anchor) * FAMILIES + ANCHOR);
    return { features: [...found.keys()], values: [...found.values()], anchors: anchorCount, least, implied };
  };
}

/** `a/b/c.go` also tells of `b/c.go`, and `pkg.Run(ctx)` of `Run(ctx)`, `pkg.Run` and `Run`. */
function shorterForms(anchor: string): string[] {
  const starts = [0, ...[...anchor.matchAll(/[/. ]/g)].map(({ index }) => index + 1)];
  const ends = [anchor.length, ...[...anchor.matchAll(/[(: ]/g)].map(({ index }) => index)];
  return starts
    .slice(0, 8)
    .flatMap((start) => ends.slice(0, 3).flatMap((end) => (end > start ? anchor.slice(start, end) : [])));
}

function numberer(): (text: string) => number {
  const numbers = new Map<string, number>();
  return (text) => numbers.get(text) ?? numbers.set(text, numbers.size).size - 1;
}

function leastNews(candidate: Candidate, features: number): number {
  const { piece, live, replacedBy } = candidate;
  if (live) return 0;
  if (piece.kind === 'user' || piece.kind === 'tried') return 1;
  const minor = piece.kind === 'code' || piece.role === 'analysis' || isLeadIn(piece) || saysNothing(piece.text);
  if (minor || replacedBy) return Infinity;
  return isPassing(candidate) ? Math.max(3, features / 2) : 1;
}

/** An old to-do or a one-off message. Its wording is no news; only a subject that nothing else has is. */
function isPassing({ piece, standing }: Candidate): boolean {
  return !standing && (piece.kind === 'todo' || (piece.kind === 'request' && piece.role === 'messages'));
}

function weightOf({ piece, live, standing, replacedBy }: Candidate): number {
  if (live) return piece.open ? LIVE_OPEN : WEIGHTS[piece.kind] * LIVE;
  const weight = WEIGHTS[piece.kind] * (DECISION.test(piece.text) ? DECIDED : 1) * (replacedBy ? REPLACED : 1);
  return weight * (piece.role === 'analysis' ? ANALYSIS : standing ? STANDING : 1);
}
