import fs from 'node:fs';
import { ignoreErrors } from '../core/errors.js';
import { MAX_LINE_BYTES } from '../io/json-lines.js';

/** A file that a host keeps beside a transcript, if it is still there. Links and devices are not followed. */
export function readPlainFile(file: string): string | undefined {
  const stats = ignoreErrors(() => fs.lstatSync(file));
  return stats?.isFile() && stats.size <= MAX_LINE_BYTES
    ? ignoreErrors(() => fs.readFileSync(file, 'utf8'))
    : undefined;
}

/** A small file of a host's, which may be a link into someone's dotfiles. Absent and unreadable are the same. */
export function readSettings(file: string): string | undefined {
  const isFile = ignoreErrors(() => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
  return isFile ? ignoreErrors(() => fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '')) : undefined;
}
