/** The options and results of `doctor`, `backup`, `forget`, `gc` and `exclude`. */
import type { ThreadKey } from '../core/records.js';

export interface DoctorOptions {
  /** Repair what can be repaired, then check again. */
  repair?: boolean;
  /** As `repair`, and make the word index and the vectors afresh even if they look intact. */
  rebuild?: boolean;
}

export interface Problem {
  area: 'database' | 'originals' | 'index' | 'files' | 'config' | 'model' | 'hosts';
  problem: string;
  /** What to do about it: a command, where there is one. */
  fix: string;
}

export interface Diagnosis {
  ok: boolean;
  problems: Problem[];
  /** What was found in order, or is worth knowing. */
  notes: { area: Problem['area']; note: string }[];
  /** What `repair` did. */
  repaired: string[];
}

export interface Backup {
  path: string;
  bytes: number;
  threads: number;
  records: number;
}

export interface ForgetOptions {
  /** The thread of a bare selector such as `n103`. */
  thread?: string;
  /** Only say what would be removed. */
  dryRun?: boolean;
  /** A secret that no pattern knows. It is wiped from every record, and no name need be given. */
  text?: string;
}

export interface WipedSecrets {
  /** How many secrets were wiped, or would be. Each line of a private key counts. */
  count: number;
  /** How many were left in place, since they are also ordinary words such as `postgres`. */
  spared: number;
  /** The refs of the records that stay, with `[forgotten]` in the place of a secret. */
  records: string[];
  /** The files of the store's folder that were wiped in the same way. */
  files: string[];
  /** The damaged stores that were deleted, since they cannot be wiped. */
  deleted: string[];
  /** For a `text`: the name under which `unforget` lets later imports have it again. */
  undo?: string;
}

export interface Forgotten {
  /** How many records were removed, or would be. */
  records: number;
  /** The threads that were removed, subagents included. */
  threads: ThreadKey[];
  /** False while the removed bytes are still in the store's free pages or its log; `gc` then finishes. */
  wiped: boolean;
  /** The secrets of what was removed, and where else they occurred. */
  secrets: WipedSecrets;
  /** The refs of the merges, checkpoints and other derived states that stay, though they were made from it or quote it. */
  merges: string[];
  /** The clones and imported bundles that were made from it. Files are never changed; `path` is null if there is none. */
  clones: (ThreadKey & { path: string | null })[];
  /** The threads that share some of a forgotten thread's history, and keep it. */
  forks: (ThreadKey & { records: number })[];
  /** The refs of other records that have the same original, quote its text or describe it. They stay. */
  copies: string[];
  /** The transcripts that it came from, and the handoffs and damaged stores in the store's folder. */
  files: string[];
}

export interface GcOptions {
  /** Expire the originals from before this age or time, such as `90d`. */
  olderThan?: string;
  dryRun?: boolean;
}

export interface Collected {
  /** How many records lost their original, and how large those originals were. */
  expired: number;
  expiredBytes: number;
  /** Records that an interrupted import left in no thread. */
  unplaced: number;
  /** Temporary files of processes that died. */
  leftovers: string[];
  /** The size of the store's files. */
  bytesBefore: number;
  bytesAfter: number;
  /** As for `forget`. */
  wiped: boolean;
}

export interface ExcludeOptions {
  /** Import these folders' threads again. */
  remove?: boolean;
}

export interface Exclusions {
  /** All the excluded folders, each with its threads that were imported before and are still stored. */
  excluded: { folder: string; stored: ThreadKey[] }[];
}
