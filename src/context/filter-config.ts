import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import { MemoryctlError, errorMessage } from '../core/errors.js';
import { parseFilterConfig, type FilterConfig } from '../filters/config.js';
import { readText } from '../io/chunks.js';
import type { Context } from './context.js';

const MAX_BYTES = 1 << 20;

export function configFile(context: Context): string {
  return path.join(context.home, 'config.toml');
}

/** The user's filter settings. An invalid file gives a warning and is ignored, since the command must still run. */
export function filterConfig(context: Context): FilterConfig | undefined {
  const file = configFile(context);
  if (!fs.existsSync(file)) return undefined;
  try {
    if (!fs.statSync(file).isFile()) throw new Error('it is not a regular file');
    const text = readText(file, MAX_BYTES);
    if (text === null) throw new Error('it is over the size limit of 1 MiB');
    const { filters = {}, ...rest } = parse(text);
    const [unknown] = Object.keys(rest);
    if (unknown !== undefined) throw new Error(`unknown key "${unknown}"; settings go under [filters]`);
    return parseFilterConfig(filters, file);
  } catch (error) {
    const place = error instanceof MemoryctlError ? '' : `${file}: `;
    context.warn(`${place}${errorMessage(error)}\nThe default filters were used.`);
    return undefined;
  }
}
