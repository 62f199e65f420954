import { BYTES_PER_TOKEN, bytesOf, clip, size } from '../core/tokens.js';
import { isSmallAnswer } from './answers.js';
import { stepsOf } from './command-line.js';
import type { FilterConfig } from './config.js';
import { cutsOf, type Cut } from './cuts.js';
import { applyFocus, termsOf } from './focus.js';
import { readGeneral } from './general.js';
import { linesOf } from './lines.js';
import { matcherOf } from './patterns.js';
import { render } from './render.js';
import { RULES } from './rules.js';
import type { Sample } from './sample.js';
import { RANK, Sheet, type Line, type Tool } from './sheet.js';
import { TOOLS } from './tools/index.js';

export type { Cut } from './cuts.js';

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
/** A cut that saves less than this is not worth its receipt. */
const LEAST_SAVING = 150;

/** What an agent needs to read of an output. `tools` replaces the list of tools, to measure the general filter. */
export function filterOutput(sample: Sample, options: FilterOptions, tools: readonly Tool[] = TOOLS): Filtered {
  const { command = '', exitCode, config } = options;
  const budget = options.budget === undefined ? Infinity : Math.floor(options.budget * BYTES_PER_TOKEN);
  if (sample.encoding === 'binary') return described(sample, budget);

  const lines = linesOf(sample, (config?.rules['general.progress'] ?? config?.rules.general ?? 0) === 0);
  const steps = stepsOf(command).map(({ words }) =>
    words
      .join(' ')
      .slice(0, 400)
      .replace(/^\S*\//, ''),
  );
  const sheet = new Sheet(lines, { command, steps, exitCode }, RULES, config?.rules);
  const filter = readTools(sheet, tools);
  readGeneral(sheet);

  const isWanted = !options.focus?.trim() && isSmallAnswer(sheet, filter.split('+'), bytesIn(lines));
  const short = isWanted || bytesIn(lines) <= sheet.limit('general.short');
  const saving = bytesIn(lines.filter((line) => line.cut));
  const untouched =
    lines.length === sample.lines &&
    (short || (saving < LEAST_SAVING && sheet.notes.length === 0)) &&
    bytesIn(lines) <= budget + 1;
  if (untouched) showAll(sheet);
  applyPatterns(sheet, config, command);
  const focus = short ? '' : (options.focus?.trim() ?? '');
  if (focus) applyFocus(sheet, focus);
  if (sample.encoding === 'damaged') sheet.notes.push('bytes that are not UTF-8 are shown as \ufffd');

  const { text, clipped } = render(sheet, {
    room: options.budget !== undefined ? budget : short ? Infinity : sheet.limit('general.bytes'),
    rule: options.budget === undefined ? 'general.bytes' : 'budget',
    width: short ? Infinity : sheet.limit('general.width'),
    terms: termsOf(focus),
  });
  return {
    text,
    filter,
    lines: sample.lines,
    keptLines: lines.filter((line) => line.rank > 0).length,
    cuts: cutsOf(sample, lines, clipped),
    failures: [...sheet.failures].sort().slice(0, MAX_FAILURES),
    ...(sheet.tests && { tests: sheet.tests }),
  };
}

/** Lets each tool that the output may come from decide its lines, and names those that knew any. */
function readTools(sheet: Sheet, tools: readonly Tool[]): string {
  const names: string[] = [];
  let open = sheet.lines.length;
  for (const tool of tools) {
    if (open === 0) break;
    if (!tool.applies(sheet)) continue;
    tool.read(sheet);
    const left = sheet.open().length;
    if (left < open) names.push(tool.name);
    open = left;
  }
  return names.join('+') || 'general';
}

function showAll(sheet: Sheet): void {
  sheet.notes.length = 0;
  for (const line of sheet.lines) {
    sheet.restore(line, RANK.sample);
    line.note = undefined;
  }
}

/** The user's patterns have the last word, and keep wins over drop. */
function applyPatterns(sheet: Sheet, config: FilterConfig | undefined, command: string): void {
  const keeps = matcherOf(config?.keep ?? [], command);
  const drops = matcherOf(config?.drop ?? [], command);
  if (!keeps && !drops) return;
  for (const line of sheet.lines) {
    if (keeps?.(line.text)) sheet.restore(line, RANK.asked);
    else if (drops?.(line.text)) Object.assign(line, { rank: 0, cut: 'drop' });
  }
}

function bytesIn(lines: Line[]): number {
  return lines.reduce((sum, line) => sum + bytesOf(line.text) + 1, 0);
}

function described({ bytes, lines }: Sample, budget: number): Filtered {
  const text = clip(`[binary output, ${size(bytes)}; not shown]`, budget);
  const cuts: Cut[] = [{ rule: 'binary', lines, bytes, ranges: [[1, lines]] }];
  return { text, filter: 'binary', lines, keptLines: 0, cuts, failures: [] };
}
