import type { Context } from '../context/context.js';
import { filterConfig } from '../context/filter-config.js';
import { UsageError } from '../core/errors.js';
import { sanitize } from '../core/frame.js';
import { formatRef } from '../core/ids.js';
import { positive } from '../core/options.js';
import type { CommandRecord } from '../core/records.js';
import { iso } from '../core/time.js';
import { byteLength, oneLine } from '../core/tokens.js';
import { sampleOfStored } from '../evidence/filtered.js';
import { parseSteps } from '../filters/command-line.js';
import { filterOutput } from '../filters/filter.js';
import { findDecision, readLedger, type Decision, type LedgerEntry } from '../store/ledger.js';
import type { Stored } from '../store/records.js';
import { listThreadKeys } from '../store/thread-keys.js';
import type { Ledger, LedgerRow, LedgerTotal } from './types.js';

const DEFAULT_ROWS = 20;
const EMPTY_TOTAL: LedgerTotal = { runs: 0, bytesIn: 0, bytesOut: 0, bytesSaved: 0 };
const HAS_SUBCOMMANDS = /^(?:npm|pnpm|yarn|npx|go|cargo|git|make|mvnw?|gradlew?|docker|kubectl|terraform|tofu|dotnet)$/;

export function buildProjectLedger({ store }: Context, workspace: string | undefined, limit = DEFAULT_ROWS): Ledger {
  const threads = workspace === undefined ? null : listThreadKeys(store, workspace);
  return buildLedger(readLedger(store, threads), positive('limit', limit));
}

/** An imported command has no ledger row, so one is computed with today's filters. */
export function buildCommandLedger(context: Context, found: Stored): Ledger {
  if (found.record.type !== 'command')
    throw new UsageError(
      `${formatRef(found.record)} is a ${found.record.type}. The ledger is about commands, whose refs start with c_.`,
    );
  const stored = found as Stored<CommandRecord>;
  const decision = findDecision(context.store, stored.key) ?? computeDecision(context, stored);
  return buildLedger([{ stored, decision }], 1);
}

function computeDecision(context: Context, stored: Stored<CommandRecord>): Decision {
  const config = filterConfig(context);
  const sample = sampleOfStored(context.store, stored, { config });
  const { command, exitCode } = stored.record;
  const { text, ...rest } = filterOutput(sample, { command, exitCode, config });
  return { ...rest, bytesIn: sample.bytes, bytesOut: byteLength(text) };
}

function buildLedger(entries: Iterable<LedgerEntry>, limit: number): Ledger {
  const rows: LedgerRow[] = [];
  const totals = { ...EMPTY_TOTAL };
  const byCommand = new Map<string, LedgerTotal>();
  for (const entry of entries) {
    if (rows.length < limit) rows.push(toRow(entry));
    const name = nameGroup(entry.stored.record.command);
    if (!byCommand.has(name)) byCommand.set(name, { ...EMPTY_TOTAL });
    for (const total of [totals, byCommand.get(name) as LedgerTotal]) {
      total.runs++;
      total.bytesIn += entry.decision.bytesIn;
      total.bytesOut += entry.decision.bytesOut;
      total.bytesSaved = total.bytesIn - total.bytesOut;
    }
  }
  const commands = [...byCommand]
    .map(([command, total]) => ({ command, ...total }))
    .sort((a, b) => b.bytesSaved - a.bytesSaved);
  return { rows, totals: { ...totals, byCommand: commands } };
}

function toRow({ stored: { record }, decision }: LedgerEntry): LedgerRow {
  const { filter, bytesIn, bytesOut, lines, keptLines, cuts } = decision;
  const run = { ref: formatRef(record), at: iso(record.at), command: sanitize(record.command) };
  return { ...run, exitCode: record.exitCode, filter, bytesIn, bytesOut, lines, keptLines, cuts };
}

/** The program and its subcommands, by which totals are grouped: `pytest`, `cargo test`, `npm run lint`. */
function nameGroup(command: string): string {
  const [program = '(input)', ...rest] = parseSteps(sanitize(command))[0]?.words ?? [];
  const depth = rest[0] === 'run' ? 2 : Number(HAS_SUBCOMMANDS.test(program.replace(/.*\//, '')));
  return oneLine([program, ...rest.slice(0, depth).filter((word) => /^[a-z][\w:-]*$/.test(word))].join(' '), 60);
}
