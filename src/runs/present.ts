import { UsageError } from '../core/errors.js';
import { sanitize } from '../core/frame.js';
import { formatRef } from '../core/ids.js';
import { positive } from '../core/options.js';
import { byteLength, BYTES_PER_TOKEN, count, oneLine } from '../core/tokens.js';
import type { FilterConfig } from '../filters/config.js';
import { filterOutput, type Filtered } from '../filters/filter.js';
import type { Sample } from '../filters/sample.js';
import type { Decision } from '../store/ledger.js';
import { formatReceipt, type ReceiptRun } from './receipt.js';
import type { OutputOptions } from './types.js';

export interface Presentation extends OutputOptions, ReceiptRun {
  sample: Sample;
  config?: FilterConfig;
}

const MIN_BUDGET = 30;
const MAX_LABEL_BYTES = 80;

/** Call this before the command starts, so that a bad budget does not waste a run. */
export function checkBudget(budget: number | undefined): void {
  if (budget !== undefined && positive('budget', budget) < MIN_BUDGET) {
    throw new UsageError(`A budget of ${budget} cannot hold the receipt. Give at least ${MIN_BUDGET}.`);
  }
}

/** Returns the filtered text with its receipt, within the budget, and the ledger row that describes it. */
export function present(presentation: Presentation): { text: string; decision: Decision } {
  const { record, sample, focus, config, budget } = presentation;
  const filter = (tokens: number | undefined): Filtered =>
    filterOutput(sample, { command: record.command, exitCode: record.exitCode, focus, config, budget: tokens });
  const whole = filter(undefined);
  const passedQuietly = presentation.quiet === true && verdictSymbol(presentation) === '✓';
  let shown = passedQuietly ? dropAllLines(whole, sample) : whole;
  let text = passedQuietly ? renderQuietPass(presentation, whole) : renderOutput(presentation, whole);
  if (!passedQuietly && budget !== undefined && byteLength(text) > budget * BYTES_PER_TOKEN) {
    const cut = { ...whole, keptLines: Math.max(0, whole.lines - 1), text: '', cuts: dropAllLines(whole, sample).cuts };
    // In a small budget the output matters more than the comparison.
    const lean = budget < 3 * MIN_BUDGET ? { ...presentation, earlier: undefined } : presentation;
    const room = Math.floor(budget - (byteLength(renderOutput(lean, cut)) + 1) / BYTES_PER_TOKEN);
    shown = room > 0 ? filter(room) : dropAllLines(whole, sample, 'budget');
    text = renderOutput(lean, shown);
  }
  const { lines, keptLines, cuts } = shown;
  const sizes = { bytesIn: sample.bytes, bytesOut: byteLength(text) };
  return { text, decision: { filter: whole.filter, ...sizes, lines, keptLines, cuts, failures: whole.failures } };
}

/** `✓ label`, `✗ label`, or `? label` when nothing shows which. */
export function verdictLine(presentation: Presentation): string {
  const { label, record, budget = Infinity } = presentation;
  return `${verdictSymbol(presentation)} ${oneLine(sanitize(label ?? record.command), Math.min(MAX_LABEL_BYTES, budget * 2 - 40))}`;
}

function verdictSymbol({ record, verdict }: Presentation): string {
  if (verdict === 'failed' || record.exitCode) return '✗';
  return verdict === 'passed' ? '✓' : '?';
}

function renderOutput(presentation: Presentation, shown: Filtered): string {
  const heading = presentation.quiet && verdictLine(presentation);
  return [heading, shown.text.trimEnd(), formatReceipt(presentation, shown)].filter(Boolean).join('\n');
}

function renderQuietPass(presentation: Presentation, { tests }: Filtered): string {
  const facts = [tests?.passed ? `${count(tests.passed, 'test')} passed` : '', formatRef(presentation.record)];
  return `${verdictLine(presentation)} (${facts.filter(Boolean).join('; ')})`;
}

function dropAllLines(whole: Filtered, { bytes }: Sample, rule = 'quiet'): Filtered {
  const cuts: Filtered['cuts'] = bytes > 0 ? [{ rule, lines: whole.lines, bytes, ranges: [[1, whole.lines]] }] : [];
  return { ...whole, text: '', keptLines: 0, cuts };
}
