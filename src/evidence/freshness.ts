import type { TreeMark } from '../core/records.js';
import type { Tree } from '../workspace/tree.js';

/**
 * Gives the tree to compare a mark with, if there still is one.
 * @internal
 */
export type TreeFor = (mark: TreeMark) => Tree | undefined;

/** Whether a command's result still holds. An imported command has no record of its files, so it is never `fresh`. */
export interface Freshness {
  verdict: 'fresh' | 'suspect' | 'stale' | 'superseded' | 'unknown';
  reason: string;
  /** For `superseded`: the ref of the later run. */
  by?: string;
}
