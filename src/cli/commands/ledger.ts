import type { Command } from 'commander';
import { escapeTags } from '../../core/frame.js';
import { formatAge } from '../../core/labels.js';
import { count, grouped, oneLine, size } from '../../core/tokens.js';
import type { Ledger, LedgerOptions, LedgerRow, LedgerTotal } from '../../runs/types.js';
import { example, printResult, wholeNumber, withMemory } from '../perform.js';
import { table } from '../terminal.js';
import { remoteOption } from './run.js';

const COMMANDS_SHOWN = 10;

export function addLedger(program: Command): void {
  program
    .command('ledger')
    .description('show what the filters cut, and the bytes that saved')
    .argument('[ref]', 'one command, to see which rule cut what')
    .option('--limit <n>', 'the most rows (default: 20)', wholeNumber)
    .option('--all', 'of every project')
    .addOption(remoteOption())
    .addHelpText('after', example('ledger', 'ledger c_815f'))
    .action(async (ref: string | undefined, options: LedgerOptions, command: Command) => {
      const ledger = await withMemory(command, (memory) => memory.ledger({ ...options, ref }));
      printResult(command, ledger, () => render(ledger, ref !== undefined, options).map(escapeTags));
    });
}

function render({ rows, totals }: Ledger, one: boolean, { remote }: LedgerOptions): string[] {
  const [first] = rows;
  const remoteFlag = remote ? ` --remote ${remote}` : '';
  if (!first) return ['Nothing has been filtered here yet. Try: memoryctl run -- <command>'];
  if (one) return [...table([cells(first)]), ...cutLines(first, remoteFlag)];
  const byCommand = totals.byCommand
    .slice(0, COMMANDS_SHOWN)
    .map((total) => [`  ${total.command}`, count(total.runs, 'run'), saving(total)]);
  return [
    ...table(rows.toReversed().map(cells)),
    'By command',
    ...table(byCommand),
    `${count(totals.runs, 'run')} in all: ${saving(totals)}. Which rule cut what: memoryctl ledger ${first.ref}${remoteFlag}`,
  ];
}

function cells({ ref, at, exitCode, filter, bytesIn, bytesOut, command }: LedgerRow): string[] {
  return [
    ref,
    formatAge(at),
    `exit ${exitCode ?? '?'}`,
    filter,
    `${size(bytesIn)} -> ${size(bytesOut)}`,
    oneLine(command, 70),
  ];
}

function cutLines({ ref, cuts, lines, keptLines }: LedgerRow, remoteFlag: string): string[] {
  if (cuts.length === 0) return [`Nothing was cut. The original: memoryctl recover ${ref}${remoteFlag}`];
  const rows = cuts.map((cut) => {
    const ranges = cut.ranges.map(([from, to]) => (from === to ? from : `${from}-${to}`));
    const listed = cut.ranges.reduce((sum, [from, to]) => sum + to - from + 1, 0);
    return [
      `  ${cut.rule}`,
      count(cut.lines, 'line'),
      size(cut.bytes),
      `${ranges.join(', ')}${listed < cut.lines ? ', …' : ''}`,
    ];
  });
  const [from = 1, to = 1] = cuts[0]?.ranges[0] ?? [];
  return [
    `Kept ${grouped(keptLines)} of ${count(lines, 'line')}. Cut, by rule:`,
    ...table(rows),
    "To loosen a rule, set its key under [filters.rules] in config.toml, in the store's folder.",
    `To see what it cut: memoryctl recover ${ref} --lines ${from}-${to}${remoteFlag}`,
  ];
}

function saving({ bytesIn, bytesOut, bytesSaved }: LedgerTotal): string {
  const saved =
    bytesSaved > 0 ? `${size(bytesSaved)} saved (${Math.floor((100 * bytesSaved) / bytesIn)}%)` : 'nothing saved';
  return `${size(bytesIn)} -> ${size(bytesOut)}, ${saved}`;
}
