/** A project's figures, in all and by week. */
import { listComparisons } from '../briefing/losses.js';
import type { Context } from '../context/context.js';
import { BYTES_PER_TOKEN } from '../core/tokens.js';
import { readLedger } from '../store/ledger.js';
import { listProjectNotices } from '../store/notices.js';
import { listStoredThreads, type Thread } from '../store/threads.js';
import { listBreaks, listMemoryStates } from './breaks.js';
import type { GivenKind, Stats, StatsWeek } from './stats-types.js';

interface Compaction {
  at: number | null;
  isCompared: boolean;
  isLoss: boolean;
  isRepaired: boolean;
}

/** By the hooks' names for their notices. */
const GIVEN_KINDS: Record<string, GivenKind | undefined> = {
  started: 'project',
  subagentStarted: 'subagent',
  compacted: 'compaction',
  resumed: 'compaction',
  awaited: 'compaction',
  marked: 'compaction',
};

export function buildStats(context: Context): Stats {
  const { store, workspace } = context;
  const all = listStoredThreads(store, workspace);
  const threads = all.filter(({ parent, kind, unused }) => parent === null && kind !== 'bundle' && !unused);
  const compactions = listCompactions(context, threads);
  const notices = listProjectNotices(store, workspace);
  const keys = all.map(({ key }) => key);
  const runs = Array.from(readLedger(store, keys), ({ stored, decision }) => ({ at: stored.record.at, ...decision }));

  const weeks = new Map<string, StatsWeek>();
  const add = (at: number | null, field: Exclude<keyof StatsWeek, 'week'>, amount: number): void => {
    if (at === null) return;
    const week = formatMonday(at);
    const row = weeks.get(week) ?? { week, compactions: 0, losses: 0, tokensGiven: 0, tokensCut: 0 };
    row[field] += amount;
    weeks.set(week, row);
  };
  for (const { at, isLoss } of compactions) {
    add(at, 'compactions', 1);
    add(at, 'losses', Number(isLoss));
  }
  for (const { at, bytes } of notices) add(at, 'tokensGiven', toTokens(bytes));
  for (const { at, bytesIn, bytesOut } of runs) add(at, 'tokensCut', toTokens(bytesIn) - toTokens(bytesOut));

  const given = (wanted: GivenKind): Stats['given'][GivenKind] => {
    const own = notices.filter(({ kind }) => (GIVEN_KINDS[kind] ?? 'other') === wanted);
    return { times: own.length, tokens: sumTokens(own.map(({ bytes }) => bytes)) };
  };
  return {
    threads: threads.length,
    compactions: {
      total: compactions.length,
      losses: compactions.filter(({ isLoss }) => isLoss).length,
      repaired: compactions.filter(({ isRepaired }) => isRepaired).length,
      uncompared: compactions.filter(({ isCompared, isLoss }) => !isCompared && !isLoss).length,
    },
    given: {
      project: given('project'),
      compaction: given('compaction'),
      subagent: given('subagent'),
      other: given('other'),
    },
    filters: {
      runs: runs.length,
      tokensIn: sumTokens(runs.map(({ bytesIn }) => bytesIn)),
      tokensOut: sumTokens(runs.map(({ bytesOut }) => bytesOut)),
    },
    weeks: [...weeks.values()].sort((a, b) => a.week.localeCompare(b.week)),
  };
}

/** A compaction that a fork shares with its source counts once. */
function listCompactions(context: Context, threads: Thread[]): Compaction[] {
  const { store } = context;
  const compactions = new Map<string, Compaction>();
  for (const thread of threads) {
    const states = listMemoryStates(store, thread);
    if (states.length === 0) continue;
    const breaks = listBreaks(context, thread, states);
    for (const { placed, reason } of listComparisons(store, thread, states)) {
      const { id, at } = placed.state;
      const loss = breaks.find(({ firstBad }) => firstBad.state.id === id);
      const isRepaired = Boolean(loss?.repairedBy ?? compactions.get(id)?.isRepaired);
      compactions.set(id, { at, isCompared: !reason, isLoss: loss !== undefined || isRepaired, isRepaired });
    }
  }
  return [...compactions.values()];
}

/** The date of the Monday that begins the week, in local time. */
function formatMonday(at: number): string {
  const date = new Date(at);
  const monday = Date.UTC(date.getFullYear(), date.getMonth(), date.getDate() - ((date.getDay() + 6) % 7));
  return new Date(monday).toISOString().slice(0, 10);
}

function toTokens(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

function sumTokens(sizes: number[]): number {
  return sizes.reduce((sum, bytes) => sum + toTokens(bytes), 0);
}
