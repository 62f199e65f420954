import type { Rule } from './sheet.js';
import { TOOLS } from './tools/index.js';

const GENERAL: Rule[] = [
  { key: 'general.short', description: 'Bytes up to which an output passes untouched', limit: 1000 },
  {
    key: 'general.answer',
    description: 'Bytes up to which a table, search, list, patch or JSON answer passes untouched',
    limit: 8000,
  },
  { key: 'general.bytes', description: 'Bytes of a result, when no budget is given', limit: 8000 },
  { key: 'general.width', description: 'Bytes of a line; an error may take twice as many', limit: 300 },
  { key: 'general.repeats', description: 'Examples shown of lines that follow one pattern', limit: 1 },
  { key: 'general.errors', description: 'Errors shown of one pattern', limit: 20 },
  { key: 'general.other', description: 'Lines shown that fit no pattern; half of it on success', limit: 80 },
  { key: 'general.frames', description: 'Stack frames in libraries and runtimes' },
  { key: 'general.passed', description: 'Lines that report a passing test or step' },
  { key: 'general.blank', description: 'Blank lines, rulers and underlines' },
  { key: 'general.progress', description: 'States of a progress bar that were overwritten' },
  { key: 'general.focus', description: 'Lines that neither answer the focus nor explain a failure' },
];

/** Every rule that the config can loosen. `limit` is how much a rule keeps; a rule without one cuts all it matches. */
export const RULES: readonly Rule[] = [...GENERAL, ...TOOLS.flatMap((tool) => tool.rules)];
