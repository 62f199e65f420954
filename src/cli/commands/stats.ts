import type { Command } from 'commander';
import { joinLines, LINK_ADVICE, type Lines } from '../../core/labels.js';
import { count, grouped } from '../../core/tokens.js';
import type { GivenKind, Stats, StatsWeek } from '../../threads/stats-types.js';
import { example, perform } from '../perform.js';
import { paint, table } from '../terminal.js';

const CHART_WEEKS = 8;
const BAR_WIDTH = 10;
const WEEK_MS = 7 * 86_400_000;
const GIVEN_LABELS: Record<GivenKind, string> = {
  project: 'project brief',
  compaction: 'after a compaction',
  subagent: 'pins for subagents',
  other: 'other',
};

export function addStats(program: Command): void {
  program
    .command('stats')
    .description("count this project's compactions and losses, and the tokens that hooks gave and filters cut")
    .addHelpText('after', example('stats'))
    .action((_options: object, command: Command) => perform(command, (memory) => memory.stats(), render));
}

function render(stats: Stats): Lines {
  const { threads, compactions, filters, weeks } = stats;
  if (threads + filters.runs === 0)
    return ['This project has no threads yet. See the others: memoryctl threads --all', LINK_ADVICE];
  const hasTokens = weeks.some(({ tokensGiven, tokensCut }) => tokensGiven > 0 || tokensCut !== 0);
  return [
    ...table([
      ['Threads', grouped(threads)],
      ['Compactions', describeCompactions(compactions)],
      ...describeGiven(stats).map((text, index) => [index === 0 ? 'Hooks gave' : '', text]),
      ['Filters cut', describeFilters(filters)],
    ]),
    ...renderChart(weeks),
    hasTokens &&
      paint('dim', 'A token is 4 bytes here. Each text counts once, though hosts resend it with every request.'),
    filters.runs > 0 &&
      paint('dim', 'A host would have cut the longest outputs itself, so the real saving is smaller.'),
    compactions.losses > compactions.repaired && 'To see the losses: memoryctl status',
    filters.runs > 0 && 'By command: memoryctl ledger',
  ];
}

function describeCompactions({ total, losses, repaired, uncompared }: Stats['compactions']): string {
  const clean = total - losses - uncompared;
  const outcomes = [
    losses > 0 && `${grouped(losses)} with a loss${repaired > 0 ? ` (${grouped(repaired)} repaired)` : ''}`,
    clean > 0 && `${grouped(clean)} with no loss found`,
    uncompared > 0 && `${grouped(uncompared)} not comparable`,
  ];
  return total > 0 ? `${grouped(total)}: ${joinLines(outcomes, ', ')}` : 'none';
}

function describeGiven({ given }: Stats): string[] {
  const kinds = (Object.keys(GIVEN_LABELS) as GivenKind[]).filter((kind) => given[kind].times > 0);
  if (kinds.length === 0) return ['nothing on record. To install or check them: memoryctl setup, memoryctl doctor'];
  const total = kinds.reduce((sum, kind) => sum + given[kind].tokens, 0);
  const rows = kinds.map((kind) => [
    `  ${GIVEN_LABELS[kind]}`,
    count(given[kind].times, 'time'),
    count(given[kind].tokens, 'token'),
  ]);
  return [count(total, 'token'), ...table(rows)];
}

function describeFilters({ runs, tokensIn, tokensOut }: Stats['filters']): string {
  if (runs === 0) return 'nothing. Try: memoryctl run -- <command>';
  if (tokensOut >= tokensIn)
    return `nothing in ${count(runs, 'run')}; receipts added ${count(tokensOut - tokensIn, 'token')}`;
  const share = Math.floor((100 * (tokensIn - tokensOut)) / tokensIn);
  return `${grouped(tokensIn - tokensOut)} of ${count(tokensIn, 'token')} (${share}%), in ${count(runs, 'run')}`;
}

/** The weeks up to the last that has anything. Each column has its own scale. */
function renderChart(weeks: StatsWeek[]): string[] {
  const last = weeks.at(-1);
  if (!last) return [];
  const first = weeks.find(({ week }) => Date.parse(last.week) - Date.parse(week) < CHART_WEEKS * WEEK_MS) ?? last;
  const dates = Array.from({ length: CHART_WEEKS }, (_, back) => new Date(Date.parse(last.week) - back * WEEK_MS))
    .map((date) => date.toISOString().slice(0, 10))
    .filter((date) => date >= first.week)
    .reverse();
  const shown = dates.map((date) => weeks.find(({ week }) => week === date));
  const drawBars = (field: Exclude<keyof StatsWeek, 'week'>): string[] => {
    const values = shown.map((week) => week?.[field] ?? 0);
    const max = Math.max(1, ...values);
    return values.map((value) =>
      value > 0 ? `${'█'.repeat(Math.ceil((BAR_WIDTH * value) / max))} ${grouped(value)}` : '-',
    );
  };
  const columns = [drawBars('compactions'), drawBars('tokensGiven'), drawBars('tokensCut')];
  const rows = dates.map((date, index) => {
    const [compactions = '', ...tokens] = columns.map((column) => column[index] ?? '');
    const losses = shown[index]?.losses ?? 0;
    return [date, losses > 0 ? `${compactions} (${count(losses, 'loss', 'losses')})` : compactions, ...tokens];
  });
  const [heading = '', ...lines] = table([['Week of', 'Compactions', 'Tokens given', 'Tokens cut'], ...rows]);
  return [`\n${paint('bold', heading)}`, ...lines];
}
