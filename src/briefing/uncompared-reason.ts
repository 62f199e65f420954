/** Why a compaction was not compared with what came before it. */
export type UncomparedReason = 'encrypted' | 'unreadable' | 'partial' | 'no-transcript';
