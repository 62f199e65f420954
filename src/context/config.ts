import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import { MemoryctlError, errorMessage } from '../core/errors.js';
import { isObject } from '../core/json.js';
import { readText } from '../io/chunks.js';
import type { Context } from './context.js';

const TABLES = ['filters', 'project_brief'] as const;
const MAX_BYTES = 1 << 20;

/** In tokens. The most is what Claude Code and Codex accept from a hook. */
export const PROJECT_BRIEF_BUDGET = { least: 100, usual: 1000, most: 2400 };

export function configFile(context: Context): string {
  return path.join(context.home, 'config.toml');
}

/**
 * Reads one table of the user's settings; undefined if there are none. An invalid file gives a warning that ends in
 * `otherwise`, and is ignored, since the command must still run.
 */
export function readConfig<T>(
  context: Context,
  table: (typeof TABLES)[number],
  read: (value: unknown, file: string) => T,
  otherwise: string,
): T | undefined {
  const file = configFile(context);
  if (!fs.existsSync(file)) return undefined;
  try {
    if (!fs.statSync(file).isFile()) throw new Error('it is not a regular file');
    const text = readText(file, MAX_BYTES);
    if (text === null) throw new Error('it is over the size limit of 1 MiB');
    const tables = parse(text);
    const unknown = Object.keys(tables).find((key) => !TABLES.some((name) => name === key));
    if (unknown !== undefined)
      throw new Error(`unknown key "${unknown}"; settings go under [${TABLES.join('] or [')}]`);
    return read(tables[table] ?? {}, file);
  } catch (error) {
    const place = error instanceof MemoryctlError ? '' : `${file}: `;
    context.warn(`${place}${errorMessage(error)}\n${otherwise}`);
    return undefined;
  }
}

/** The budget of the project brief, in tokens. 0 turns it off. */
export function readProjectBriefBudget(context: Context): number {
  const { usual } = PROJECT_BRIEF_BUDGET;
  return readConfig(context, 'project_brief', parseBudget, 'The project brief has its default size.') ?? usual;
}

function parseBudget(table: unknown): number {
  const { least, usual, most } = PROJECT_BRIEF_BUDGET;
  if (!isObject(table)) throw new Error('project_brief must be a table, as in [project_brief]');
  const { budget = usual, ...rest } = table;
  const [unknown] = Object.keys(rest);
  if (unknown !== undefined) throw new Error(`unknown key "${unknown}" under [project_brief], which has only budget`);
  if (typeof budget === 'number' && Number.isInteger(budget) && (budget === 0 || (budget >= least && budget <= most)))
    return budget;
  throw new Error(`project_brief.budget is ${JSON.stringify(budget)}; give ${least} to ${most} tokens, or 0 for off`);
}
