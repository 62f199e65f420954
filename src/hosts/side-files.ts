import fs from 'node:fs';
import { ignoreErrors } from '../core/errors.js';
import { MAX_LINE_BYTES } from '../io/json-lines.js';

/** Reads a regular file, such as a saved output. Undefined for a missing file, a link or a device. */
export function readPlainFile(file: string): string | undefined {
  const stats = ignoreErrors(() => fs.lstatSync(file));
  if (!stats?.isFile() || stats.size > MAX_LINE_BYTES) return undefined;
  return ignoreErrors(() => fs.readFileSync(file, 'utf8'));
}

/** Reads a settings file, following links. Undefined if it is missing or unreadable. */
export function readSettings(file: string): string | undefined {
  const isFile = ignoreErrors(() => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
  return isFile ? ignoreErrors(() => fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '')) : undefined;
}
