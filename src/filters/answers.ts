import { tryParse } from '../core/json.js';
import type { OutputLines } from './output-lines.js';

/** Programs that only print what they were asked for. */
const QUERY =
  /^(?:[ef]?grep|rg|ag|ls|find|fd|tree|du|wc|cat|head|tail|sed|nl|awk|jq|yq|diff|pwd|which|git (?:-C \S+ |--no-pager )?(?:diff|show|log|grep|status|blame|branch|tag|ls-files|ls-tree|rev-parse|remote|stash list)|gh (?:api|\w+ (?:view|list|diff|checks)))(?: |$)/;
/** The filters of programs that neither build nor test. */
const QUERY_FILTERS = new Set(['general', 'listing', 'diff', 'git', 'containers']);
const COLUMN_GAP = /\S(?: {2,}|\t| \| )(?=\S)/;
const MIN_ROWS = 3;

/**
 * Whether the output is requested data (a table, a list, JSON) that is small enough to show whole. Its rows look alike,
 * so collapsing them as repeats would lose the answer.
 */
export function isSmallAnswer(output: OutputLines, tools: string[], bytes: number): boolean {
  const { steps, exitCode } = output.run;
  const limit = output.limit('general.answer');
  if (bytes > limit) return false;
  if (steps.length > 0 && steps.every((step) => QUERY.test(step))) return true;
  if (exitCode || !tools.every((tool) => QUERY_FILTERS.has(tool))) return false;
  const texts = output.lines.map(({ text }) => text).filter((text) => text.trim());
  return bytes <= limit / 2 || isJson(texts) || isTable(texts);
}

function isJson(texts: string[]): boolean {
  if (!/^\s*[[{]/.test(texts[0] ?? '')) return false;
  return tryParse(texts.join('\n')) !== undefined || texts.every((text) => tryParse(text) !== undefined);
}

/** Whether nearly every line has columns, or all lines have the same number of commas. */
function isTable(texts: string[]): boolean {
  if (texts.length < MIN_ROWS) return false;
  const commas = new Set(texts.map((text) => text.replace(/"[^"]*"/g, '').split(',').length));
  if (commas.size === 1 && !commas.has(1)) return true;
  const rows = texts.filter((text) => COLUMN_GAP.test(text) || /^[|│]|^[\s+|─-╿=-]+$/.test(text));
  return texts.length - rows.length <= Math.min(2, texts.length / 3);
}
