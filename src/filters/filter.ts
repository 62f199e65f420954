import { byteLength, BYTES_PER_TOKEN, clip, size } from '../core/tokens.js';
import { isSmallAnswer } from './answers.js';
import { parseSteps } from './command-line.js';
import type { FilterConfig } from './config.js';
import { summariseCuts, type Cut } from './cuts.js';
import { applyFocus, parseFocusTerms } from './focus.js';
import { applyGeneralFilter } from './general.js';
import { decodeSampleLines } from './lines.js';
import { OutputLines, RANK, type Line, type Tool } from './output-lines.js';
import { createMatcher } from './patterns.js';
import { render } from './render.js';
import { RULES } from './rules.js';
import type { Sample } from './sample.js';
import { TOOLS } from './tools/index.js';

export interface FilterOptions {
  command?: string;
  exitCode: number | null;
  focus?: string;
  /** In tokens. */
  budget?: number;
  config?: FilterConfig;
}

export interface Filtered {
  /** Without a receipt or a final line break. */
  text: string;
  /** The tools recognised, joined by `+`; else `general` or `binary`. */
  filter: string;
  lines: number;
  keptLines: number;
  /** Empty exactly when nothing was left out or shortened. */
  cuts: Cut[];
  /** Ids of what failed that stay the same between runs; sorted. */
  failures: string[];
  tests?: { passed: number; failed: number };
}

export const MAX_FAILURES = 500;
/** If the cuts save fewer bytes than this, the output is shown whole, since the receipt would cost as much. */
const MIN_SAVED_BYTES = 150;

/** Reduces an output to what an agent needs. Tests pass an empty `tools` to measure the general filter alone. */
export function filterOutput(sample: Sample, options: FilterOptions, tools: readonly Tool[] = TOOLS): Filtered {
  const { command = '', exitCode, config } = options;
  const budget = options.budget === undefined ? Infinity : Math.floor(options.budget * BYTES_PER_TOKEN);
  if (sample.encoding === 'binary') return describeBinary(sample, budget);

  const lines = decodeSampleLines(sample, (config?.rules['general.progress'] ?? config?.rules.general ?? 0) === 0);
  const steps = parseSteps(command).map(({ words }) =>
    words
      .join(' ')
      .slice(0, 400)
      .replace(/^\S*\//, ''),
  );
  const output = new OutputLines(lines, { command, steps, exitCode }, RULES, config?.rules);
  const filter = applyToolFilters(output, tools);
  applyGeneralFilter(output);

  const isAnswer = !options.focus?.trim() && isSmallAnswer(output, filter.split('+'), countBytes(lines));
  const short = isAnswer || countBytes(lines) <= output.limit('general.short');
  const saving = countBytes(lines.filter((line) => line.cut));
  const untouched =
    lines.length === sample.lines &&
    (short || (saving < MIN_SAVED_BYTES && output.notes.length === 0)) &&
    countBytes(lines) <= budget + 1;
  if (untouched) showAll(output);
  applyPatterns(output, config, command);
  const focus = short ? '' : (options.focus?.trim() ?? '');
  if (focus) applyFocus(output, focus);
  if (sample.encoding === 'damaged') output.notes.push('bytes that are not UTF-8 are shown as \ufffd');

  const { text, clipped } = render(output, {
    room: options.budget !== undefined ? budget : short ? Infinity : output.limit('general.bytes'),
    rule: options.budget === undefined ? 'general.bytes' : 'budget',
    width: short ? Infinity : output.limit('general.width'),
    terms: parseFocusTerms(focus),
  });
  return {
    text,
    filter,
    lines: sample.lines,
    keptLines: lines.filter((line) => line.rank > 0).length,
    cuts: summariseCuts(sample, lines, clipped),
    failures: [...output.failures].sort().slice(0, MAX_FAILURES),
    ...(output.tests && { tests: output.tests }),
  };
}

/** Runs each tool filter that applies, and returns the names of those that kept or cut a line. */
function applyToolFilters(output: OutputLines, tools: readonly Tool[]): string {
  const names: string[] = [];
  let open = output.lines.length;
  for (const tool of tools) {
    if (open === 0) break;
    if (!tool.applies(output)) continue;
    tool.read(output);
    const left = output.undecided().length;
    if (left < open) names.push(tool.name);
    open = left;
  }
  return names.join('+') || 'general';
}

function showAll(output: OutputLines): void {
  output.notes.length = 0;
  for (const line of output.lines) {
    output.restore(line, RANK.sample);
    line.note = undefined;
  }
}

/** The user's patterns override every filter, and `keep` overrides `drop`. */
function applyPatterns(output: OutputLines, config: FilterConfig | undefined, command: string): void {
  const keeps = createMatcher(config?.keep ?? [], command);
  const drops = createMatcher(config?.drop ?? [], command);
  if (!keeps && !drops) return;
  for (const line of output.lines) {
    if (keeps?.(line.text)) output.restore(line, RANK.asked);
    else if (drops?.(line.text)) Object.assign(line, { rank: 0, cut: 'drop' });
  }
}

function countBytes(lines: Line[]): number {
  return lines.reduce((sum, line) => sum + byteLength(line.text) + 1, 0);
}

function describeBinary({ bytes, lines }: Sample, budget: number): Filtered {
  const text = clip(`[binary output, ${size(bytes)}; not shown]`, budget);
  const cuts: Cut[] = [{ rule: 'binary', lines, bytes, ranges: [[1, lines]] }];
  return { text, filter: 'binary', lines, keptLines: 0, cuts, failures: [] };
}
