/**
 * The tuned weights of merging. They were chosen by the share of code spans and paths that survive when 5 chains of real
 * Claude Code summaries are merged into 8,000 tokens. "How much survives" in docs/merge.md has the data and the result.
 */
import type { Kind } from '../states/kinds.js';

/** The value of one new feature: the three kinds of `Anchors`, a word, a word pair, and a word of a rule. */
export const FEATURE_VALUES = { exact: 10, name: 1.5, value: 0.5, word: 0.3, pair: 0.04, ruleWord: 3, firmRuleWord: 6 };

/** Multiplies the values of a piece's features, by its kind. */
export const KIND_WEIGHTS: Record<Kind, number> = {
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

/** Further multipliers, by what else is true of a piece. */
export const BOOSTS = { analysis: 0.1, replaced: 0.6, stillHolds: 2, decision: 3, newest: 4 };

/** The weight of the newest summary's unfinished work, which must be kept however few anchors it has. */
export const OPEN_WORK_WEIGHT = 1000;

/** Each round picks all that score this share of the best: much faster than one at a time, with almost the same result. */
export const ROUND_THRESHOLD = 0.9;
