import type { Rule } from './output-lines.js';
import { TOOLS } from './tools/index.js';

const GENERAL: Rule[] = [
  { key: 'general.short', limit: 1000 },
  { key: 'general.answer', limit: 8000 },
  { key: 'general.bytes', limit: 8000 },
  { key: 'general.width', limit: 300 },
  { key: 'general.repeats', limit: 1 },
  { key: 'general.errors', limit: 20 },
  { key: 'general.other', limit: 80 },
  { key: 'general.frames' },
  { key: 'general.passed' },
  { key: 'general.blank' },
  { key: 'general.progress' },
  { key: 'general.focus' },
];

/** Every rule that the config can loosen. `limit` is how much a rule keeps; a rule without one cuts all it matches. */
export const RULES: readonly Rule[] = [...GENERAL, ...TOOLS.flatMap((tool) => tool.rules)];
