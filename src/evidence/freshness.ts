import type { TreeSnapshot } from '../core/records.js';
import type { Tree } from '../workspace/tree.js';

/** @internal Returns the current tree to compare a snapshot with, if its folder still exists. */
export type TreeReader = (mark: TreeSnapshot) => Tree | undefined;

/** Whether a command's result still holds. An imported command has no record of its files, so it is never `fresh`. */
export interface Freshness {
  /** The name is part of the JSON output. It is not a `Verdict`, which says whether the command passed. */
  verdict: 'fresh' | 'suspect' | 'stale' | 'superseded' | 'unknown';
  reason: string;
  /** For `superseded`: the ref of the later run. */
  by?: string;
}
