import { parseFilterConfig, type FilterConfig } from '../filters/config.js';
import { readConfig } from './config.js';
import type { Context } from './context.js';

/** The user's filter settings. */
export function filterConfig(context: Context): FilterConfig | undefined {
  return readConfig(context, 'filters', parseFilterConfig, 'The default filters were used.');
}
