/** Why a hook gave text: a new session, a compaction, a new subagent, or anything else, such as an injection. */
export type GivenKind = 'project' | 'compaction' | 'subagent' | 'other';

/** Tokens are counted at 4 bytes each. */
export interface Stats {
  /** Without subagents. */
  threads: number;
  /** Of an `uncompared` compaction, such as an encrypted one, it is not known what it dropped. */
  compactions: { total: number; losses: number; repaired: number; uncompared: number };
  /** What hooks added to agents' context. */
  given: Record<GivenKind, { times: number; tokens: number }>;
  filters: { runs: number; tokensIn: number; tokensOut: number };
  /** The weeks in which there was any of this, oldest first. */
  weeks: StatsWeek[];
}

export interface StatsWeek {
  /** The date of its Monday. */
  week: string;
  compactions: number;
  losses: number;
  tokensGiven: number;
  tokensCut: number;
}
