import { FIRM_CUE } from '../states/cues.js';
import { isPlaceholder } from '../states/kinds.js';
import { isLeadIn } from '../states/summary.js';
import { extractWords } from '../states/terms.js';
import type { Candidate } from './links.js';
import { BOOSTS, FEATURE_VALUES, KIND_WEIGHTS, OPEN_WORK_WEIGHT } from './weights.js';

/** The information in a piece, as numbered features (anchors, words, word pairs). Each counts once in a merge. */
export interface Score {
  features: number[];
  values: number[];
  /** How many of the features, from the start, are anchors. */
  anchors: number;
  /** Without a new anchor, the piece is kept only if this many of its other features are new. */
  minNew: number;
  /** Shorter forms of its anchors. They add no value, but count as known once the piece is kept. */
  implied: number[];
}

const [ANCHOR, WORD, PAIR, RULE_WORD, FAMILIES] = [0, 1, 2, 3, 4];
const MAX_WORDS = 2 ** 24;
const DECISION = /\b(?:decisions?|decided|agreed|chose|settled on|key insight|root cause|finding|limitation)\b/i;

/** Returns a function that scores candidates. Equal features get the same number across its calls. */
export function createScorer(): (candidate: Candidate) => Score {
  const [anchorNumber, wordNumber] = [createNumbering(), createNumbering()];
  return (candidate) => {
    const { piece, anchors, isNewest } = candidate;
    const weight = weighCandidate(candidate);
    const found = new Map<number, number>();
    const add = (family: number, number: number, value: number): void => {
      const feature = number * FAMILIES + family;
      if (!found.has(feature)) found.set(feature, value * weight);
    };
    for (const anchor of anchors.exact) add(ANCHOR, anchorNumber(anchor), FEATURE_VALUES.exact);
    for (const anchor of anchors.names) add(ANCHOR, anchorNumber(anchor), FEATURE_VALUES.name);
    const anchorCount = found.size;
    for (const anchor of anchors.values) add(ANCHOR, anchorNumber(anchor), FEATURE_VALUES.value);
    // The words of rules and failed approaches are features of their own, so that ordinary text cannot make them
    // repeats.
    const isRule = piece.kind === 'user' || piece.kind === 'tried';
    const words = piece.kind === 'code' && !isNewest ? [] : extractWords(piece.text).map(wordNumber);
    words.forEach((word, at) => {
      add(WORD, word, FEATURE_VALUES.word);
      if (at && !isTransient(candidate)) add(PAIR, (words[at - 1] ?? 0) * MAX_WORDS + word, FEATURE_VALUES.pair);
      if (isRule) add(RULE_WORD, word, piece.cue >= FIRM_CUE ? FEATURE_VALUES.firmRuleWord : FEATURE_VALUES.ruleWord);
    });
    const minNew = minNewFeatures(candidate, found.size - anchorCount);
    const implied = anchors.exact.flatMap(listShorterForms).map((anchor) => anchorNumber(anchor) * FAMILIES + ANCHOR);
    return { features: [...found.keys()], values: [...found.values()], anchors: anchorCount, minNew, implied };
  };
}

/** The shorter forms of `a/b/c.go` include `b/c.go`; those of `pkg.Run(ctx)` are `Run(ctx)`, `pkg.Run` and `Run`. */
function listShorterForms(anchor: string): string[] {
  const starts = [0, ...[...anchor.matchAll(/[/. ]/g)].map(({ index }) => index + 1)];
  const ends = [anchor.length, ...[...anchor.matchAll(/[(: ]/g)].map(({ index }) => index)];
  return starts
    .slice(0, 8)
    .flatMap((start) => ends.slice(0, 3).flatMap((end) => (end > start ? anchor.slice(start, end) : [])));
}

function createNumbering(): (text: string) => number {
  const numbers = new Map<string, number>();
  return (text) => numbers.get(text) ?? numbers.set(text, numbers.size).size - 1;
}

function minNewFeatures(candidate: Candidate, features: number): number {
  const { piece, isNewest, replacedBy } = candidate;
  if (isNewest) return 0;
  if (piece.kind === 'user' || piece.kind === 'tried') return 1;
  const minor = piece.kind === 'code' || piece.role === 'analysis' || isLeadIn(piece) || isPlaceholder(piece.text);
  if (minor || replacedBy) return Infinity;
  return isTransient(candidate) ? Math.max(3, features / 2) : 1;
}

/** Whether it is an old to-do or one-off message. These are kept only for a new subject, not for new wording. */
function isTransient({ piece, stillHolds }: Candidate): boolean {
  return !stillHolds && (piece.kind === 'todo' || (piece.kind === 'request' && piece.role === 'messages'));
}

function weighCandidate({ piece, isNewest, stillHolds, replacedBy }: Candidate): number {
  if (isNewest) return piece.open ? OPEN_WORK_WEIGHT : KIND_WEIGHTS[piece.kind] * BOOSTS.newest;
  const weight =
    KIND_WEIGHTS[piece.kind] * (DECISION.test(piece.text) ? BOOSTS.decision : 1) * (replacedBy ? BOOSTS.replaced : 1);
  return weight * (piece.role === 'analysis' ? BOOSTS.analysis : stillHolds ? BOOSTS.stillHolds : 1);
}
